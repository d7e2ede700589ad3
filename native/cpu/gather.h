#pragma once

#include "cpu/rows.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline Range membersOf(const Gather& op, int group) {
  return op.offsets ? groupOf(op.offsets, group) : Range{group, group + 1};
}

inline void gatherScalar(const Gather& op, int group) {
  const Range members = membersOf(op, group);
  float& out = op.out.data[op.targets.orIdentity(group)];
  float sum = op.accumulate ? out : 0.0F;
  for (int i = members.begin; i < members.end; ++i) sum += op.weight(i) * op.source.data[op.members[i]];
  out = sum;
}

inline void gatherRow(const Gather& op, int group) {
  // Members are scattered, which the hardware cannot foresee.
  constexpr int kLookahead = 4;
  const int size = op.source.columns;
  const Range members = membersOf(op, group);
  float* out = op.out.row(op.targets.orIdentity(group));
  const bool copiesFirst = !op.accumulate && !op.weights && members.size() > 0;
  if (!op.accumulate && !copiesFirst) clear(out, size);
  for (int i = members.begin; i < members.end; ++i) {
    if (i + kLookahead < op.members.count) prefetch(op.source.row(op.members[i + kLookahead]), size);
    const float* member = op.source.row(op.members[i]);
    copiesFirst&& i == members.begin ? copy(out, member, size) : addScaled(out, op.weight(i), member, size);
  }
}

inline void run(const Gather& op, Workspace& workspace) {
  const int size = op.source.columns;
  workspace.forEach(op.groups(), int64_t{op.members.count + op.groups()} * size,
                    [&](int group) { size == 1 ? gatherScalar(op, group) : gatherRow(op, group); });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
