#pragma once

#include "core/cell.h"
#include "cpu/recurrence.h"
#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Where one sequence's step reads and writes, from the first unit of a panel.
struct BackwardRow {
  float *gates, *cellGradient;
  const float *cell, *stateGradient;
  const float* previousCell;  // absent for zeros
};

inline BackwardRow locate(const LstmBackward& op, const Recurrence& recurrence, const Patch& patch, int sequence) {
  const std::ptrdiff_t start = std::ptrdiff_t{patch.direction} * op.size();
  const int unit = patch.panel * kPanelWidth;
  const int token = recurrence.token(patch.direction, sequence, patch.step);
  BackwardRow row{addressOf(op.gates, op.sequences.sources[token], 4 * start + unit),
                  op.cellGradient.row(sequence) + start + unit, op.cells.row(token) + start + unit,
                  op.stateGradient.row(token) + start + unit, nullptr};
  if (patch.step > 0) {
    row.previousCell = op.cells.row(recurrence.token(patch.direction, sequence, patch.step - 1)) + start + unit;
  } else if (op.initialCells) {
    row.previousCell = op.initialCells.row(sequence) + start + unit;
  }
  return row;
}

// The product brings the next step's gate gradients back to this step's state, and the cell turns that into its own.
inline void retreat(const LstmBackward& op, const Recurrence& recurrence, const Patch& patch) {
  const auto [direction, step, panel, sequences, panels] = patch;
  const int size = op.size();
  const int width = recurrence.weights(direction).width(panel);
  const GateLayout inGates(op.gates, size);

  BackwardRow rows[kTileRows];
  for (int i = 0; i < sequences.size(); ++i) {
    const BackwardRow& row = rows[i] = locate(op, recurrence, patch, sequences.begin + i);
    // These arrive from main memory while the product runs.
    inGates.fetch(row.gates, width);
    prefetch(row.stateGradient, width);
    if (row.previousCell != nullptr) prefetch(row.previousCell, width);
  }

  alignas(Floats) float sums[kTileRows][kPanelWidth];
  const Range continuing = recurrence.reaching(step + 1, sequences);
  if (continuing.size() > 0) recurrence.multiply({direction, step, panel, continuing}, sums);
  for (int i = continuing.size(); i < sequences.size(); ++i) clear(sums[i], width);

  const Rows previous = recurrence.carried(direction, step - 1).from(sequences.begin);
  for (int i = 0; i < sequences.size(); ++i) {
    const BackwardRow row = rows[i];
    for (int at = 0; at < width; at += kLanes) {
      Floats cellGradient = load(row.cellGradient + at);
      const Gates<Floats> gradient = cellBackward<ProductMath>(
          inGates.read(row.gates, at), row.previousCell != nullptr ? load(row.previousCell + at) : Floats{},
          load(row.cell + at), load(row.stateGradient + at) + load(sums[i] + at), cellGradient);
      store(row.cellGradient + at, cellGradient);
      inGates.write(row.gates, at, gradient);
      const int unit = panel * kPanelWidth + at;
      encodeAlongDepth(previous[i], unit, gradient.input);
      encodeAlongDepth(previous[i], unit + size, gradient.forget);
      encodeAlongDepth(previous[i], unit + 2 * size, gradient.candidate);
      encodeAlongDepth(previous[i], unit + 3 * size, gradient.output);
    }
  }
}

// Step -1 has a product and no cell.
inline void addInitialStateGradient(const LstmBackward& op, const Recurrence& recurrence, const Patch& patch) {
  alignas(Floats) float sums[kTileRows][kPanelWidth];
  recurrence.multiply(patch, sums);
  const int column = patch.direction * op.size() + patch.panel * kPanelWidth;
  const int width = recurrence.weights(patch.direction).width(patch.panel);
  for (int i = 0; i < patch.sequences.size(); ++i) {
    addScaled(op.initialStateGradient.row(patch.sequences.begin + i) + column, 1, sums[i], width);
  }
}

inline void run(const LstmBackward& op, Workspace& workspace) {
  const Recurrence recurrence(op.sequences, op.packed, op.directions(), 4 * op.size(), op.size(), workspace);
  recurrence.forEachPatch(op.initialCells ? -1 : 0, Recurrence::Order::backward, [&](const Patch& patch) {
    for (int panel = patch.panel; panel < patch.panel + patch.panels; ++panel) {
      const Patch one{patch.direction, patch.step, panel, patch.sequences};
      patch.step < 0 ? addInitialStateGradient(op, recurrence, one) : retreat(op, recurrence, one);
    }
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
