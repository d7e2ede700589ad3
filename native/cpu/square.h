#pragma once

#include "cpu/storage.h"

namespace dynctx::cpu::DYNCTX_TARGET {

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
