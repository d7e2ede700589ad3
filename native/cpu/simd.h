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
  if (count >= kLanes) return vector;
  return laneNumbers() < static_cast<uint32_t>(std::max(count, 0)) ? vector : Floats{};
}

// Lane i of the result is lane source(i) of the two vectors end to end.
template <class Source, class Vector, int... kLane>
DYNCTX_INLINE Vector shuffled(Vector first, Vector second, std::integer_sequence<int, kLane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(first, second, Source{}(kLane)...);
#else
  return __builtin_shuffle(first, second, Bits{std::integral_constant<int, Source{}(kLane)>::value...});
#endif
}

template <class Vector, class Source>
DYNCTX_INLINE Vector shuffled(Vector first, Vector second, Source /*source*/) {
  return shuffled<Source>(first, second, std::make_integer_sequence<int, kLanes>{});
}

// Interleaves the lower halves of two vectors, or the upper.
template <class Vector>
DYNCTX_INLINE Vector zipLow(Vector even, Vector odd) {
  return shuffled(even, odd, [](int lane) { return lane % 2 * kLanes + lane / 2; });
}
template <class Vector>
DYNCTX_INLINE Vector zipHigh(Vector even, Vector odd) {
  return shuffled(even, odd, [](int lane) { return lane % 2 * kLanes + (kLanes + lane) / 2; });
}

// Combines each lane with those at multiples of kNearest from it, by halves, the furthest first.
template <int kNearest = 1, int kDistance = kLanes / 2, class Vector, class Combine>
DYNCTX_INLINE Vector folded(Vector vector, Combine combine) {
  if constexpr (kDistance < kNearest) {
    return vector;
  } else {
    const Vector partners = shuffled(vector, vector, [](int lane) { return lane ^ kDistance; });
    return folded<kNearest, kDistance / 2>(combine(vector, partners), combine);
  }
}

// A lambda on vectors must capture, or GCC also compiles a plain function for it, without the target's instructions.
DYNCTX_INLINE float sumOfLanes(Floats vector) {
  return folded(vector, [=](Floats left, Floats right) { return left + right; })[0];
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
