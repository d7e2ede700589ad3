#ifdef __x86_64__

#define DYNCTX_TARGET avx2_int8
#define DYNCTX_FEATURES "avx2,fma"
#define DYNCTX_LANES 8
#define DYNCTX_TILE_ROWS 2
#define DYNCTX_INT8
#include "cpu/kernels.h"

#endif
