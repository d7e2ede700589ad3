#include "core/functions.h"
#include "cuda/gemm.cuh"
#include "cuda/kernels.cuh"
#include "cuda/tile.cuh"

namespace dynctx::cuda {
namespace {

template <Precision kPrecision>
__global__ void __launch_bounds__(kMostTileThreads) fewRows(Linear op) {
  const int firstRow = static_cast<int>(blockIdx.x * kTileInputs);
  const int firstColumn = static_cast<int>(blockIdx.y * kTileWeights);
  const Tile<kPrecision> tile(
      op.input.columns, [&](int i) { return op.packed.row(firstColumn + i); },
      [&](int j) { return firstRow + j < op.input.rows ? op.input.row(firstRow + j) : nullptr; });
  const int i = static_cast<int>(threadIdx.x % kTileWeights);
  const int j = static_cast<int>(threadIdx.x / kTileWeights);
  if (j >= kTileInputs || firstRow + j >= op.input.rows) return;
  float& out = op.out.row(firstRow + j)[firstColumn + i];
  const float base = op.accumulate ? out : op.bias ? op.bias.data[firstColumn + i] : 0.0F;
  out = evaluate<ExactMath>(op.activation, base + tile.at(i, j));
}

// Below this many multiplications, CUTLASS's large tiles would leave most of a GPU idle.
constexpr double kLargeProduct = 1.5e8;

}  // namespace

void run(Stream& stream, const Linear& op) {
  if (static_cast<double>(op.input.rows) * op.packed.rows * op.packed.columns < kLargeProduct) {
    const dim3 grid(ceilDiv(op.input.rows, kTileInputs), op.out.columns / kTileWeights);
    withPrecision(stream, [&](auto precision) {
      stream.launch(fewRows<precision>, Tile<precision>::launch(grid, op.input.columns), op);
    });
    return;
  }
  Linear product = op;
  product.activation = Function::identity;
  gemm(stream, product);
  if (op.activation != Function::identity) run(stream, Map{op.activation, op.out, op.out});
}

void run(Stream& stream, const WeightGradient& op) {
  if (op.input.rows > 0) gemm(stream, op);
}

}  // namespace dynctx::cuda
