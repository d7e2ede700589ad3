#pragma once

#include "cpu/operands.h"
#include "cpu/rows.h"

namespace dynctx::cpu::DYNCTX_TARGET {

#ifdef DYNCTX_INT8

// Quantises a strip of kLanes columns. squareAt(depth) gives them from that depth on.
template <class Read>
void packStrip(const Panels& panels, int column, const Read& squareAt) {
  Floats peaks = splat(kLeastRange);
  Floats nans{};
  for (int depth = 0; depth < panels.depth(); depth += kLanes) {
    for (const Floats weights : squareAt(depth).rows) {
      peaks = Math::max(peaks, Math::max(weights, -weights));
      nans += 0.0F * weights;
    }
  }
  // Beyond a depth of 66,000, codes shrink so that no sum can overflow.
  const int roomForCode = std::numeric_limits<int32_t>::max() / kInputCodeSpan / panels.depth();
  const auto largestCode = static_cast<float>(std::clamp(roomForCode, 1, kLargestWeightCode));
  const Floats inverseScales = largestCode / peaks;

  Floats sums{};
  for (int depth = 0; depth < panels.depth(); depth += kLanes) {
    Square codes = squareAt(depth);
    for (Floats& code : codes.rows) {
      code = code * inverseScales + kRounder - kRounder;
      sums += code;
    }
    panels.encode(depth, column, codes);
  }
  const int panel = column / kPanelWidth;
  Word* scales = panels.at(panel, panels.depth()) + column % kPanelWidth;
  store(scales, peaks / largestCode + nans);
  store(scales + panels.width(panel), __builtin_convertvector(nans == 0.0F ? -sums : Floats{}, Integers));
}

inline void packRowsAsDepths(const Tensor& matrix, const Panels& panels, Workspace& workspace) {
  workspace.forEach(matrix.columns / kLanes, floatsIn(matrix), [&](int strip) {
    packStrip(panels, strip * kLanes, [&](int depth) { return Square::at(matrix, depth, strip * kLanes); });
  });
}

#else

template <class Read>
DYNCTX_INLINE void packStrip(const Panels& panels, int column, const Read& squareAt) {
  for (int depth = 0; depth < panels.depth(); depth += kLanes) panels.encode(depth, column, squareAt(depth));
}

inline void packRowsAsDepths(const Tensor& matrix, const Panels& panels, Workspace& workspace) {
  workspace.forEach(matrix.rows / kLanes, floatsIn(matrix),
                    [&](int strip) { panels.encodeDepths(matrix, {strip * kLanes, (strip + 1) * kLanes}); });
}

#endif

// The rows are dealt out a vector at a time from `sections` equal ranges.
inline void packRowsAsColumns(const Tensor& matrix, int sections, const Panels& panels, Workspace& workspace) {
  workspace.forEach(matrix.rows / kLanes, floatsIn(matrix), [=](int strip) {
    const int row = strip % sections * (matrix.rows / sections) + strip / sections * kLanes;
    packStrip(panels, strip * kLanes, [&](int depth) { return Square::at(matrix, row, depth).transposed(); });
  });
}

// A recurrent weight is one matrix for each direction. Going forward, a panel holds the four gates of kLanes units.
inline void run(const Pack& op, Workspace& workspace) {
  static_assert(kPanelVectors == 4);
  const bool recurrent = op.layout == Layout::recurrent || op.layout == Layout::recurrentTransposed;
  const int columns = op.weight.columns;
  const int rows = recurrent ? 4 * columns : op.weight.rows;
  for (int index = 0; index * rows < op.weight.rows; ++index) {
    const Tensor matrix = slice(op.weight, {index * rows, (index + 1) * rows}, {0, columns});
    if (op.layout == Layout::plain || op.layout == Layout::recurrent) {
      packRowsAsColumns(matrix, recurrent ? 4 : 1, Panels::in(op.packed, columns, rows, index), workspace);
    } else {
      packRowsAsDepths(matrix, Panels::in(op.packed, rows, columns, index), workspace);
    }
  }
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
