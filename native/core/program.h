#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace dynctx {

// Buffers that every program can name. Those after them are allocated by programs and last. On a host backend the
// constants and the output are the program's own memory; any other has no output buffer.
enum BufferId : uint8_t { kScratch, kZeroed, kConstants, kOutput, kFirstLasting };

// One step's work as src/runtime/step.ts encodes it. A tensor is six numbers (buffer, offset, rows, columns,
// stride, half), a list of indices two (offset among the indices, count), and anything else one. Absence starts with
// -1. `input` and `output` are lent: their owner keeps them, and leaves them alone, until the outcome is reported.
struct Program {
  bool inLane = false;  // it only reads the lasting buffers, and may run beside others that do
  size_t scratchFloats = 0;
  size_t zeroedFloats = 0;
  size_t constantFloats = 0;
  std::span<int32_t> input;         // the constants and then the indices, uploaded in one copy
  std::vector<double> allocations;  // pairs of a new buffer's id and size; it starts as zeros
  std::vector<double> writes;       // pairs of tensors, from and to, copied before the ops
  std::vector<double> ops;          // each an index into Op, then its fields
  std::vector<double> forks;        // for each: how many branches, its first op, and where each branch ends
  std::vector<double> reads;        // tensors that come back after the ops
  std::span<float> output;          // receives them, end to end
};

}  // namespace dynctx
