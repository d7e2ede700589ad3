#include "core/functions.h"
#include "cuda/kernels.cuh"
#include "cuda/quad.cuh"

namespace dynctx::cuda {
namespace {

// A thread takes the kBlock columns that share one number of `won`.
using Block = Columns<kBlock>;

__global__ void maxPoolForward(MaxPoolForward op) {
  awaitPreviousKernel();
  forEachQuad<kBlock>(op.values, [&](int row, int column) {
    const Block values = Block::of(op.values, row, column);
    Block state = Block::of(op.state, op.rows[row], column);
    int won = 0;
#pragma unroll
    for (int bit = 0; bit < kBlock; ++bit) {
      if (!beats(values.at[bit], state.at[bit])) continue;
      state.at[bit] = values.at[bit];
      won |= 1 << bit;
    }
    Block::of(op.state, op.rows[row], column) = state;
    op.won.row(row)[column / kBlock] = static_cast<float>(won);
  });
}

__global__ void maxPoolBackward(MaxPoolBackward op) {
  awaitPreviousKernel();
  forEachQuad<kBlock>(op.valueGradient, [&](int row, int column) {
    const int won = static_cast<int>(op.won.row(row)[column / kBlock]);
    Block values = Block::of(op.valueGradient, row, column);
    Block state = Block::of(op.stateGradient, op.rows[row], column);
#pragma unroll
    for (int bit = 0; bit < kBlock; ++bit) {
      if ((won >> bit & 1) == 0) continue;
      values.at[bit] += state.at[bit];
      state.at[bit] = 0;
    }
    Block::of(op.valueGradient, row, column) = values;
    Block::of(op.stateGradient, op.rows[row], column) = state;
  });
}

}  // namespace

void run(Stream& stream, const MaxPoolForward& op) {
  stream.launch(maxPoolForward, overQuads<kBlock>(stream, op.values), op);
}

void run(Stream& stream, const MaxPoolBackward& op) {
  stream.launch(maxPoolBackward, overQuads<kBlock>(stream, op.valueGradient), op);
}

}  // namespace dynctx::cuda
