#pragma once

// How products hold their operands: in 32-bit words, each one float, or two bf16 or four bytes that are neighbours in
// depth, the dimension that is summed over.

#include "cpu/square.h"
#include "cpu/workspace.h"

#ifdef DYNCTX_INT8
#include "cpu/int8_words.h"
#else
#include "cpu/float_words.h"
#endif

namespace dynctx::cpu::DYNCTX_TARGET {

inline constexpr bool kQuantized = kScaleWords > 0;

DYNCTX_INLINE Floats multiplyAdd(Floats sum, float left, Floats right) { return sum + left * right; }

// The left operand: rows that run along depth.
struct Rows {
  Word* data;
  int words;

  Word* operator[](int row) const { return data + std::ptrdiff_t{row} * rowStride(words); }
  Rows from(int row) const { return {(*this)[row], words}; }
};

// A depth that is not a whole number of blocks is padded with zeros.
inline int paddedWords(int depth) { return paddedToBlocks(depth) / kDepthPerWord; }

inline Rows encodeRows(Tensor from, Word* into) {
  const Rows to{into, paddedWords(from.columns)};
  if (Storage(from).half) {
    for (int row = 0; row < from.rows; ++row) std::memcpy(to[row], from.row(row), to.words * sizeof(Word));
  } else {
    encodeFloats(into, rowStride(to.words), from);
  }
  return to;
}

inline constexpr int kPanelVectors = 4;
inline constexpr int kPanelWidth = kPanelVectors * kLanes;

// The right operand: its columns in panels, each stored depth by depth so that a product reads it as one stream.
// Its scales, if any, follow as two more depths of words. Only the last panel may be narrower.
struct Panels {
  Word* data;
  int columns, words;

  // The `index`th of the depth × columns matrices in a packed tensor.
  static Panels in(const Tensor& packed, int depth, int columns, int index = 0) {
    const int words = depth / kDepthPerWord;
    return {reinterpret_cast<Word*>(packed.data) + std::ptrdiff_t{index} * (words + kScaleWords) * columns, columns,
            words};
  }

  int depth() const { return words * kDepthPerWord; }
  int count() const { return ceilDiv(columns, kPanelWidth); }
  Range columnsOf(Range panels) const {
    return {panels.begin * kPanelWidth, std::min(panels.end * kPanelWidth, columns)};
  }
  int width(int panel) const { return columnsOf({panel, panel + 1}).size(); }

  Word* at(int panel, int depth = 0) const {
    return data + std::ptrdiff_t{panel} * kPanelWidth * (words + kScaleWords) +
           std::ptrdiff_t{depth / kDepthPerWord} * width(panel);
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
