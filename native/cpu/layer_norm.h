#pragma once

#include "core/layer_norm.h"
#include "cpu/rows.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline constexpr int kNormalizedAtOnce = 8;

// Each stage is a chain of long waits, so a few rows take it side by side. The op is a copy that no store can alias.
inline void normalize(const LayerNormForward op, Range rows) {
  const int size = static_cast<int>(op.size);
  float means[kNormalizedAtOnce];
  const auto centred = [&](int i, int column) {
    return keepFirst(size - column, load(op.input.row(rows.begin + i) + column) - means[i]);
  };
  for (int i = 0; i < rows.size(); ++i) means[i] = sumOf(op.input.row(rows.begin + i), size) / static_cast<float>(size);
  float* inverses = op.inverseDeviations.data + rows.begin;
  for (int i = 0; i < rows.size(); ++i) {
    Floats squares{};
    for (int column = 0; column < size; column += kLanes) squares += centred(i, column) * centred(i, column);
    inverses[i] = 1.0F / std::sqrt(sumOfLanes(squares) / static_cast<float>(size) + op.epsilon);
  }
  for (int i = 0; i < rows.size(); ++i) {
    const float inverse = inverses[i];
    float* out = op.out.row(rows.begin + i);
    for (int column = 0; column < op.out.columns; column += kLanes) {
      store(out + column, keepFirst(size - column, centred(i, column) * inverse));
    }
  }
}

inline void run(const LayerNormForward& op, Workspace& workspace) {
  workspace.forEach(ceilDiv(op.out.rows, kNormalizedAtOnce), floatsIn(op.out), [&](int block) {
    normalize(op, Range{block * kNormalizedAtOnce, op.out.rows}.first(kNormalizedAtOnce));
  });
}

inline void run(const LayerNormBackward& op, Workspace& workspace) {
  workspace.forEach(op.out.rows, floatsIn(op.out), [&](int row) {
    const int size = static_cast<int>(op.size);
    const int columns = op.out.columns;
    const bool accumulate = op.accumulate;
    const float* out = op.out.row(row);
    const float* outGradient = op.outGradient.row(row);
    float* gradient = op.gradient.row(row);
    Floats products{};
    for (int column = 0; column < size; column += kLanes) {
      products += keepFirst(size - column, load(outGradient + column) * load(out + column));
    }
    const float meanGradient = sumOf(outGradient, size) / static_cast<float>(size);
    const float meanProduct = sumOfLanes(products) / static_cast<float>(size);
    const float inverse = op.inverseDeviations.data[row];
    for (int column = 0; column < columns; column += kLanes) {
      const Floats value = keepFirst(size - column, layerNormGradient(load(out + column), load(outGradient + column),
                                                                      meanGradient, meanProduct, inverse));
      store(gradient + column, accumulate ? load(gradient + column) + value : value);
    }
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
