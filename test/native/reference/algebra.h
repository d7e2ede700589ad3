#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <span>
#include <thread>
#include <vector>

#include "reference/reference.h"

namespace dynctx::test {

// Several running sums, or one chain of additions would set the pace of every check.
inline double dot(std::span<const double> left, std::span<const double> right) {
  std::array<double, 8> sums{};
  size_t i = 0;
  for (; i + sums.size() <= left.size(); i += sums.size()) {
    for (size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += left[i + lane] * right[i + lane];
  }
  for (; i < left.size(); ++i) sums[0] += left[i] * right[i];
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

inline void addScaled(Row to, double scale, std::span<const double> from) {
  for (size_t i = 0; i < to.size(); ++i) to[i] += scale * from[i];
}

// A NaN counts as the largest of all, and as equal to another.
inline bool isAbove(double value, double other) { return std::isnan(value) ? !std::isnan(other) : value > other; }

inline double logSumExp(std::span<const double> values) {
  const double largest = std::ranges::max(values);
  double sum = 0;
  for (const double value : values) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

// Calls `task` for 0 … count - 1, on all cores if `work` multiplications are worth it.
template <class Task>
void forEach(int count, double work, const Task& task) {
  std::atomic<int> next = 0;
  const auto drain = [&] {
    for (int i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::thread> threads;
  for (unsigned i = 1; work > 1e7 && i < std::thread::hardware_concurrency(); ++i) threads.emplace_back(drain);
  drain();
  for (std::thread& thread : threads) thread.join();
}

}  // namespace dynctx::test
