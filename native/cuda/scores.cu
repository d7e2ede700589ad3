#include "cuda/kernels.cuh"
#include "cuda/reduce.cuh"

namespace dynctx::cuda {
namespace {

__global__ void rowDot(RowDot op) {
  awaitPreviousKernel();
  const int row = warpIndex();
  if (row >= op.left.rows) return;
  const float sum = warpDot(op.left, row, op.right, op.partners[row]);
  if (threadIdx.x % kWarp == 0) op.out.data[row] = sum;
}

__global__ void logSoftmax(LogSoftmax op) {
  awaitPreviousKernel();
  const int group = warpIndex();
  if (group + 1 >= op.offsets.count) return;
  const int begin = op.offsets[group];
  const int end = op.offsets[group + 1];
  const Normalizer normalize(op.scores.data, begin, end);
  forLanes(begin, end, [&](int i) { op.out.data[i] = normalize(op.scores.data[i]); });
}

__global__ void logSoftmaxBackward(LogSoftmaxBackward op) {
  awaitPreviousKernel();
  const int group = warpIndex();
  if (group + 1 >= op.offsets.count) return;
  const int begin = op.offsets[group];
  const int end = op.offsets[group + 1];
  const float total = warpSum(begin, end, [&](int i) { return op.outGradient.data[i]; });
  forLanes(begin, end, [&](int i) { op.gradient.data[i] += op.outGradient.data[i] - expf(op.out.data[i]) * total; });
}

}  // namespace

void run(Stream& stream, const RowDot& op) { stream.launch(rowDot, overWarps(op.left.rows), op); }

void run(Stream& stream, const LogSoftmax& op) { stream.launch(logSoftmax, overWarps(op.offsets.count - 1), op); }

void run(Stream& stream, const LogSoftmaxBackward& op) {
  stream.launch(logSoftmaxBackward, overWarps(op.offsets.count - 1), op);
}

}  // namespace dynctx::cuda
