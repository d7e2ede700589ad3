#pragma once

// Words of four 8-bit codes. An input is scale · (code - zero point), and a weight is scale · code. Each row of inputs
// and each column of weights has a scale of its own, so a result does not depend on the rest of its batch.
//
// Two words follow the codes. For a row they are its scale and its zero point. For a column they are its scale and
// the negated sum of its codes, by which a product takes the zero point out again.

#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

using Word = uint32_t;
using Words = Bits;
using Sums = Bits;  // they may wrap around on the way, and are signed in the end
using Integers = int32_t __attribute__((vector_size(sizeof(Floats))));
inline constexpr int kDepthPerWord = 4;
inline constexpr int kScaleWords = 2;

// Each instruction set multiplies the four codes of a word pairwise, and writes the lowest byte of each lane.
#if defined(__aarch64__)

inline constexpr int kLowestInputCode = -128;
inline constexpr int kLargestWeightCode = 127;

// Compilers disagree on how to switch this extension on for a function, so the assembler is told instead.
DYNCTX_INLINE Sums multiplyAdd(Sums sums, Word left, Words right) {
  asm(
#ifndef __ARM_FEATURE_DOTPROD
      ".arch armv8.2-a+dotprod\n\t"
#endif
      "sdot %0.4s, %1.16b, %2.16b"
      : "+w"(sums)
      : "w"(Words{} + left), "w"(right));
  return sums;
}

DYNCTX_INLINE void storeLowBytes(Word* to, Bits lanes) {
  asm("xtn %0.4h, %0.4s\n\txtn %0.8b, %0.8h" : "+w"(lanes));
  *to = lanes[0];
}

#elif DYNCTX_LANES == 16

inline constexpr int kLowestInputCode = 0;
inline constexpr int kLargestWeightCode = 127;

DYNCTX_INLINE Sums multiplyAdd(Sums sums, Word left, Words right) {
  asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(Words{} + left), "v"(right));
  return sums;
}

// GCC would convert a lane at a time.
DYNCTX_INLINE void storeLowBytes(Word* to, Bits lanes) {
  Word __attribute__((vector_size(kLanes))) bytes;
  asm("vpmovdb %1, %0" : "=v"(bytes) : "v"(lanes));
  store(to, bytes);
}

#else

inline constexpr int kLowestInputCode = 0;
// AVX2 adds two products in 16 bits, which larger codes would saturate.
inline constexpr int kLargestWeightCode = 63;

DYNCTX_INLINE Sums multiplyAdd(Sums sums, Word left, Words right) {
  Words products;
  asm("vpmaddubsw %3, %2, %1\n\tvpmaddwd %4, %1, %1\n\tvpaddd %1, %0, %0"
      : "+x"(sums), "=&x"(products)
      : "x"(Words{} + left), "x"(right), "x"(Words{} + 0x10001U));
  return sums;
}

DYNCTX_INLINE void storeLowBytes(Word* to, Bits lanes) {
  asm("vpshufb %1, %0, %0" : "+x"(lanes) : "x"(Words{} + 0x0c080400U));
  to[0] = lanes[0];
  to[1] = lanes[4];
}

#endif

// An input's code is at most this far from its zero point.
inline constexpr int kInputCodeSpan = 255;

// Whole cache lines, since threads write neighbouring rows of an LSTM's state at every step.
constexpr int rowStride(int words) { return paddedToBlocks(words + kScaleWords); }

// Adding this rounds to a whole number, and leaves it in the lowest bits.
inline constexpr float kRounder = 0x1.8p23F;

// Writes a vector whose lanes are consecutive depths, as multiples of 1 / `inverseScale`.
DYNCTX_INLINE void encodeAlongDepth(Word* row, int depth, Floats values, float inverseScale, int zeroPoint) {
  storeLowBytes(row + static_cast<size_t>(depth) / kDepthPerWord,
                toBits(values * inverseScale + (kRounder + static_cast<float>(zeroPoint))));
}

DYNCTX_INLINE void writeScale(Word* row, int size, float scale, int zeroPoint) {
  row[size / kDepthPerWord] = __builtin_bit_cast(Word, scale);
  row[size / kDepthPerWord + 1] = static_cast<Word>(zeroPoint);
}

