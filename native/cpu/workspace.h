#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/portable.h"
#include "cpu/memory.h"
#include "cpu/thread_pool.h"

namespace dynctx::cpu {

struct Range {
  int begin = 0, end = 0;

  int size() const { return end - begin; }
  Range first(int most) const { return {begin, begin + std::min(most, size())}; }

  // One of `parts` nearly equal pieces, cut at multiples of `unit`.
  Range part(int index, int parts, int unit = 1) const {
    const int64_t units = ceilDiv(size(), unit);
    const auto cut = [&](int at) { return std::min(begin + static_cast<int>(units * at / parts) * unit, end); };
    return {cut(index), cut(index + 1)};
  }
};

// Memory that keeps its largest size from op to op, but not its contents.
class Scratch {
 public:
  template <class T>
  T* reserve(size_t count) {
    if (count * sizeof(T) > capacity_) {
      data_.reset(allocateAligned(count * sizeof(T)));
      capacity_ = count * sizeof(T);
    }
    return static_cast<T*>(data_.get());
  }

 private:
  std::unique_ptr<void, decltype(&releaseAligned)> data_{nullptr, releaseAligned};
  size_t capacity_ = 0;
};

// What a kernel has besides its op. No result may depend on how work is divided among the threads.
struct Workspace {
  explicit Workspace(int threads) : pool(threads) {}

  // How many tasks a pass over this many floats deserves: each worth the handover, and enough to steal.
  int tasksFor(int64_t floats) const {
    constexpr int64_t kSmallestTask = 8192;
    constexpr int64_t kTasksPerThread = 8;
    if (pool.threads() == 1) return 1;
    return static_cast<int>(std::clamp<int64_t>(floats / kSmallestTask, 1, kTasksPerThread * pool.threads()));
  }

  // Calls visit(item) for `count` independent items that touch about `floats` in all.
  template <class Visit>
  void forEach(int count, int64_t floats, const Visit& visit) {
    const int tasks = std::min(tasksFor(floats), count);
    pool.run(tasks, [&](int task, int /*thread*/) {
      const Range items = Range{0, count}.part(task, tasks);
      for (int item = items.begin; item < items.end; ++item) visit(item);
    });
  }

  ThreadPool pool;
  Scratch scratch;
  Scratch carried;  // what an LSTM keeps from step to step, apart from the scratch of its projection
};

}  // namespace dynctx::cpu
