#pragma once

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <map>

#include "history.h"

namespace dynctx::shim {

// What cudaMalloc has handed out, and how kernels have used it since the GPU was last idle.
class GlobalMemory {
 public:
  // Null if there is no room.
  void* allocate(size_t bytes) {
    void* data = nullptr;
    if (posix_memalign(&data, 256, bytes) != 0) return nullptr;
    ends_[data] = static_cast<std::byte*>(data) + bytes;
    return data;
  }

  void release(void* data) {
    ends_.erase(data);
    std::free(data);
  }

  // Null for any other memory.
  History* historyOf(const void* address) {
    const auto below = ends_.lower_bound(address);
    return below != ends_.end() && address < below->second ? &history_ : nullptr;
  }

  void forgetAccesses() { history_.clear(); }

 private:
  std::map<const void*, const void*, std::greater<>> ends_;
  History history_;
};

}  // namespace dynctx::shim
