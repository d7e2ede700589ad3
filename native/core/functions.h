#pragma once

// Each `Function` and its slope, and the rule of maxima, for a float on a GPU or a vector of floats on a CPU.
// `Math` supplies the hard ones.

#include "core/ops.h"
#include "core/portable.h"

namespace dynctx {

template <class Math, class T>
DYNCTX_INLINE T evaluate(Function function, T x) {
  switch (function) {
    case Function::tanh:
      return Math::tanh(x);
    case Function::relu:
      return x < 0.0F ? T{} : x;  // keeps a NaN, so that a run that diverges says so
    case Function::sigmoid:
      return Math::sigmoid(x);
    case Function::exp:
      return Math::wideExp(x);
    case Function::log:
      return Math::log(x);
    default:
      return x;
  }
}

// Whether a value takes the place of a maximum. A NaN does, and then keeps it, so that a run that diverges says so.
template <class T>
DYNCTX_INLINE auto beats(T value, T best) {
  return !(value <= best) && best == best;  // NOLINT(misc-redundant-expression)
}

// The gradient of the function's input. `at` is its output, but for log its input.
template <class T>
DYNCTX_INLINE T inputGradient(Function function, T at, T outGradient) {
  switch (function) {
    case Function::tanh:
      return outGradient * (1.0F - at * at);
    case Function::relu:
      return at > 0.0F ? outGradient : T{};
    case Function::sigmoid:
      return outGradient * (at * (1.0F - at));
    case Function::exp:
      return outGradient * at;
    case Function::log:
      return outGradient / at;
    default:
      return outGradient;
  }
}

}  // namespace dynctx
