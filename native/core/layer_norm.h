#pragma once

#include "core/portable.h"

namespace dynctx {

// The gradient of the input, for a float or a vector of floats. The means are over the row: of outGradient, and of
// outGradient · out.
template <class T>
DYNCTX_INLINE T layerNormGradient(T out, T outGradient, float meanGradient, float meanProduct, float inverseDeviation) {
  return inverseDeviation * (outGradient - meanGradient - out * meanProduct);
}

}  // namespace dynctx
