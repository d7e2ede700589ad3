#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace dynctx {

// Buffers that every program can name. Those after them are allocated by programs and last.
enum BufferId : uint8_t { kScratch, kZeroed, kInput, kFirstLasting };

// One step's work as src/runtime/step.ts encodes it. A tensor is six numbers (buffer, offset, rows, columns,
// stride, half), a list of indices two (offset in the input, count), and anything else one. Absence starts with -1.
// `input` and `output` are lent: their owner keeps them, untouched, until the outcome is reported.
struct Program {
  size_t scratchFloats = 0;
  size_t zeroedFloats = 0;
  std::span<const int32_t> input;   // indices and float constants, uploaded in one copy
  std::vector<double> allocations;  // pairs of a new buffer's id and size; it starts as zeros
  std::vector<double> writes;       // pairs of tensors, from and to, copied before the ops
  std::vector<double> ops;          // each an index into Op, then its fields
  std::vector<double> reads;        // tensors that come back after the ops
  std::span<float> output;          // receives them, end to end
};

}  // namespace dynctx
