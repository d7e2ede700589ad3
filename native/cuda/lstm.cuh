#pragma once

#include "core/cell.h"
#include "core/ops.h"
#include "cuda/intrinsics.cuh"
#include "cuda/stream.cuh"

namespace dynctx::cuda {

// The tokens of one sequence in the order that a pass visits them. A backward pass walks against its
// direction, so in both passes all sequences start together and the shortest end first.
struct Walk {
  int first = 0;
  int delta = 0;
  int length = 0;

  Walk() = default;
  __device__ __forceinline__ Walk(const Sequences& sequences, int sequence, bool fromEnd) {
    if (sequence >= sequences.count()) return;
    const int begin = sequences.offsets[sequence];
    length = sequences.offsets[sequence + 1] - begin;
    first = fromEnd ? begin + length - 1 : begin;
    delta = fromEnd ? -1 : 1;
  }

  __device__ __forceinline__ int token(int step) const { return first + step * delta; }
};

// The general path: one fused launch a step, for any size, precision and card.
void runByStep(Stream& stream, const LstmForward& op);
void runByStep(Stream& stream, const LstmBackward& op);

// One launch in bf16, with the weights in the registers of a cluster, or of one block.
// Returns false, having run nothing, if the stream has no such kernel for this size, or the GPU no room for it.
inline constexpr int kUnitsInPart = 32;
bool tryPersistent(Stream& stream, const LstmForward& op);
bool tryPersistent(Stream& stream, const LstmBackward& op);

}  // namespace dynctx::cuda