// Merges four vectors of whole numbers, one for each depth, into a word for each lane.
DYNCTX_INLINE Words encodeAcrossDepth(const Floats* rows) {
  Words words{};
#pragma GCC unroll 4
  for (int i = 0; i < kDepthPerWord; ++i) words |= (toBits(rows[i] + kRounder) & 0xffU) << (8 * i);
  return words;
}

// Stands in for a range of zero, so that its inverse is finite.
inline constexpr float kLeastRange = 1e-30F;

// How far a row reaches above zero and below. Bits are compared, which is quicker than floats, and keeps any NaN.
DYNCTX_INLINE std::array<float, 2> reachOf(const float* values, int size) {
  constexpr uint32_t kSign = 1U << 31;
  const auto larger = [=](auto left, auto right) { return left > right ? left : right; };
  auto highs = __builtin_bit_cast(Integers, splat(kLeastRange));
  Bits lows = Bits{} + kSign;
  for (int depth = 0; depth < size; depth += kLanes) {
    highs = larger(highs, load<Integers>(values + depth));
    lows = larger(lows, load<Bits>(values + depth));
  }
  const auto above = __builtin_bit_cast(Bits, highs);
  const Bits below = lows ^ kSign;
  const Floats both = fromBits(folded<2>(larger(zipLow(above, below), zipHigh(above, below)), larger));
  return {both[0], both[1]};
}

// Spreads the codes from each row's lowest value to its highest, and keeps zero exact. A row that is not finite gets
// the scale NaN, which its results inherit. Rows go a few at a time, so that none waits for its own scale.
inline void encodeFloats(Word* to, int stride, const Tensor& from) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr float kSteps = kInputCodeSpan - 1;  // the zero point is rounded up
  constexpr int kRowsAtOnce = 4;
  const Tensor rows = from;
  for (int first = 0; first < rows.rows; first += kRowsAtOnce) {
    const int count = std::min(kRowsAtOnce, rows.rows - first);
    Floats above = splat(1);
    Floats below{};
    for (int i = 0; i < count; ++i) {
      const auto [up, down] = reachOf(rows.row(first + i), rows.columns);
      above = laneNumbers() == static_cast<uint32_t>(i) ? splat(up) : above;
      below = laneNumbers() == static_cast<uint32_t>(i) ? splat(down) : below;
    }
    const Floats ranges = above + below;
    const Floats inverseScales = kSteps / ranges;
    const Floats scales = ranges < kInfinity ? ranges / kSteps : splat(std::numeric_limits<float>::quiet_NaN());
    const Integers zeroPoints =
        kLowestInputCode + 1 + __builtin_convertvector(ranges < kInfinity ? below * inverseScales : Floats{}, Integers);
    for (int i = 0; i < count; ++i) {
      Word* row = to + std::ptrdiff_t{first + i} * stride;
      const float* values = rows.row(first + i);
      for (int depth = 0; depth < rows.columns; depth += kLanes) {
        encodeAlongDepth(row, depth, load(values + depth), inverseScales[i], zeroPoints[i]);
      }
      writeScale(row, rows.columns, scales[i], zeroPoints[i]);
    }
  }
}

// An LSTM's state lies between -1 and 1, so a part of it can be written before the rest is known.
DYNCTX_INLINE void encodeState(Word* row, int size, int unit, Floats state) {
  constexpr float kInverseScale = 127;
  constexpr int kZeroPoint = kLowestInputCode + 128;
  encodeAlongDepth(row, unit, state, kInverseScale, kZeroPoint);
  if (unit == 0) writeScale(row, size, 1 / kInverseScale, kZeroPoint);
}

DYNCTX_INLINE Sums startingSums(const Word* rowScale, const Word* columnSums) {
  return rowScale[1] * load<Words>(columnSums);
}

// The result is opaque, or some shapes of tile might fuse the next addition with it, and others not.
DYNCTX_INLINE Floats scaled(Sums sums, const Word* rowScale, const Word* columnScales) {
  const Floats whole = __builtin_convertvector(__builtin_bit_cast(Integers, sums), Floats);
  return opaque(whole * load(columnScales) * __builtin_bit_cast(float, rowScale[0]));
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
