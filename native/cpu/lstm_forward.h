#pragma once

#include "core/cell.h"
#include "cpu/recurrence.h"
#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Fetches a patch's share of a sequence's next rows. Spread between the cells, the fetches overlap their arithmetic.
DYNCTX_INLINE void prefetchNextStep(const LstmForward& op, const Recurrence& recurrence, const Patch& patch,
                                    int sequence, int units) {
  if (patch.step + 1 >= recurrence.length(sequence)) return;
  const int token = recurrence.token(patch.direction, sequence, patch.step + 1);
  const std::ptrdiff_t column = patch.direction * op.size() + patch.panel * kLanes;
  prefetch(addressOf(op.gates, op.sequences.sources[token], 4 * column),
           Storage(op.gates).floats(4 * std::ptrdiff_t{units}));
  prefetch(op.states.row(token) + column, units);
  prefetch(op.cells.row(token) + column, units);
}

// A panel holds all four gates of its units, so the cell runs on each tile of the product as soon as it is summed.
template <int kMostPanels>
void advance(const LstmForward& op, const Recurrence& recurrence, const Patch& patch) {
  const auto [direction, step, panel, sequences, panelCount] = patch;
  const int panels = kMostPanels == 1 ? 1 : panelCount;
  const std::ptrdiff_t size = op.size();
  const int unit = panel * kLanes;
  const std::ptrdiff_t column = direction * size + unit;
  const GateLayout inGates(op.gates, op.size());
  const GateLayout inSums(Tensor{}, kLanes);

  struct {
    float *gates, *state, *cell;
    const float* previousCell;
  } rows[kTileRows];
  for (int i = 0; i < sequences.size(); ++i) {
    const int sequence = sequences.begin + i;
    const int token = recurrence.token(direction, sequence, step);
    auto& row = rows[i];
    row = {addressOf(op.gates, op.sequences.sources[token], 4 * size * direction + unit), op.states.row(token) + column,
           op.cells.row(token) + column, nullptr};
    if (step > 0) {
      row.previousCell = op.cells.row(recurrence.token(direction, sequence, step - 1)) + column;
    } else if (op.initialCells) {
      row.previousCell = op.initialCells.row(sequence) + column;
    }
    // These arrive from main memory while the product runs.
    inGates.fetch(row.gates, kLanes);
    prefetch(row.state, kLanes);
    prefetch(row.cell, kLanes);
  }

  alignas(Floats) float sums[kMostPanels][kTileRows][kPanelWidth];
  for (int i = 0; i < panels; ++i) {
    const int p = toAndFro(step, i, panels);
    if (step > 0 || op.initialStates) {
      recurrence.multiply({direction, step, panel + p, sequences}, sums[p]);
    } else {
      std::memset(sums[p], 0, sizeof sums[p]);
    }
  }

  // One loop would be a chain of two exponentials and two divisions, too long for the processor to overlap rows.
  for (int i = 0; i < sequences.size(); ++i) {
    prefetchNextStep(op, recurrence, patch, sequences.begin + i, panels * kLanes);
    for (int p = 0, at = 0; p < panels; ++p, at += kLanes) {
      const Gates<Floats> recurrent = inSums.read(sums[p][i], 0);
      const Gates<Floats> projected = inGates.read(rows[i].gates, at);
      const Gates<Floats> gates{projected.input + recurrent.input, projected.forget + recurrent.forget,
                                projected.candidate + recurrent.candidate, projected.output + recurrent.output};
      inSums.write(sums[p][i], 0, activated<ProductMath>(gates));
    }
  }

  const Rows next = recurrence.carried(direction, step + 1).from(sequences.begin);
  for (int i = 0; i < sequences.size(); ++i) {
    const auto row = rows[i];
    for (int p = 0, at = 0; p < panels; ++p, at += kLanes) {
      const Gates<Floats> gates = inSums.read(sums[p][i], 0);
      Floats cell = row.previousCell != nullptr ? load(row.previousCell + at) : Floats{};
      const Floats state = advanceCell<ProductMath>(gates, cell);
      if (op.training) inGates.write(row.gates, at, gates);
      store(row.cell + at, cell);
      store(row.state + at, state);
      encodeState(next[i], static_cast<int>(size), unit + at, state);
    }
  }
}

inline void run(const LstmForward& op, Workspace& workspace) {
  const int size = op.size();
  const Recurrence recurrence(op.sequences, op.packed, op.directions(), size, 4 * size, workspace);
  for (int direction = 0; op.initialStates && direction < op.directions(); ++direction) {
    const Range columns{direction * size, (direction + 1) * size};
    encodeRows(slice(op.initialStates, {0, op.initialStates.rows}, columns), recurrence.carried(direction, 0).data);
  }
  recurrence.forEachPatch(0, Recurrence::Order::forward, [&](const Patch& patch) {
    // NOLINTNEXTLINE(misc-redundant-expression): the two differ only in int8.
    patch.panels == 1 ? advance<1>(op, recurrence, patch) : advance<kPanelsAtOnce>(op, recurrence, patch);
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
