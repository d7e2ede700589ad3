#include <algorithm>

#include "reference/algebra.h"
#include "reference/reference.h"

namespace dynctx::test {

void Reference::apply(const Pack& op) {
  const Matrix weight = at(op.weight), packed = at(op.packed);
  const bool swapped = op.layout == Layout::transposed || op.layout == Layout::recurrentTransposed;
  for (int i = 0; i < weight.rows; ++i) {
    for (int j = 0; j < weight.columns; ++j) (swapped ? packed[j][i] : packed[i][j]) = weight[i][j];
  }
}

void Reference::apply(const Linear& op) {
  const Matrix input = at(op.input), weight = at(op.packed), bias = at(op.bias), out = at(op.out);
  forEach(out.rows, 1.0 * out.rows * out.columns * input.columns, [&](int i) {
    for (int j = 0; j < out.columns; ++j) {
      out[i][j] = dot(input[i], weight[j]) + (bias ? bias[0][j] : 0) + (op.accumulate ? out[i][j] : 0);
    }
  });
  apply(Map{op.activation, op.out, op.out});
}

void Reference::apply(const WeightGradient& op) {
  const Matrix gradient = at(op.outputGradient), input = at(op.input), out = at(op.out);
  // A block of outputs at a time, so that the input streams past less often.
  forEach(out.rows / kBlock, 1.0 * out.rows * out.columns * input.rows, [&](int block) {
    for (int i = 0; i < input.rows; ++i) {
      for (int j = block * kBlock; j < (block + 1) * kBlock; ++j) addScaled(out[j], gradient[i][j], input[i]);
    }
  });
}

void Reference::apply(const SumRows& op) {
  const Matrix values = at(op.values), out = at(op.out);
  for (int i = 0; i < values.rows; ++i) addScaled(out[0], 1, values[i]);
}

}  // namespace dynctx::test
