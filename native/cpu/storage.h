#pragma once

// Reads and writes the elements of a tensor that may be half. Only the target for bf16 meets one.

#include "cpu/simd.h"

namespace dynctx::cpu::DYNCTX_TARGET {

#ifdef DYNCTX_BF16

using Halves = uint32_t __attribute__((vector_size(sizeof(Floats) / 2)));

// In assembly because the intrinsics' types and headers vary between compilers.
DYNCTX_INLINE Halves narrowed(Floats values) {
  Halves halves;
  asm("vcvtneps2bf16 %1, %0" : "=v"(halves) : "v"(values));
  return halves;
}

DYNCTX_INLINE Floats widened(Halves halves) {
  Bits lanes;
  asm("vpmovzxwd %1, %0" : "=v"(lanes) : "vm"(halves));
  return fromBits(lanes << 16);
}

struct Storage {
  explicit Storage(const Tensor& tensor) : half(tensor.half) {}

  // The floats that this many elements take.
  DYNCTX_INLINE std::ptrdiff_t floats(std::ptrdiff_t elements) const { return elements >> static_cast<int>(half); }
  DYNCTX_INLINE Floats read(const float* from) const { return half ? widened(load<Halves>(from)) : load(from); }
  DYNCTX_INLINE void write(float* to, Floats values) const { half ? store(to, narrowed(values)) : store(to, values); }

  bool half;
};

#else

struct Storage {
  explicit Storage(const Tensor& /*tensor*/) {}

  DYNCTX_INLINE static std::ptrdiff_t floats(std::ptrdiff_t elements) { return elements; }
  DYNCTX_INLINE static Floats read(const float* from) { return load(from); }
  DYNCTX_INLINE static void write(float* to, Floats values) { store(to, values); }

  static constexpr bool half = false;
};

#endif

DYNCTX_INLINE float* addressOf(const Tensor& tensor, int row, std::ptrdiff_t column) {
  return tensor.row(row) + Storage(tensor).floats(column);
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
