#include <algorithm>
#include <cmath>

#include "core/dropout_mask.h"
#include "reference/reference.h"

namespace dynctx::test {
namespace {

double valueOf(Function function, double x) {
  if (function == Function::tanh) return std::tanh(x);
  if (function == Function::relu) return std::max(x, 0.0);
  if (function == Function::sigmoid) return 1 / (1 + std::exp(-x));
  if (function == Function::exp) return std::exp(x);
  return function == Function::log ? std::log(x) : x;
}

double slopeOf(Function function, double at) {
  if (function == Function::tanh) return 1 - at * at;
  if (function == Function::relu) return at > 0 ? 1 : 0;
  if (function == Function::sigmoid) return at - at * at;
  if (function == Function::exp) return at;
  return function == Function::log ? 1 / at : 1;
}

template <class Value>
void write(const Matrix& out, bool accumulate, const Value& value) {
  for (int i = 0; i < out.rows; ++i) {
    for (int j = 0; j < out.columns; ++j) out[i][j] = value(i, j) + (accumulate ? out[i][j] : 0);
  }
}

}  // namespace

void Reference::apply(const Map& op) {
  const Matrix input = at(op.input);
  write(at(op.out), false, [&](int i, int j) { return valueOf(op.function, input[i][j]); });
}

void Reference::apply(const MapBackward& op) {
  const Matrix points = at(op.at), outGradient = at(op.outGradient);
  write(at(op.gradient), op.accumulate,
        [&](int i, int j) { return outGradient[i][j] * slopeOf(op.function, points[i][j]); });
}

void Reference::apply(const MultiplyAdd& op) {
  const Matrix left = at(op.left), right = at(op.right), addend = at(op.addend);
  write(at(op.out), false, [&](int i, int j) {
    return op.scale * left[i][j] * (right ? right[i % right.rows][j] : 1) + (addend ? addend[i % addend.rows][j] : 0);
  });
}

void Reference::apply(const Dropout& op) {
  const Matrix values = at(op.values);
  write(at(op.out), op.accumulate, [&](int i, int j) {
    const bool kept = isKept(dropoutRowKey(op.seed, op.maskRows.orIdentity(i)), static_cast<uint32_t>(j), op.rate);
    return kept ? values[i][j] / (1.0 - op.rate) : 0;
  });
}

}  // namespace dynctx::test
