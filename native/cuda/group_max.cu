#include "core/functions.h"
#include "cuda/kernels.cuh"
#include "cuda/reduce.cuh"

namespace dynctx::cuda {
namespace {

__global__ void groupMaxForward(GroupMaxForward op) {
  awaitPreviousKernel();
  forEachQuad(op.out, [&](int group, int column) {
    const int begin = op.offsets[group];
    const int end = op.offsets[group + 1];
    const float first = begin < end ? static_cast<float>(begin) : -1.0F;
    float4 winners{first, first, first, first};
    float4 best = begin < end ? quad(op.source, op.members[begin], column) : float4{};
#pragma unroll 4
    for (int link = begin + 1; link < end; ++link) {
      const float4 values = quad(op.source, op.members[link], column);
      const auto challenger = static_cast<float>(link);
      winners = each([=](float value, float top, float winner) { return beats(value, top) ? challenger : winner; },
                     values, best, winners);
      best = each([](float value, float top) { return beats(value, top) ? value : top; }, values, best);
    }
    quad(op.out, group, column) = best;
    if (op.winners) quad(op.winners, group, column) = winners;
  });
}

__global__ void groupMaxBackward(GroupMaxBackward op) {
  const GroupQuad mine(op.rowOffsets, op.usedRows.count, op.gradient.columns);
  awaitPreviousKernel();
  const float4 sum = splitSum(mine.begin, mine.end, [&](int i) {
    const auto link = static_cast<float>(op.rowLinks[i]);
    return each([=](float winner, float gradient) { return winner == link ? gradient : 0.0F; },
                float4(quad(op.winners, op.rowGroups[i], mine.column)),
                float4(quad(op.outGradient, op.rowGroups[i], mine.column)));
  });
  if (mine.writes) quad(op.gradient, op.usedRows[mine.group], mine.column) += sum;
}

}  // namespace

void run(Stream& stream, const GroupMaxForward& op) { stream.launch(groupMaxForward, overQuads(stream, op.out), op); }

void run(Stream& stream, const GroupMaxBackward& op) {
  stream.launch(groupMaxBackward, GroupQuad::launch(op.rowOffsets, op.usedRows.count, op.gradient.columns), op);
}

}  // namespace dynctx::cuda
