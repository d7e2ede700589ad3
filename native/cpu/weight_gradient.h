#pragma once

#include "cpu/product.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Whole tiles and whole squares on every target.
inline constexpr int kGradientRows = 48;
inline constexpr size_t kPassWords = kPassDepth / kDepthPerWord;

inline Rows encodeColumns(Tensor from, Word* into) {
  const Rows to{into, paddedWords(from.rows)};
  for (int depth = 0; depth < to.words * kDepthPerWord; depth += kLanes) {
    for (int column = 0; column < from.columns; column += kLanes) {
      const Square square = Square::at(from, depth, column).transposed();
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) encodeAlongDepth(to[column + i], depth, square.rows[i]);
    }
  }
  return to;
}

// The tensors' rows are this product's depth. Each pass packs its own part of the input, which then stays in cache.
inline void addWeightGradient(const WeightGradient& op, Range outputs, Word* scratch) {
  const Range inputs{0, op.input.columns};
  const int passes = ceilDiv(op.input.rows, kPassDepth);
  const auto depthsOf = [&](int pass) { return Range{0, op.input.rows}.part(pass, passes, kBlock); };

  for (int pass = 0; pass < passes; ++pass) {
    const Range depths = depthsOf(pass);
    const Panels panels{scratch + kGradientRows * kPassWords, inputs.size(), paddedWords(depths.size())};
    panels.encodeDepths(slice(op.input, depths, inputs), {0, panels.depth()});

    for (Range rows = outputs.first(kGradientRows); rows.size() > 0;) {
      const Range nextRows = Range{rows.end, outputs.end}.first(kGradientRows);
      const Tensor out = slice(op.out, rows, inputs);
      multiply(Pass{.left = encodeColumns(slice(op.outputGradient, depths, rows), scratch),
                    .right = panels,
                    .panels = {0, panels.count()},
                    .addend = out,
                    .out = out,
                    .upcoming = nextRows.size() > 0
                                    ? slice(op.outputGradient, depths, nextRows)
                                    : slice(op.outputGradient, depthsOf(pass + 1), outputs.first(kGradientRows))});
      rows = nextRows;
    }
  }
}

// Each thread packs the input for itself, which is faster than fetching it from another core's cache.
inline void run(const WeightGradient& op, Workspace& workspace) {
  const int64_t work = floatsIn(op.out) * ceilDiv(op.input.rows, kBlock);
  const int tasks = std::min({workspace.tasksFor(work), workspace.pool.threads(), op.out.rows / kBlock});
  const size_t wordsPerTask = (kGradientRows + op.input.columns) * kPassWords;
  Word* scratch = workspace.scratch.reserve<Word>(tasks * wordsPerTask);
  workspace.pool.run(tasks, [&](int task, int /*thread*/) {
    addWeightGradient(op, Range{0, op.out.rows}.part(task, tasks, kBlock), scratch + task * wordsPerTask);
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
