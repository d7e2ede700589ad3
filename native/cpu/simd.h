#pragma once

// The target's vectors, as the compiler's own vector types.

#include "core/tensor.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline constexpr int kLanes = DYNCTX_LANES;
static_assert(kBlock % kLanes == 0, "a row must be a whole number of vectors");

using Floats = float __attribute__((vector_size(kLanes * sizeof(float))));
using Bits = uint32_t __attribute__((vector_size(kLanes * sizeof(float))));

template <class Vector = Floats>
DYNCTX_INLINE Vector load(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector>
DYNCTX_INLINE void store(void* to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

DYNCTX_INLINE void addTo(float* to, Floats addend) { store(to, load(to) + addend); }

// The first `count` lanes, or all if there are fewer: for the end of a list, beyond which nothing may be touched.
// Lanes that are not loaded come from `rest`.
DYNCTX_INLINE Floats loadFirst(const float* from, int count, Floats rest = Floats{}) {
  if (count >= kLanes) return load(from);
#if DYNCTX_LANES == 16
  asm("vmovups (%1), %0%{%2%}" : "+v"(rest) : "r"(from), "Yk"(static_cast<uint16_t>((1U << count) - 1)) : "memory");
#else
  for (int lane = 0; lane < count; ++lane) rest[lane] = from[lane];
#endif
  return rest;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes through it.
DYNCTX_INLINE void storeFirst(float* to, int count, Floats vector) {
  if (count >= kLanes) {
    store(to, vector);
    return;
  }
#if DYNCTX_LANES == 16
  asm("vmovups %1, (%0)%{%2%}" : : "r"(to), "v"(vector), "Yk"(static_cast<uint16_t>((1U << count) - 1)) : "memory");
#else
  for (int lane = 0; lane < count; ++lane) to[lane] = vector[lane];
#endif
}

DYNCTX_INLINE Floats splat(float value) { return value - Floats{}; }
DYNCTX_INLINE Bits toBits(Floats floats) { return __builtin_bit_cast(Bits, floats); }
DYNCTX_INLINE Floats fromBits(Bits bits) { return __builtin_bit_cast(Floats, bits); }

// Hides from the compiler where a vector came from.
DYNCTX_INLINE Floats opaque(Floats vector) {
#ifdef __x86_64__
  asm("" : "+v"(vector));
#elif defined(__aarch64__)
  asm("" : "+w"(vector));
#endif
  return vector;
}

DYNCTX_INLINE Bits laneNumbers() {
  Bits numbers{};
  for (int lane = 0; lane < kLanes; ++lane) numbers[lane] = lane;
  return numbers;
}

// Zeroes all but the first `count` lanes.
DYNCTX_INLINE Floats keepFirst(int count, Floats vector) {
  return laneNumbers() < static_cast<uint32_t>(std::max(count, 0)) ? vector : Floats{};
}

// Interleaves the lower halves of two vectors, or the upper.
template <int kHalf, int... kLane>
DYNCTX_INLINE Floats zip(Floats even, Floats odd, std::integer_sequence<int, kLane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(even, odd, (kLane % 2 * kLanes + (kHalf * kLanes + kLane) / 2)...);
#else
  return __builtin_shuffle(even, odd, Bits{(kLane % 2 * kLanes + (kHalf * kLanes + kLane) / 2)...});
#endif
}
DYNCTX_INLINE Floats zipLow(Floats even, Floats odd) {
  return zip<0>(even, odd, std::make_integer_sequence<int, kLanes>{});
}
DYNCTX_INLINE Floats zipHigh(Floats even, Floats odd) {
  return zip<1>(even, odd, std::make_integer_sequence<int, kLanes>{});
}

DYNCTX_INLINE float sumOfLanes(Floats vector) {
  for (int width = kLanes; width > 1; width /= 2) vector = zipLow(vector, vector) + zipHigh(vector, vector);
  return vector[0];
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
