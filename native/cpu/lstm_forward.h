#pragma once

#include "core/cell.h"
#include "cpu/linear.h"
#include "cpu/recurrence.h"
#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Where one sequence's step reads and writes, from the first unit of a patch.
struct ForwardRow {
  float *gates, *state, *cell;
  const float* previousCell;  // absent for zeros
};

// Outside training nothing needs a cell twice, so each step overwrites the row in which its direction ends.
DYNCTX_INLINE ForwardRow locate(const LstmForward& op, const Recurrence& recurrence, const Patch& patch, int sequence) {
  const std::ptrdiff_t start = std::ptrdiff_t{patch.direction} * op.size();
  const int unit = patch.panel * kLanes;
  const auto cellOf = [&](int step) {
    const int kept = op.training ? step : recurrence.length(sequence) - 1;
    return op.cells.row(recurrence.token(patch.direction, sequence, kept)) + start + unit;
  };
  const int token = recurrence.token(patch.direction, sequence, patch.step);
  float* gates = addressOf(op.gates, op.sequences.sources[token], 4 * start + unit);
  ForwardRow row{gates, op.states.row(token) + start + unit, cellOf(patch.step), nullptr};
  if (patch.step > 0) {
    row.previousCell = cellOf(patch.step - 1);
  } else if (op.initialCells) {
    row.previousCell = op.initialCells.row(sequence) + start + unit;
  }
  return row;
}

// Fetches a patch's share of a sequence's next rows. Spread between the cells, the fetches overlap their arithmetic.
DYNCTX_INLINE void prefetchNextStep(const LstmForward& op, const Recurrence& recurrence, const Patch& patch,
                                    int sequence, bool withGates) {
  if (patch.step + 1 >= recurrence.length(sequence)) return;
  const int token = recurrence.token(patch.direction, sequence, patch.step + 1);
  const std::ptrdiff_t column = patch.direction * op.size() + patch.panel * kLanes;
  const std::ptrdiff_t units = std::ptrdiff_t{patch.panels} * kLanes;
  if (withGates) {
    prefetch(addressOf(op.gates, op.sequences.sources[token], 4 * column), Storage(op.gates).floats(4 * units));
  }
  prefetch(op.states.row(token) + column, units);
  if (op.training) prefetch(op.cells.row(token) + column, units);
}

// A panel holds all four gates of its units, so the cell runs on each tile of the product as soon as it is summed.
// `projected` is optional: the projected inputs of the patch's sequences, in place of their rows of `op.gates`.
inline void advance(const LstmForward& op, const Recurrence& recurrence, const Patch& patch, const Tensor& projected) {
  const auto [direction, step, panel, sequences, panels] = patch;
  const int size = op.size();
  const int unit = panel * kLanes;
  const bool training = op.training;
  const GateLayout inGates(op.gates, size);
  const GateLayout inSums(Tensor{}, kLanes);

  ForwardRow rows[kTileRows];
  for (int i = 0; i < sequences.size(); ++i) {
    ForwardRow& row = rows[i] = locate(op, recurrence, patch, sequences.begin + i);
    if (projected) row.gates = addressOf(projected, i, std::ptrdiff_t{4} * size * direction + unit);
    inGates.fetch(row.gates, kLanes);  // they arrive while the product runs
  }

  alignas(Floats) float sums[kPanelsAtOnce][kTileRows][kPanelWidth];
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
    prefetchNextStep(op, recurrence, patch, sequences.begin + i, !projected);
    const float* inputs = rows[i].gates;
    for (int p = 0, at = 0; p < panels; ++p, at += kLanes) {
      const Gates<Floats> recurrent = inSums.read(sums[p][i], 0);
      const Gates<Floats> given = inGates.read(inputs, at);
      const Gates<Floats> gates{given.input + recurrent.input, given.forget + recurrent.forget,
                                given.candidate + recurrent.candidate, given.output + recurrent.output};
      inSums.write(sums[p][i], 0, activated<ProductMath>(gates));
    }
  }

  const Rows next = recurrence.carried(direction, step + 1).from(sequences.begin);
  for (int i = 0; i < sequences.size(); ++i) {
    const ForwardRow row = rows[i];
    for (int p = 0, at = 0; p < panels; ++p, at += kLanes) {
      const Gates<Floats> gates = inSums.read(sums[p][i], 0);
      Floats cell = row.previousCell != nullptr ? load(row.previousCell + at) : Floats{};
      const Floats state = advanceCell<ProductMath>(gates, cell);
      if (training) inGates.write(row.gates, at, gates);
      store(row.cell + at, cell);
      store(row.state + at, state);
      encodeState(next[i], size, unit + at, state);
    }
  }
}

