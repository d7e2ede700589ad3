#pragma once

#include "core/functions.h"
#include "cpu/rows.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline void run(const GroupMaxForward& op, Workspace& workspace) {
  workspace.forEach(op.out.rows, int64_t{op.members.count + op.out.rows} * op.out.columns, [&](int group) {
    const int size = op.out.columns;
    const Range links = groupOf(op.offsets, group);
    float* out = op.out.row(group);
    float* winners = op.winners ? op.winners.row(group) : nullptr;
    links.size() > 0 ? copy(out, op.source.row(op.members[links.begin]), size) : clear(out, size);
    const Floats first = splat(links.size() > 0 ? static_cast<float>(links.begin) : -1.0F);
    for (int column = 0; winners != nullptr && column < size; column += kLanes) store(winners + column, first);

    for (int link = links.begin + 1; link < links.end; ++link) {
      const float* values = op.source.row(op.members[link]);
      const Floats challenger = splat(static_cast<float>(link));
      for (int column = 0; column < size; column += kLanes) {
        const Floats best = load(out + column);
        const Floats value = load(values + column);
        const auto wins = beats(value, best);
        store(out + column, wins ? value : best);
        if (winners != nullptr) store(winners + column, wins ? challenger : load(winners + column));
      }
    }
  });
}

inline void run(const GroupMaxBackward& op, Workspace& workspace) {
  workspace.forEach(op.usedRows.count, int64_t{op.rowLinks.count} * op.gradient.columns, [&](int usedRow) {
    const int size = op.gradient.columns;
    const Range entries = groupOf(op.rowOffsets, usedRow);
    float* gradient = op.gradient.row(op.usedRows[usedRow]);
    for (int entry = entries.begin; entry < entries.end; ++entry) {
      const auto link = static_cast<float>(op.rowLinks[entry]);
      const float* winners = op.winners.row(op.rowGroups[entry]);
      const float* outGradient = op.outGradient.row(op.rowGroups[entry]);
      for (int column = 0; column < size; column += kLanes) {
        addTo(gradient + column, load(winners + column) == link ? load(outGradient + column) : Floats{});
      }
    }
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
