#include "core/layer_norm.h"
#include "cuda/kernels.cuh"
#include "cuda/reduce.cuh"

namespace dynctx::cuda {
namespace {

template <class Term>
__device__ __forceinline__ float warpMean(int size, Term term) {
  return warpSum(0, size, term) / static_cast<float>(size);
}

__global__ void layerNormForward(LayerNormForward op) {
  awaitPreviousKernel();
  const int row = warpIndex();
  if (row >= op.out.rows) return;
  const int size = static_cast<int>(op.size);
  const float* input = op.input.row(row);
  const float mean = warpMean(size, [&](int i) { return input[i]; });
  const float variance = warpMean(size, [&](int i) { return (input[i] - mean) * (input[i] - mean); });
  const float inverse = 1.0F / sqrtf(variance + op.epsilon);
  forLanes(0, op.out.columns, [&](int i) { op.out.row(row)[i] = i < size ? (input[i] - mean) * inverse : 0.0F; });
  if (threadIdx.x % kWarp == 0) op.inverseDeviations.data[row] = inverse;
}

__global__ void layerNormBackward(LayerNormBackward op) {
  awaitPreviousKernel();
  const int row = warpIndex();
  if (row >= op.out.rows) return;
  const int size = static_cast<int>(op.size);
  const float* out = op.out.row(row);
  const float* outGradient = op.outGradient.row(row);
  float* gradient = op.gradient.row(row);
  const float inverse = op.inverseDeviations.data[row];
  const float meanGradient = warpMean(size, [&](int i) { return outGradient[i]; });
  const float meanProduct = warpMean(size, [&](int i) { return outGradient[i] * out[i]; });
  forLanes(0, op.out.columns, [&](int i) {
    const float value = i < size ? layerNormGradient(out[i], outGradient[i], meanGradient, meanProduct, inverse) : 0.0F;
    gradient[i] = op.accumulate ? gradient[i] + value : value;
  });
}

}  // namespace

void run(Stream& stream, const LayerNormForward& op) { stream.launch(layerNormForward, overWarps(op.out.rows), op); }

void run(Stream& stream, const LayerNormBackward& op) { stream.launch(layerNormBackward, overWarps(op.out.rows), op); }

}  // namespace dynctx::cuda
