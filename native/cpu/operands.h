#pragma once

// How products hold their operands: in 32-bit words, each one float or two bf16 that are neighbours in depth,
// the dimension that is summed over.

#include "cpu/simd.h"
#include "cpu/workspace.h"

namespace dynctx::cpu::DYNCTX_TARGET {

DYNCTX_INLINE Floats multiplyAdd(Floats sum, float left, Floats right) { return sum + left * right; }

#ifdef DYNCTX_BF16

using Word = uint32_t;
using Words = Bits;
inline constexpr int kDepthPerWord = 2;

// These three are in assembly because their intrinsics' types and headers vary between compilers.
DYNCTX_INLINE Floats multiplyAdd(Floats sum, Word left, Words right) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(Words{} + left), "v"(right));
  return sum;
}

DYNCTX_INLINE void encodeAlongDepth(Word* row, int depth, Floats values) {
  Word __attribute__((vector_size(sizeof(Floats) / 2))) words;
  asm("vcvtneps2bf16 %1, %0" : "=v"(words) : "v"(values));
  store(row + depth / kDepthPerWord, words);
}

DYNCTX_INLINE Words encodeAcrossDepth(const Floats* rows) {
  Words words;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(words) : "v"(zipLow(rows[0], rows[1])), "v"(zipHigh(rows[0], rows[1])));
  return words;
}

#else

using Word = float;
using Words = Floats;
inline constexpr int kDepthPerWord = 1;

// Writes a vector whose lanes are consecutive depths.
DYNCTX_INLINE void encodeAlongDepth(Word* row, int depth, Floats values) { store(row + depth, values); }

// Merges kDepthPerWord vectors, one for each depth, into a word for each lane.
DYNCTX_INLINE Words encodeAcrossDepth(const Floats* rows) { return rows[0]; }

#endif

// The left operand: rows that run along depth.
struct Rows {
  Word* data;
  int words;

  Word* operator[](int row) const { return data + std::ptrdiff_t{row} * words; }
  Rows from(int row) const { return {(*this)[row], words}; }
};

// A depth that is not a whole number of blocks is padded with zeros.
inline int paddedWords(int depth) { return ceilDiv(depth, kBlock) * kBlock / kDepthPerWord; }

inline Rows encodeRows(Tensor from, Word* into) {
  const Rows to{into, paddedWords(from.columns)};
  for (int row = 0; row < from.rows; ++row) {
    for (int depth = 0; depth < from.columns; depth += kLanes) {
      encodeAlongDepth(to[row], depth, load(from.row(row) + depth));
    }
  }
  return to;
}

inline Rows encodeColumns(Tensor from, Word* into) {
  const Rows to{into, paddedWords(from.rows)};
  for (int depth = 0; depth < to.words * kDepthPerWord; depth += kLanes) {
    for (int column = 0; column < from.columns; column += kLanes) {
      const Square square = Square::at(from, depth, column).transposed();
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) encodeAlongDepth(to[column + i], depth, square.rows[i]);
    }
  }
  return to;
}

inline constexpr int kPanelVectors = 4;
inline constexpr int kPanelWidth = kPanelVectors * kLanes;

// The right operand: its columns in panels, each stored depth by depth so that a product reads it as one stream.
// Only the last panel may be narrower.
struct Panels {
  Word* data;
  int columns, words;

  // The `index`th of the depth × columns matrices in a packed tensor.
  static Panels in(const Tensor& packed, int depth, int columns, int index = 0) {
    const int words = depth / kDepthPerWord;
    return {reinterpret_cast<Word*>(packed.data) + std::ptrdiff_t{index} * words * columns, columns, words};
  }

  int depth() const { return words * kDepthPerWord; }
  int count() const { return ceilDiv(columns, kPanelWidth); }
  Range columnsOf(Range panels) const {
    return {panels.begin * kPanelWidth, std::min(panels.end * kPanelWidth, columns)};
  }
  int width(int panel) const { return columnsOf({panel, panel + 1}).size(); }

  Word* at(int panel, int depth = 0) const {
    return data + std::ptrdiff_t{panel} * kPanelWidth * words + std::ptrdiff_t{depth / kDepthPerWord} * width(panel);
  }

  // Writes a square whose rows are consecutive depths.
  DYNCTX_INLINE void encode(int depth, int column, const Square& square) const {
    const int panel = column / kPanelWidth;
    const int stride = width(panel);
    Word* to = at(panel, depth) + column % kPanelWidth;
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; i += kDepthPerWord, to += stride) store(to, encodeAcrossDepth(square.rows + i));
  }

  // Writes some depths from the rows of a matrix.
  void encodeDepths(Tensor matrix, Range depths) const {
    for (int depth = depths.begin; depth < depths.end; depth += kLanes) {
      for (int column = 0; column < matrix.columns; column += kLanes) {
        encode(depth, column, Square::at(matrix, depth, column));
      }
    }
  }
};

}  // namespace dynctx::cpu::DYNCTX_TARGET
