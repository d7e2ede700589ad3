#pragma once

#include "cpu/rows.h"
#include "cpu/softmax.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline void run(const LogSoftmax& op, Workspace& workspace) {
  workspace.forEach(op.offsets.count - 1, op.scores.rows, [&](int group) {
    const int size = groupOf(op.offsets, group).size();
    if (size == 0) return;
    const float* scores = op.scores.data + op.offsets[group];
    float* out = op.out.data + op.offsets[group];
    const float peak = highestScore(scores, size);
    Floats sums{};
    forEachExponential(scores, size, peak, [&](int /*first*/, int /*count*/, Floats terms) { sums += terms; });
    const float logTotal = std::log(sumOfLanes(sums));
    for (int i = 0; i < size; ++i) out[i] = (scores[i] - peak) - logTotal;
  });
}

inline void run(const LogSoftmaxBackward& op, Workspace& workspace) {
  workspace.forEach(op.offsets.count - 1, op.out.rows, [&](int group) {
    const int size = groupOf(op.offsets, group).size();
    const float* outGradient = op.outGradient.data + op.offsets[group];
    float* gradient = op.gradient.data + op.offsets[group];
    const float total = sumOf(outGradient, size);
    forEachExponential(op.out.data + op.offsets[group], size, 0, [=](int first, int count, Floats probabilities) {
      const Floats change = loadFirst(outGradient + first, count) - probabilities * total;
      storeFirst(gradient + first, count, loadFirst(gradient + first, count) + change);
    });
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
