#pragma once

// Views of tensors, and arithmetic on whole rows.

#include "cpu/storage.h"
#include "cpu/workspace.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline int64_t floatsIn(const Tensor& tensor) { return int64_t{tensor.rows} * tensor.columns; }

inline Tensor slice(const Tensor& tensor, Range rows, Range columns) {
  return {addressOf(tensor, rows.begin, columns.begin), rows.size(), columns.size(), tensor.stride, tensor.half};
}

inline Tensor rowsOf(const Tensor& tensor, Range rows) { return slice(tensor, rows, {0, tensor.columns}); }

inline Range groupOf(const Indices& offsets, int group) { return {offsets[group], offsets[group + 1]}; }

inline void clear(float* row, int size) {
  for (int column = 0; column < size; column += kLanes) store(row + column, Floats{});
}

inline void copy(float* to, const float* from, int size) {
  for (int column = 0; column < size; column += kLanes) store(to + column, load(from + column));
}

inline void addScaled(float* to, float scale, const float* from, int size) {
  for (int column = 0; column < size; column += kLanes) addTo(to + column, scale * load(from + column));
}

// Takes a list of any length and alignment.
inline float sumOf(const float* list, int size) {
  Floats sum{};
  for (int at = 0; at < size; at += kLanes) sum += loadFirst(list + at, size - at);
  return sumOfLanes(sum);
}

inline float dot(const float* left, const float* right, int size) {
  Floats sum{};
  for (int column = 0; column < size; column += kLanes) sum += load(left + column) * load(right + column);
  return sumOfLanes(sum);
}

// A block of floats is one cache line.
DYNCTX_INLINE void prefetch(const float* row, std::ptrdiff_t size) {
  for (std::ptrdiff_t column = 0; column < size; column += kBlock) __builtin_prefetch(row + column);
}

DYNCTX_INLINE void prefetchRow(const Tensor& tensor, int row) {
  prefetch(tensor.row(row), Storage(tensor).floats(tensor.columns));
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
