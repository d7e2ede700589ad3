#pragma once

// Attention in which a sequence's links form a matrix, so that all its work is small matrix products.

#include "cpu/microkernel.h"
#include "cpu/rows.h"
#include "cpu/softmax.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Queries whose scores are held at once: whole tiles on every target.
inline constexpr int kQueriesAtOnce = 30;

// out = left · right, or += it.
inline void multiplyUnpacked(Strided left, const Tensor& right, const Tensor& out, bool accumulate) {
  const int tiles = ceilDiv(out.rows, kTileRows);
  for (int column = 0; column < out.columns; column += kPanelWidth) {
    const Range columns = Range{column, out.columns}.first(kPanelWidth);
    for (int tile = 0; tile < tiles; ++tile) {
      const Range rows = Range{tile * kTileRows, out.rows}.first(kTileRows);
      const Tensor to = slice(out, rows, columns);
      multiply(UnpackedTile{.left = left.from(rows.begin),
                            .right = slice(right, {0, right.rows}, columns),
                            .out = to,
                            .addend = accumulate ? to.data : nullptr,
                            .addendStride = to.stride});
    }
  }
}

// One sequence's queries and keys, and its part of any list that has a scalar for each pair of them.
struct DenseSequence {
  Range queries, keys;
  int firstLink;

  DenseSequence(const DenseAttention& op, int sequence)
      : queries(groupOf(op.queryOffsets, sequence)),
        keys(groupOf(op.keyOffsets, sequence)),
        firstLink(op.weightOffsets[sequence]) {}

  float* linksOf(const Tensor& list, int query) const {
    return list ? list.data + firstLink + std::ptrdiff_t{query - queries.begin} * keys.size() : nullptr;
  }
  Strided matrixFrom(const Tensor& list, int query) const { return {linksOf(list, query), keys.size(), 1}; }
};

// With few sequences, threads divide each one too. Calls visit(sequence, share, shares, thread).
template <class Visit>
void forEachShare(const DenseAttention& op, Workspace& workspace, const Visit& visit) {
  if (op.sequences() == 0) return;
  const int tasksWanted = workspace.tasksFor(floatsIn(op.weights) * (op.keys.columns + op.values.columns) / kBlock);
  const int shares = ceilDiv(std::min(tasksWanted, workspace.pool.threads()), op.sequences());
  const int count = op.sequences() * shares;
  const int tasks = std::min(tasksWanted, count);
  workspace.pool.run(tasks, [&](int task, int thread) {
    const Range items = Range{0, count}.part(task, tasks);
    for (int item = items.begin; item < items.end; ++item) {
      visit(DenseSequence(op, item / shares), item % shares, shares, thread);
    }
  });
}

// Writes scale · fromᵀ, padded with columns of zeros to whole blocks.
inline Tensor transpose(const Tensor& from, float scale, float* into) {
  const Tensor to{into, from.columns, paddedToBlocks(from.rows), paddedToBlocks(from.rows)};
  for (int row = 0; row < to.columns; row += kLanes) {
    for (int column = 0; column < from.columns; column += kLanes) {
      const Square square = Square::at(from, row, column).transposed();
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) store(to.row(column + i) + row, scale * square.rows[i]);
    }
  }
  return to;
}

// Multiplies each query's row of `left` with the rows of `right` for its keys, which are transposed first so that one
// vector holds many keys' products. Calls visit(sequence, queries, products) for a few queries at a time.
template <class Visit>
void forEachQueryBlock(const DenseAttention& op, const Tensor& left, const Tensor& right, float scale,
                       Workspace& workspace, const Visit& visit) {
  int mostKeys = 0;
  for (int i = 0; i < op.sequences(); ++i) mostKeys = std::max(mostKeys, groupOf(op.keyOffsets, i).size());
  const size_t floatsPerThread = static_cast<size_t>(right.columns + kQueriesAtOnce) * paddedToBlocks(mostKeys);
  auto* scratch = workspace.scratch.reserve<float>(workspace.pool.threads() * floatsPerThread);

  forEachShare(op, workspace, [&](const DenseSequence& sequence, int share, int shares, int thread) {
    const Range mine = sequence.queries.part(share, shares, kTileRows);
    if (mine.size() == 0) return;
    const Tensor byKey = transpose(rowsOf(right, sequence.keys), scale, scratch + thread * floatsPerThread);
    for (int first = mine.begin; first < mine.end; first += kQueriesAtOnce) {
      const Range queries = Range{first, mine.end}.first(kQueriesAtOnce);
      const Tensor products{byKey.row(byKey.rows), queries.size(), byKey.columns, byKey.stride};
      multiplyUnpacked({left.row(first), left.stride, 1}, byKey, products, false);
      visit(sequence, queries, products);
    }
  });
}

inline void run(const DenseAttentionForward& op, Workspace& workspace) {
  const DenseAttention& attention = op.attention;
  const auto attend = [&](const DenseSequence& sequence, Range queries, const Tensor& scores) {
    for (int i = 0; i < queries.size(); ++i) {
      softmax(scores.row(i), sequence.keys.size(), sequence.linksOf(attention.weights, queries.begin + i));
    }
    multiplyUnpacked(sequence.matrixFrom(attention.weights, queries.begin), rowsOf(attention.values, sequence.keys),
                     rowsOf(op.out, queries), false);
  };
  forEachQueryBlock(attention, attention.queries, attention.keys, attention.scale, workspace, attend);
}

// Two passes, so that each row of a gradient has one writer.
inline void run(const DenseAttentionBackward& op, Workspace& workspace) {
  const DenseAttention& attention = op.attention;
  const auto toQueries = [&](const DenseSequence& sequence, Range queries, const Tensor& gradients) {
    for (int query = queries.begin; query < queries.end; ++query) {
      softmaxBackward(sequence.linksOf(attention.weights, query), gradients.row(query - queries.begin),
                      sequence.linksOf(op.weightGradient, query), sequence.keys.size(), attention.scale,
                      sequence.linksOf(op.scoreGradient, query));
    }
    if (!op.queryGradient) return;
    multiplyUnpacked(sequence.matrixFrom(op.scoreGradient, queries.begin), rowsOf(attention.keys, sequence.keys),
                     rowsOf(op.queryGradient, queries), true);
  };
  forEachQueryBlock(attention, op.outGradient, attention.values, 1, workspace, toQueries);

  forEachShare(attention, workspace, [&](const DenseSequence& sequence, int share, int shares, int /*thread*/) {
    const Range keys = sequence.keys.part(share, shares, kTileRows);
    const auto addToKeys = [&](const Tensor& links, const Tensor& byQuery, const Tensor& gradient) {
      const Strided byKey = sequence.matrixFrom(links, sequence.queries.begin).transposed();
      multiplyUnpacked(byKey.from(keys.begin - sequence.keys.begin), rowsOf(byQuery, sequence.queries),
                       rowsOf(gradient, keys), true);
    };
    if (op.keyGradient) addToKeys(op.scoreGradient, attention.queries, op.keyGradient);
    if (op.valueGradient) addToKeys(attention.weights, op.outGradient, op.valueGradient);
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
