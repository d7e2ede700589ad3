#pragma once

// The one loop in which every matrix product spends its time.

#include "cpu/operands.h"
#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline constexpr int kTileRows = DYNCTX_TILE_ROWS;

// For the activations that follow a product, which need be no finer than its operands.
using ProductMath = std::conditional_t<kDepthPerWord == 1, Math, CoarseMath>;

// out = left · right + addend, for a few rows and one panel. Each element is summed in order of depth, so its bits
// do not depend on the shape of the tile that it falls in.
struct Tile {
  Rows left;
  const Word* right;
  Tensor out;
  const float* addend = nullptr;  // optional, and may be `out`
  int addendStride = 0;
};

// Floats read where they lie: element (row, depth) is at row · rowStep + depth · depthStep.
struct Strided {
  const float* data;
  std::ptrdiff_t rowStep, depthStep;

  Strided from(int row) const { return {data + row * rowStep, rowStep, depthStep}; }
  Strided transposed() const { return {data, depthStep, rowStep}; }
};

// The same product in fp32 on every target, for operands that are used too briefly to repay packing.
struct UnpackedTile {
  Strided left;
  Tensor right;
  Tensor out;
  const float* addend = nullptr;
  int addendStride = 0;
};

template <class Vector, class Sum, int kRows, int kVectors, class Element>
DYNCTX_INLINE void addOuterProduct(Sum (&sums)[kRows][kVectors], const Element* left, std::ptrdiff_t leftStride,
                                   const Element* right) {
  // The inner loop's operand stays in registers, so it must be the smaller one.
  constexpr bool kRowsInside = kRows < kVectors;
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVectors; ++i) {
    const std::ptrdiff_t row = kRowsInside ? i % kRows : i / kVectors;
    const std::ptrdiff_t vector = kRowsInside ? i / kRows : i % kVectors;
    sums[row][vector] = multiplyAdd(sums[row][vector], left[row * leftStride], load<Vector>(right + vector * kLanes));
  }
}

// Takes a copy of the tile, which the stores cannot alias.
template <int kRows, int kVectors, class AnyTile>
DYNCTX_INLINE void storeSums(const Floats (&sums)[kRows][kVectors], const AnyTile to) {
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVectors; ++i) {
    const std::ptrdiff_t row = i / kVectors;
    const int column = i % kVectors * kLanes;
    Floats sum = sums[row][i % kVectors];
    if (to.addend != nullptr) sum += load(to.addend + row * to.addendStride + column);
    store(to.out.data + row * to.out.stride + column, sum);
  }
}

template <int kRows, int kVectors>
void multiplyInRegisters(const Tile& tile) {
  constexpr int kWidth = kVectors * kLanes;
  const Rows rows = tile.left;
  const Word* right = tile.right;
  const Word* columnScales = right + std::ptrdiff_t{rows.words} * kWidth;
  Sums sums[kRows][kVectors];
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVectors; ++i) {
    const int row = i / kVectors;
    const int column = i % kVectors * kLanes;
    sums[row][i % kVectors] = startingSums(rows[row] + rows.words, columnScales + kWidth + column);
  }
  for (const Word *left = rows.data, *end = left + rows.words; left != end; ++left, right += kWidth) {
    addOuterProduct<Words>(sums, left, rowStride(rows.words), right);
  }
  Floats products[kRows][kVectors];
#pragma GCC unroll 32
  for (int i = 0; i < kRows * kVectors; ++i) {
    const int row = i / kVectors;
    const int column = i % kVectors * kLanes;
    products[row][i % kVectors] = scaled(sums[row][i % kVectors], rows[row] + rows.words, columnScales + column);
  }
  storeSums(products, tile);
}

template <int kRows, int kVectors>
void multiplyInRegisters(const UnpackedTile& tile) {
  Floats sums[kRows][kVectors] = {};
  const Strided left = tile.left;
  const Tensor right = tile.right;
  for (int depth = 0; depth < right.rows; ++depth) {
    addOuterProduct<Floats>(sums, left.data + depth * left.depthStep, left.rowStep, right.row(depth));
  }
  storeSums(sums, tile);
}

// Widths are whole blocks, which rules out some shapes when vectors are short.
inline constexpr int kTileWidths = kPanelWidth / kBlock;

template <class AnyTile, int... kShape>
DYNCTX_INLINE void multiplyByShape(const AnyTile& tile, std::integer_sequence<int, kShape...> /*shapes*/) {
  static constexpr std::array<void (*)(const AnyTile&), sizeof...(kShape)> kByShape{
      &multiplyInRegisters<kShape / kTileWidths + 1, (kShape % kTileWidths + 1) * kBlock / kLanes>...};
  kByShape[(tile.out.rows - 1) * kTileWidths + tile.out.columns / kBlock - 1](tile);
}

template <class AnyTile>
void multiply(const AnyTile& tile) {
  multiplyByShape(tile, std::make_integer_sequence<int, kTileRows * kTileWidths>{});
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
