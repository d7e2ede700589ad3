// Stands in for CUTLASS, and asks the same of its operands.

#include "cuda/gemm.cuh"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "cuda/intrinsics.cuh"

namespace dynctx::cuda {
namespace {

void begin(Stream& stream, std::initializer_list<Tensor> operands) {
  for (const Tensor& tensor : operands) {
    const bool aligned = reinterpret_cast<uintptr_t>(tensor.data) % (kBlock * sizeof(float)) == 0 &&
                         tensor.columns % kBlock == 0 && tensor.stride % kBlock == 0;
    if (tensor && (!aligned || tensor.rows == 0 || tensor.columns == 0)) {
      throw Error::device("gemm cannot take ", tensor.rows, " x ", tensor.columns, " with stride ", tensor.stride,
                          " at ", tensor.data);
    }
  }
  ensure(cudaStreamSynchronize(stream.handle), "running the kernels before a gemm");
}

// A contiguous copy in the stream's precision.
std::vector<float> operand(const Stream& stream, const Tensor& tensor, bool transposed) {
  const size_t rows = tensor.rows, columns = tensor.columns;
  std::vector<float> copy(rows * columns);
  for (int i = 0; i < tensor.rows; ++i) {
    for (int j = 0; j < tensor.columns; ++j) {
      const float value = tensor.row(i)[j];
      copy[transposed ? j * rows + i : i * columns + j] =
          stream.precision == Precision::bf16 ? shim::roundToBf16(value) : value;
    }
  }
  return copy;
}

// out = a · b + addend
void multiply(const std::vector<float>& a, const std::vector<float>& b, const Tensor& addend, const Tensor& out) {
  const size_t depth = a.size() / out.rows;
  std::vector<float> sums(out.columns);
  for (int i = 0; i < out.rows; ++i) {
    std::ranges::fill(sums, 0);
    for (size_t k = 0; k < depth; ++k) {
      for (size_t j = 0; j < sums.size(); ++j) sums[j] += a[i * depth + k] * b[k * sums.size() + j];
    }
    for (int j = 0; j < out.columns; ++j) out.row(i)[j] = sums[j] + (addend ? addend.row(i)[j] : 0);
  }
}

}  // namespace

void gemm(Stream& stream, const Linear& op) {
  if (op.activation != Function::identity) throw Error::device("gemm has no activation");
  begin(stream, {op.input, op.packed, op.bias, op.out});
  multiply(operand(stream, op.input, false), operand(stream, op.packed, true),
           op.accumulate ? op.out : Tensor{.data = op.bias.data, .stride = 0}, op.out);
}

void gemm(Stream& stream, const WeightGradient& op) {
  begin(stream, {op.outputGradient, op.input, op.out});
  multiply(operand(stream, op.outputGradient, true), operand(stream, op.input, false), op.out, op.out);
}

}  // namespace dynctx::cuda
