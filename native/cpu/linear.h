#pragma once

#include "cpu/product.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Enough rows to repay fetching a panel from the last-level cache.
inline constexpr int kLinearRows = 96;
// Weights of this size leave most of a second-level cache free.
inline constexpr int kSharedWords = 1 << 16;

// Partial sums cannot wait in an output that is half.
inline int passDepthOf(const Linear& op) {
  return op.out.half ? op.input.columns : std::min(op.input.columns, kPassDepth);
}

inline int scratchWordsPerRow(const Linear& op) { return paddedToBlocks(rowStride(paddedWords(passDepthOf(op)))); }

inline void linearBlock(const Linear& op, const Panels& weights, Range rows, Range panels, Word* scratch) {
  const int passes = ceilDiv(op.input.columns, passDepthOf(op));
  const auto depthsOf = [&](int pass) { return Range{0, op.input.columns}.part(pass, passes, kBlock); };
  const Range nextRows = Range{rows.end, op.input.rows}.first(kLinearRows);
  const Tensor out = rowsOf(op.out, rows);
  const Tensor biasForEveryRow{op.bias.data, out.rows, out.columns, 0};

  for (int pass = 0; pass < passes; ++pass) {
    const Range depths = depthsOf(pass);
    multiply(Pass{.left = encodeRows(slice(op.input, rows, depths), scratch),
                  .right = weights,
                  .firstDepth = depths.begin,
                  .panels = panels,
                  .addend = pass > 0 || op.accumulate ? out : biasForEveryRow,
                  .out = out,
                  .upcoming = slice(op.input, pass + 1 < passes ? rows : nextRows, depthsOf((pass + 1) % passes)),
                  .activation = pass + 1 < passes ? Function::identity : op.activation});
  }
}

inline void run(const Linear& op, Workspace& workspace) {
  if (op.input.rows == 0) return;
  const Panels weights = Panels::in(op.packed, op.input.columns, op.out.columns);
  const int threads = workspace.pool.threads();
  const int64_t weightWords = floatsIn(op.packed) / kDepthPerWord;
  const int tiles = ceilDiv(op.input.rows, kTileRows);
  const int tasksWanted = std::min(workspace.tasksFor(weightWords * tiles / 2), 2 * threads);
  // With few blocks of rows, threads take smaller ones if every cache can hold the weights. Otherwise they divide the
  // panels too, and each encodes the block for itself.
  const int smallBlocks = weightWords <= kSharedWords ? std::min(tasksWanted, tiles / 2) : 0;
  const int blocks = std::max(ceilDiv(op.input.rows, kLinearRows), smallBlocks);
  const int shares = std::min(ceilDiv(tasksWanted, blocks), weights.count());

  const size_t wordsPerThread = size_t{kLinearRows} * scratchWordsPerRow(op);
  Word* scratch = workspace.scratch.reserve<Word>(threads * wordsPerThread);
  workspace.pool.run(shares * blocks, [&](int task, int thread) {
    linearBlock(op, weights, Range{0, op.input.rows}.part(task % blocks, blocks, kTileRows),
                Range{0, weights.count()}.part(task / blocks, shares), scratch + thread * wordsPerThread);
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
