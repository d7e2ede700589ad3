#pragma once

// A matrix product cut to fit the second-level cache, which linear and weightGradient are made of.

#include "core/functions.h"
#include "cpu/microkernel.h"
#include "cpu/rows.h"
#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// The most depth that one pass sums over. Scales hold for the whole depth, so operands that have them take one pass.
inline constexpr int kPassDepth = kQuantized ? 1 << 30 : 320 * kDepthPerWord;

// out = activation(left · right + addend), in the columns of some panels and over some of the right operand's depth.
struct Pass {
  Rows left;
  Panels right;
  int firstDepth = 0;
  Range panels;
  Tensor addend;  // optional: `out`, or a row with stride 0
  Tensor out;
  Tensor upcoming;  // optional: what the next pass will encode
  Function activation{};
};

template <Function kFunction>
void activate(Tensor values) {
  for (int row = 0; row < values.rows; ++row) {
    float* at = values.row(row);
    for (int column = 0; column < values.columns; column += kLanes) {
      store(at + column, evaluate<ProductMath>(kFunction, load(at + column)));
    }
  }
}

DYNCTX_INLINE void narrow(Tensor values, Tensor out) {
  const Storage storage(out);
  for (int row = 0; row < out.rows; ++row) {
    for (int column = 0; column < out.columns; column += kLanes) {
      storage.write(addressOf(out, row, column), load(values.row(row) + column));
    }
  }
}

inline void multiply(const Pass& pass) {
  const int tiles = ceilDiv(pass.out.rows, kTileRows);
  // Each tile fetches a little of what is upcoming, so that main memory works alongside the arithmetic.
  const int fetchesPerTile = ceilDiv(pass.upcoming.rows, tiles * pass.panels.size());
  int fetched = 0;
  const Storage storage(pass.out);

  for (int panel = pass.panels.begin; panel < pass.panels.end; ++panel) {
    const Range columns = pass.right.columnsOf({panel, panel + 1});
    for (int tile = 0; tile < tiles; ++tile) {
      const Range rows = Range{0, pass.out.rows}.part(tile, tiles);
      const Tensor out = slice(pass.out, rows, columns);
      for (int row = 0; row < out.rows; ++row) prefetchRow(out, row);
      for (int i = 0; i < fetchesPerTile && fetched < pass.upcoming.rows; ++i) prefetchRow(pass.upcoming, fetched++);
      alignas(Floats) float whole[kTileRows][kPanelWidth];
      const Tensor sums = storage.half ? Tensor{whole[0], out.rows, out.columns, kPanelWidth} : out;
      multiply(Tile{.left = pass.left.from(rows.begin),
                    .right = pass.right.at(panel, pass.firstDepth),
                    .out = sums,
                    .addend = pass.addend ? pass.addend.row(rows.begin) + columns.begin : nullptr,
                    .addendStride = pass.addend.stride});
      if (pass.activation == Function::tanh) activate<Function::tanh>(sums);
      if (pass.activation == Function::relu) activate<Function::relu>(sums);
      if (storage.half) narrow(sums, out);
    }
  }
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
