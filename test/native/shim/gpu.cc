#include "gpu.h"

#include <utility>

namespace dynctx::shim {
namespace {

size_t clustersOf(const Kernel& kernel) {
  return size_t{kernel.grid.x} / kernel.clusterBlocks * kernel.grid.y * kernel.grid.z;
}

}  // namespace

void Gpu::launch(Kernel kernel, bool overlaps) {
  if (!overlaps) finish();
  Slot& previous = slots_[launches_ % 2];
  Slot& next = slots_[++launches_ % 2];
  next.kernel = std::move(kernel);
  next.kernel.launch = launches_;
  next.kernel.lastFinishedLaunch = launches_ - (previous.pending ? 2 : 1);
  next.kernel.memory = &memory_;
  next.pending = true;
  start(next, 0, true);
  finish(previous);
}

void Gpu::finish() {
  finish(slots_[launches_ % 2]);
  memory_.forgetAccesses();
}

void Gpu::start(Slot& slot, size_t cluster, bool previousKernelRuns) {
  if (!fault_.empty()) return;
  const Kernel& kernel = slot.kernel;
  const size_t block = (kernel.backwards ? clustersOf(kernel) - 1 - cluster : cluster) * kernel.clusterBlocks;
  const auto row = static_cast<unsigned>(block / kernel.grid.x);
  slot.cluster.load(kernel, {static_cast<unsigned>(block % kernel.grid.x), row % kernel.grid.y, row / kernel.grid.y},
                    previousKernelRuns);
  fault_ = slot.cluster.run();
}

void Gpu::finish(Slot& slot) {
  if (!std::exchange(slot.pending, false) || !fault_.empty()) return;
  slot.cluster.endPreviousKernel();
  fault_ = slot.cluster.run();
  for (size_t cluster = 1; cluster < clustersOf(slot.kernel); ++cluster) start(slot, cluster, false);
}

}  // namespace dynctx::shim
