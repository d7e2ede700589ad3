#ifdef __aarch64__

#define DYNCTX_TARGET neon_int8
#define DYNCTX_LANES 4
#define DYNCTX_TILE_ROWS 5
#define DYNCTX_INT8
#include "cpu/kernels.h"

#endif
