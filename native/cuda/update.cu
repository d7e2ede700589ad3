#include "core/update_rule.h"
#include "cuda/kernels.cuh"
#include "cuda/reduce.cuh"

namespace dynctx::cuda {
namespace {

constexpr int kNormThreads = 1024;

__global__ void __launch_bounds__(kNormThreads) squaredNorm(SquaredNorm op) {
  awaitPreviousKernel();
  float sum = 0;
  forEachQuad(op.values, [&](int row, int column) {
    const float4 values = quad(op.values, row, column);
    sum = dot(values, values, sum);
  });
  sum = blockSum(sum);
  if (threadIdx.x == 0) op.partials.data[blockIdx.x] = sum;
}

// Every block adds up the partial norms for itself, which saves a launch.
__device__ __forceinline__ float gradientScale(const Update& op) {
  if (!op.partials) return 1;
  float sum = 0;
  for (int i = static_cast<int>(threadIdx.x); i < op.partials.rows; i += static_cast<int>(blockDim.x))
    sum += op.partials.data[i];
  return clipFactor(sqrtf(blockSum(sum)), op.clip);
}

template <Rule kRule>
__global__ void update(Update op) {
  awaitPreviousKernel();
  const float scale = gradientScale(op);
  forEachQuad(op.gradient, [&](int index, int column) {
    const int row = op.rows.orIdentity(index);
    const Idle idle = Idle::of(op, index);
    Moments<float4> moments{};
    if (kRule != Rule::sgd) moments = {quad(op.mean, row, column), quad(op.square, row, column), {}};
    if (kRule == Rule::rmsprop) moments.move = quad(op.move, row, column);
    const auto step = [&](float weight, float gradient, float& mean, float& square, float& move) {
      Moments<float> own{mean, square, move};
      weight = updated<kRule, ExactMath>(op, idle, weight, scale * gradient, own);
      mean = own.mean, square = own.square, move = own.move;
      return weight;
    };
    float4& weights = quad(op.weights, row, column);
    weights = each(step, float4(weights), float4(quad(op.gradient, index, column)), moments.mean, moments.square,
                   moments.move);
    if (kRule != Rule::sgd) quad(op.mean, row, column) = moments.mean, quad(op.square, row, column) = moments.square;
    if (kRule == Rule::rmsprop) quad(op.move, row, column) = moments.move;
  });
}

}  // namespace

void run(Stream& stream, const SquaredNorm& op) {
  stream.launch(squaredNorm, {dim3(op.partials.rows), dim3(kNormThreads), kBlockReduceBytes}, op);
}

void run(Stream& stream, const Update& op) {
  Launch shape = overQuads(stream, op.gradient);
  shape.sharedBytes = kBlockReduceBytes;
  stream.launch(op.rule == Rule::sgd    ? update<Rule::sgd>
                : op.rule == Rule::adam ? update<Rule::adam>
                                        : update<Rule::rmsprop>,
                shape, op);
}

}  // namespace dynctx::cuda