// Takes a bundle from end to end, and projects its inputs a few steps ahead. `ahead` has one thread's room for that.
inline void projectAndAdvance(const LstmForward& op, const Recurrence& recurrence, int direction, Range bundle,
                              const Linear& ahead, Word* scratch) {
  const Panels weights = Panels::in(ahead.packed, ahead.input.columns, ahead.out.columns);
  const Range panels = Range{0, weights.count()}.part(direction, op.directions());
  for (int step = 0, steps = recurrence.length(bundle.begin); step < steps;) {
    int end = step;
    int rows = 0;
    bundle = recurrence.reaching(step, bundle);
    for (Range active = bundle; end < steps && rows + active.size() <= ahead.input.rows;) {
      for (int sequence = active.begin; sequence < active.end; ++sequence) {
        const int token = recurrence.token(direction, sequence, end);
        copy(ahead.input.row(rows++), op.input.row(op.sequences.sources[token]), op.input.columns);
      }
      active = recurrence.reaching(++end, active);
    }
    linearBlock(ahead, weights, {0, rows}, panels, scratch);
    for (int first = 0; step < end; ++step) {
      const Range active = recurrence.reaching(step, bundle);
      recurrence.forEachPatchOfStep(direction, step, active, [&](const Patch& patch) {
        const int row = first + patch.sequences.begin - active.begin;
        advance(op, recurrence, patch, rowsOf(ahead.out, {row, row + patch.sequences.size()}));
      });
      first += active.size();
    }
  }
}

inline void projectAndAdvance(const LstmForward& op, const Recurrence& recurrence, Workspace& workspace) {
  const int rows = std::max(recurrence.largestBundle(), kLinearRows);
  const int gateFloats = static_cast<int>(Storage(op.gates).floats(op.gates.columns));
  const size_t floatsPerThread =
      static_cast<size_t>(rows) * (op.input.columns + gateFloats + scratchWordsPerRow(op.projection()));
  auto* scratch = workspace.scratch.reserve<float>(workspace.pool.threads() * floatsPerThread);
  recurrence.forEachBundle([&](int direction, Range bundle, int thread) {
    Linear ahead = op.projection();
    ahead.input = {scratch + thread * floatsPerThread, rows, op.input.columns, op.input.columns};
    ahead.out = {ahead.input.row(rows), rows, op.gates.columns, gateFloats, op.gates.half};
    projectAndAdvance(op, recurrence, direction, bundle, ahead, reinterpret_cast<Word*>(ahead.out.row(rows)));
  });
}

inline void run(const LstmForward& op, Workspace& workspace) {
  const int size = op.size();
  const Recurrence recurrence(op.sequences, op.packed, op.directions(), size, 4 * size, workspace);
  for (int direction = 0; op.initialStates && direction < op.directions(); ++direction) {
    const Range columns{direction * size, (direction + 1) * size};
    encodeRows(slice(op.initialStates, {0, op.initialStates.rows}, columns), recurrence.carried(direction, 0).data);
  }
  // Tokens that share their inputs are better served by projecting each input once.
  if (op.input && op.input.rows >= op.states.rows && recurrence.fillsThreads()) {
    projectAndAdvance(op, recurrence, workspace);
    return;
  }
  if (op.input) run(op.projection(), workspace);
  recurrence.forEachPatch(0, Recurrence::Order::forward,
                          [&](const Patch& patch) { advance(op, recurrence, patch, {}); });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
