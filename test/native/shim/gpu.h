#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "cluster.h"

namespace dynctx::shim {

// Runs kernels in order, each as late as it may. When a kernel is allowed to overlap the one before, its first
// cluster runs up to `awaitPreviousKernel` ahead of that one, so whatever it reads too early is stale.
class Gpu {
 public:
  void launch(Kernel kernel, bool overlaps);
  void finish();
  GlobalMemory& memory() { return memory_; }
  // Once there is one, nothing more runs, as on hardware.
  const std::string& fault() const { return fault_; }

 private:
  struct Slot {
    Kernel kernel;
    Cluster cluster;
    bool pending = false;
  };

  void start(Slot& slot, size_t cluster, bool previousKernelRuns);
  void finish(Slot& slot);

  std::array<Slot, 2> slots_;
  uint32_t launches_ = 0;
  GlobalMemory memory_;
  std::string fault_;
};

}  // namespace dynctx::shim
