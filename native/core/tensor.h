#pragma once

#include <cstddef>
#include <cstdint>

#include "core/portable.h"

namespace dynctx {

// Widths, strides and addresses of matrices are multiples of this many floats.
inline constexpr int kBlock = 16;

constexpr int paddedToBlocks(int count) { return ceilDiv(count, kBlock) * kBlock; }

// A view of row-major floats on the device. An optional tensor that is absent has no data.
// A list of scalars is one column with stride 1.
struct Tensor {
  float* data = nullptr;
  int rows = 0;
  int columns = 0;
  int stride = 0;
  // Its elements are bf16, two to a float. `columns` counts elements, and `stride` still floats. Only operands that
  // say "may be half" take it, and only on a backend that `takesHalves`.
  bool half = false;

  DYNCTX_INLINE explicit operator bool() const { return data != nullptr; }
  DYNCTX_INLINE float* row(int index) const { return data + static_cast<std::ptrdiff_t>(index) * stride; }
  DYNCTX_INLINE bool contiguous() const { return stride == columns; }
  // Lets a single row stand for every row.
  DYNCTX_INLINE Tensor repeated() const { return {data, rows, columns, rows == 1 ? 0 : stride}; }
};

// Integers that kernels read at `data`, and that checks and launchers read at `host`.
struct Indices {
  const int32_t* data = nullptr;
  const int32_t* host = nullptr;
  int count = 0;

  DYNCTX_INLINE explicit operator bool() const { return data != nullptr; }
  DYNCTX_INLINE int operator[](int index) const { return data[index]; }
  // For optional lists, where absence means 0, 1, 2, …
  DYNCTX_INLINE int orIdentity(int index) const { return data != nullptr ? data[index] : index; }
};

}  // namespace dynctx
