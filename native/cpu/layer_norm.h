#pragma once

#include "core/layer_norm.h"
#include "cpu/rows.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline void run(const LayerNormForward& op, Workspace& workspace) {
  workspace.forEach(op.out.rows, floatsIn(op.out), [&](int row) {
    const int size = static_cast<int>(op.size);
    const int columns = op.out.columns;
    const float* input = op.input.row(row);
    float* out = op.out.row(row);
    const float mean = sumOf(input, size) / static_cast<float>(size);
    const auto centred = [=](int column) { return keepFirst(size - column, load(input + column) - mean); };
    Floats squares{};
    for (int column = 0; column < size; column += kLanes) squares += centred(column) * centred(column);
    const float inverse = 1.0F / std::sqrt(sumOfLanes(squares) / static_cast<float>(size) + op.epsilon);
    for (int column = 0; column < columns; column += kLanes) {
      store(out + column, keepFirst(size - column, centred(column) * inverse));
    }
    op.inverseDeviations.data[row] = inverse;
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
