#pragma once

#include "core/functions.h"
#include "cpu/rows.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// For each lane of the vector at `column`, its bit in the block's entry of `won`.
DYNCTX_INLINE Bits winnerBits(int column) {
  return (Bits{} + 1U) << (laneNumbers() + static_cast<uint32_t>(column % kBlock));
}

inline void run(const MaxPoolForward& op, Workspace& workspace) {
  workspace.forEach(op.rows.count, floatsIn(op.values), [&](int row) {
    float* states = op.state.row(op.rows[row]);
    const float* values = op.values.row(row);
    for (int block = 0; block < op.won.columns; ++block) {
      Floats winners{};
      for (int column = block * kBlock; column < (block + 1) * kBlock; column += kLanes) {
        const Floats state = load(states + column);
        const Floats value = load(values + column);
        const auto wins = beats(value, state);
        store(states + column, wins ? value : state);
        winners += wins ? __builtin_convertvector(winnerBits(column), Floats) : Floats{};
      }
      op.won.row(row)[block] = sumOfLanes(winners);
    }
  });
}

inline void run(const MaxPoolBackward& op, Workspace& workspace) {
  workspace.forEach(op.rows.count, floatsIn(op.valueGradient), [&](int row) {
    float* stateGradient = op.stateGradient.row(op.rows[row]);
    for (int column = 0; column < op.valueGradient.columns; column += kLanes) {
      const auto winners = static_cast<uint32_t>(op.won.row(row)[column / kBlock]);
      const auto won = (winnerBits(column) & winners) != 0U;
      const Floats gradient = load(stateGradient + column);
      addTo(op.valueGradient.row(row) + column, won ? gradient : Floats{});
      store(stateGradient + column, won ? Floats{} : gradient);
    }
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
