#ifdef __x86_64__

#define DYNCTX_TARGET avx512_int8
#define DYNCTX_FEATURES "avx2,fma,avx512f,avx512dq,avx512bw,avx512vl,avx512vnni"
#define DYNCTX_LANES 16
#define DYNCTX_TILE_ROWS 6
#define DYNCTX_INT8
#include "cpu/kernels.h"

#endif
