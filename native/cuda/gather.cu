#include "cuda/kernels.cuh"
#include "cuda/reduce.cuh"

namespace dynctx::cuda {
namespace {

__global__ void gather(Gather op) {
  const GroupQuad mine(op.offsets, op.groups(), op.out.columns);
  const int target = op.targets.orIdentity(mine.group);
  awaitPreviousKernel();
  float4& out = quad(op.out, target, mine.column);
  const float4 before = op.accumulate && mine.writes ? out : float4{};
  const float4 sum =
      splitSum(mine.begin, mine.end, [&](int i) { return op.weight(i) * quad(op.source, op.members[i], mine.column); });
  if (mine.writes) out = before + sum;
}

__global__ void gatherScalars(Gather op) {
  awaitPreviousKernel();
  const int group = warpIndex();
  if (group >= op.groups()) return;
  const float sum = warpSum(op.offsets.orIdentity(group), op.offsets.orIdentity(group + 1),
                            [&](int i) { return op.weight(i) * op.source.data[op.members[i]]; });
  float& out = op.out.data[op.targets.orIdentity(group)];
  if (threadIdx.x % kWarp == 0) out = op.accumulate ? out + sum : sum;
}

}  // namespace

void run(Stream& stream, const Gather& op) {
  op.out.columns == 1 ? stream.launch(gatherScalars, overWarps(op.groups()), op)
                      : stream.launch(gather, GroupQuad::launch(op.offsets, op.groups(), op.out.columns), op);
}

}  // namespace dynctx::cuda
