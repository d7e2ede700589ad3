#pragma once

// Ops that work element by element, on tensors of any shape.

#include "core/dropout_mask.h"
#include "core/functions.h"
#include "cpu/rows.h"
#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

template <class Compute, class... Inputs>
void computeRun(Compute compute, int size, float* out, const Inputs*... inputs) {
  int at = 0;
  for (; at + kLanes <= size; at += kLanes) store(out + at, compute(load(inputs + at)...));
  if (at < size) storeFirst(out + at, size - at, compute(loadFirst(inputs + at, size - at)...));
}

// out = compute(inputs...), a vector at a time. Contiguous tensors count as one long row, however narrow they are.
template <class Compute, class... Tensors>
void computeElements(Workspace& workspace, const Compute& compute, const Tensor& out, const Tensors&... inputs) {
  constexpr int64_t kRun = 4096;
  const int64_t floats = floatsIn(out);
  if (!(out.contiguous() && ... && inputs.contiguous())) {
    workspace.forEach(out.rows, floats,
                      [&](int row) { computeRun(compute, out.columns, out.row(row), inputs.row(row)...); });
    return;
  }
  workspace.forEach(static_cast<int>(ceilDiv(floats, kRun)), floats, [&](int run) {
    const int64_t first = run * kRun;
    computeRun(compute, static_cast<int>(std::min(kRun, floats - first)), out.data + first, (inputs.data + first)...);
  });
}

inline void run(const Map& op, Workspace& workspace) {
  computeElements(
      workspace, [function = op.function](Floats x) { return evaluate<Math>(function, x); }, op.out, op.input);
}

inline void run(const MapBackward& op, Workspace& workspace) {
  const auto gradient = [function = op.function](Floats at, Floats outGradient) {
    return inputGradient(function, at, outGradient);
  };
  const auto sum = [gradient](Floats at, Floats outGradient, Floats before) {
    return before + gradient(at, outGradient);
  };
  op.accumulate ? computeElements(workspace, sum, op.gradient, op.at, op.outGradient, op.gradient)
                : computeElements(workspace, gradient, op.gradient, op.at, op.outGradient);
}

inline void run(const MultiplyAdd& op, Workspace& workspace) {
  const float scale = op.scale;
  const Tensor right = op.right.repeated();
  const Tensor addend = op.addend.repeated();
  if (right && addend) {
    computeElements(
        workspace, [scale](Floats a, Floats b, Floats c) { return scale * a * b + c; }, op.out, op.left, right, addend);
  } else if (right) {
    computeElements(workspace, [scale](Floats a, Floats b) { return scale * a * b; }, op.out, op.left, right);
  } else if (addend) {
    computeElements(workspace, [scale](Floats a, Floats c) { return scale * a + c; }, op.out, op.left, addend);
  } else {
    computeElements(workspace, [scale](Floats a) { return scale * a; }, op.out, op.left);
  }
}

// Takes a copy of the op, which the stores cannot alias.
inline void dropWithOneMask(const Dropout op, Range rows) {
  const float scale = 1.0F / (1.0F - op.rate);
  const uint32_t key = dropoutRowKey(op.seed, op.maskRows.orIdentity(rows.begin));
  for (int column = 0; column < op.out.columns; column += kLanes) {
    const int count = op.out.columns - column;
    const auto kept = isKept(key, laneNumbers() + static_cast<uint32_t>(column), op.rate);
    for (int row = rows.begin; row < rows.end; ++row) {
      float* out = op.out.row(row) + column;
      const Floats value = kept ? loadFirst(op.values.row(row) + column, count) * scale : Floats{};
      storeFirst(out, count, op.accumulate ? loadFirst(out, count) + value : value);
    }
  }
}

// A few neighbouring rows with the same mask share its hashing.
inline void run(const Dropout& op, Workspace& workspace) {
  constexpr int kRowsAtOnce = 4;
  workspace.forEach(ceilDiv(op.out.rows, kRowsAtOnce), floatsIn(op.out), [&](int block) {
    for (Range rows = Range{block * kRowsAtOnce, op.out.rows}.first(kRowsAtOnce); rows.size() > 0;) {
      int end = rows.begin + 1;
      while (end < rows.end && op.maskRows && op.maskRows[end] == op.maskRows[rows.begin]) ++end;
      dropWithOneMask(op, {rows.begin, end});
      rows.begin = end;
    }
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
