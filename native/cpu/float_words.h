#pragma once

// Words of one float, or of two bf16. Neither needs scaling.

#include "cpu/storage.h"

namespace dynctx::cpu::DYNCTX_TARGET {

#ifdef DYNCTX_BF16

using Word = uint32_t;
using Words = Bits;
inline constexpr int kDepthPerWord = 2;

// These two are in assembly because their intrinsics' types and headers vary between compilers.
DYNCTX_INLINE Floats multiplyAdd(Floats sum, Word left, Words right) {
  asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(Words{} + left), "v"(right));
  return sum;
}

DYNCTX_INLINE Words encodeAcrossDepth(const Floats* rows) {
  Words words;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(words) : "v"(zipLow(rows[0], rows[1])), "v"(zipHigh(rows[0], rows[1])));
  return words;
}

DYNCTX_INLINE void encodeAlongDepth(Word* row, int depth, Floats values) {
  store(row + depth / kDepthPerWord, narrowed(values));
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

using Sums = Floats;
inline constexpr int kScaleWords = 0;

constexpr int rowStride(int words) { return words; }

inline void encodeFloats(Word* to, int stride, const Tensor& from) {
  const Tensor rows = from;
  for (int row = 0; row < rows.rows; ++row, to += stride) {
    for (int depth = 0; depth < rows.columns; depth += kLanes) encodeAlongDepth(to, depth, load(rows.row(row) + depth));
  }
}

// Writes a vector's worth of an LSTM's state, which has `size` units in all.
DYNCTX_INLINE void encodeState(Word* row, int /*size*/, int unit, Floats state) { encodeAlongDepth(row, unit, state); }

DYNCTX_INLINE Sums startingSums(const Word* /*rowScale*/, const Word* /*columnSums*/) { return Sums{}; }
DYNCTX_INLINE Floats scaled(Sums sums, const Word* /*rowScale*/, const Word* /*columnScales*/) { return sums; }

}  // namespace dynctx::cpu::DYNCTX_TARGET
