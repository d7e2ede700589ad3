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

// kLanes rows of kLanes floats, in registers.
struct Square {
  Floats rows[kLanes];

  // Rows past the tensor's last read as zeros.
  DYNCTX_INLINE static Square at(const Tensor& tensor, int row, int column) {
    const Storage storage(tensor);
    Square square;
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) {
      square.rows[i] = row + i < tensor.rows ? storage.read(addressOf(tensor, row + i, column)) : Floats{};
    }
    return square;
  }

  // Each round of zips moves one bit of an element's row number into its column number.
  DYNCTX_INLINE Square transposed() const {
    Square result = *this;
#pragma GCC unroll 4
    for (int width = kLanes; width > 1; width /= 2) {
      const Square last = result;
#pragma GCC unroll 8
      for (int i = 0; i < kLanes; i += 2) {
        result.rows[i] = zipLow(last.rows[i / 2], last.rows[(i + kLanes) / 2]);
        result.rows[i + 1] = zipHigh(last.rows[i / 2], last.rows[(i + kLanes) / 2]);
      }
    }
    return result;
  }
};

}  // namespace dynctx::cpu::DYNCTX_TARGET
