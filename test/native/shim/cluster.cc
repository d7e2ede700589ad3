#include "cluster.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>

#include "harness/text.h"

namespace dynctx::shim {
namespace {

using test::text;

// The address sanitizer sees past the end of shared memory by itself, reads included.
#ifdef DYNCTX_ASAN
constexpr size_t kGuardBytes = 0;
#else
constexpr size_t kGuardBytes = 1024;
#endif

std::string show(const uint3& index) { return text("(", index.x, ", ", index.y, ", ", index.z, ")"); }
std::string show(const Thread& thread) {
  return text("thread ", show(thread.index), " of block ", show(thread.block->index));
}

void reset(Block& block, uint3 index, unsigned threads, size_t sharedBytes) {
  block.index = index;
  block.barrier = {.members = threads, .waiters = {}, .clocks = {}};
  block.awaitedPreviousKernel = false;
  block.mailboxes.clear();
  block.history.clear();
  block.warps.assign((threads + kLanes - 1) / kLanes, {});
  void* shared = nullptr;
  if (posix_memalign(&shared, 128, sharedBytes + kGuardBytes) != 0) throw std::bad_alloc();
  block.shared.reset(static_cast<std::byte*>(std::memset(shared, kUndefined, sharedBytes + kGuardBytes)));
}

}  // namespace

void Cluster::load(const Kernel& kernel, uint3 first, bool previousKernelRuns) {
  const dim3 shape = kernel.block;
  const unsigned count = shape.x * shape.y * shape.z;
  kernel_ = &kernel;
  previousKernelRuns_ = previousKernelRuns;
  barrier_.members = size_t{count} * kernel.clusterBlocks;
  while (threads_.size() < barrier_.members) threads_.emplace_back(threadMain);
  blocks_.resize(kernel.clusterBlocks);

  const uint32_t cluster = first.x + kernel.grid.x * (first.y + kernel.grid.y * first.z);
  actors_ = 0;
  int16_t actor = 0;
  auto thread = threads_.begin();
  for (Block& block : blocks_) {
    reset(block, first, count, kernel.sharedBytes);
    ++first.x;
    for (unsigned i = 0; i < count; ++i, ++thread) {
      thread->index = {i % shape.x, i / shape.x % shape.y, i / shape.x / shape.y};
      thread->lane = static_cast<int>(i % kLanes);
      thread->block = &block;
      thread->warp = &block.warps[i / kLanes];
      ++thread->warp->barrier.members;
      if (thread->lane == 0) actor = newActor();
      thread->knowledge = {
          kernel.launch, cluster, actor, static_cast<int8_t>(thread->lane), kernel.lastFinishedLaunch, {}};
      thread->warpSyncs = thread->blockSyncs = 0;
      ready_.push_back(&*thread);
    }
  }
  if (!kernel.backwards) std::ranges::reverse(ready_);
}

std::string Cluster::run() {
  running = this;
  blockDim = kernel_->block;
  gridDim = kernel_->grid;
  if (!ready_.empty()) switchFrom(host_);
  running = nullptr;
  return fault_.empty() && barrier_.members > 0 && early_.empty() ? deadlock() : fault_;
}

void Cluster::endPreviousKernel() {
  previousKernelRuns_ = false;
  wake(early_);
}

void Cluster::awaitPreviousKernel() {
  thread_->block->awaitedPreviousKernel = true;
  if (previousKernelRuns_) wait(early_, "awaitPreviousKernel");
  thread_->knowledge.lastFinishedLaunch = kernel_->launch - 1;
}

int16_t Cluster::newActor() {
  if (actors_ == kMostActors) throw std::length_error("a cluster has more warps and mailboxes than kMostActors");
  return actors_++;
}

void Cluster::wait(Waiters& waiters, const char* where) {
  Thread& me = *thread_;
  waiters.push_back(&me);
  me.waitingIn = where;
  switchFrom(me.fiber);
  me.waitingIn = nullptr;
}

void Cluster::wake(Waiters& waiters) {
  ready_.insert(ready_.end(), waiters.rbegin(), waiters.rend());
  waiters.clear();
}

void Cluster::arrive(Barrier& barrier, const char* where) {
  barrier.waiters.size() + 1 < barrier.members ? wait(barrier.waiters, where) : wake(barrier.waiters);
}

void Cluster::converge(void (*instruction)(const Warp::Operands&), void* operand, const char* where) {
  Warp& warp = *thread_->warp;
  require(warp.barrier.waiters.empty() || warp.instruction == instruction,
          "a warp's lanes are at different instructions");
  warp.instruction = instruction;
  warp.operands[thread_->lane] = operand;
  warp.barrier.waiters.size() + 1 < warp.barrier.members ? wait(warp.barrier.waiters, where) : release(warp);
}

void Cluster::release(Warp& warp) {
  warp.instruction(warp.operands);
  warp.operands = {};
  wake(warp.barrier.waiters);
}

void Cluster::require(bool holds, const char* problem) {
  if (holds) return;
  fault_ = text(problem, ", in ", show(*thread_));
  thread_->fiber.switchTo(host_);
}

// A fiber serves one thread after another.
void Cluster::threadMain() {
  for (Cluster& cluster = current();;) {
    cluster.kernel_->body();
    cluster.retire();
    cluster.switchFrom(cluster.thread_->fiber);
  }
}

void Cluster::retire() {
  Block& block = *thread_->block;
  Warp& warp = *thread_->warp;
  thread_->copies.clear();
  for (Barrier* barrier : {&barrier_, &block.barrier}) {
    if (--barrier->members == barrier->waiters.size()) wake(barrier->waiters);
  }
  if (--warp.barrier.members == warp.barrier.waiters.size() && warp.barrier.members > 0) release(warp);
  if (block.barrier.members > 0) return;

  require(block.awaitedPreviousKernel, "the block never called awaitPreviousKernel");
  const std::byte* guard = block.shared.get() + kernel_->sharedBytes;
  require(std::count(guard, guard + kGuardBytes, std::byte{kUndefined}) == kGuardBytes,
          "the block wrote past its shared memory");
  for (const auto& [offset, mailbox] : block.mailboxes) {
    require(mailbox.parcels.empty(), "the block exits while mail may be on its way to it");
  }
}

void Cluster::switchFrom(Fiber& fiber) {
  if (ready_.empty()) return fiber.switchTo(host_);
  thread_ = ready_.back();
  ready_.pop_back();
  threadIdx = thread_->index;
  blockIdx = thread_->block->index;
  fiber.switchTo(thread_->fiber);
}

std::string Cluster::deadlock() const {
  std::map<std::string, std::vector<const Thread*>> places;
  for (const Thread& thread : threads_) {
    if (thread.waitingIn != nullptr) places[thread.waitingIn].push_back(&thread);
  }
  std::string report = "deadlock";
  for (const auto& [place, stuck] : places)
    report += text("; ", stuck.size(), " in ", place, " from ", show(*stuck[0]));
  return report;
}

}  // namespace dynctx::shim
