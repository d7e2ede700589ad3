#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fiber.h"
#include "global_memory.h"
#include "history.h"

namespace dynctx::shim {

inline constexpr int kLanes = 32;
// Bytes that make a NaN as float32 and as bf16.
inline constexpr int kUndefined = 0xff;

struct Thread;
using Waiters = std::vector<Thread*>;

// What the threads bring to a barrier or a mailbox, in its even and odd phases. None can be two phases ahead.
using PhaseClocks = std::array<Clock, 2>;

// Opens when every member that has not exited is waiting.
struct Barrier {
  size_t members = 0;
  Waiters waiters;
  PhaseClocks clocks;
};

struct Warp {
  using Operands = std::array<void*, kLanes>;  // null for a lane that has exited

  Barrier barrier;
  // The instruction that the lanes are gathering for, which the last to arrive performs for all.
  void (*instruction)(const Operands&) = nullptr;
  Operands operands{};
};

// Sixteen bytes on their way to shared memory.
struct Parcel {
  void* to;
  uint4 value;
};

struct MailboxState {
  int phase = 0;
  bool expecting = false;
  int missingBytes = 0;
  std::vector<Parcel> parcels;
  size_t complete = 0;  // parcels of phases that have ended
  Waiters waiters;
  int16_t actor = 0;
  PhaseClocks clocks;
};

struct Block {
  uint3 index{};
  Barrier barrier;
  bool awaitedPreviousKernel = false;
  std::vector<Warp> warps;
  std::unique_ptr<std::byte, void (*)(void*)> shared{nullptr, std::free};
  std::map<size_t, MailboxState> mailboxes;  // by offset in shared memory
  History history;
};

struct Copy {
  Parcel parcel;
  const void* from;
  size_t batch;
  const void* code;
};

struct Thread {
  Fiber fiber;
  uint3 index{};
  int lane = 0;
  Warp* warp = nullptr;
  Block* block = nullptr;
  const char* waitingIn = nullptr;
  std::vector<Copy> copies;
  size_t committedBatches = 0;
  Knowledge knowledge;
  size_t warpSyncs = 0, blockSyncs = 0;

  explicit Thread(void (*entry)()) : fiber(entry) {}
};

struct Kernel {
  std::function<void()> body;
  dim3 grid, block;
  size_t sharedBytes = 0;
  unsigned clusterBlocks = 1;
  bool backwards = false;  // the order in which threads and clusters start
  uint32_t launch = 0, lastFinishedLaunch = 0;
  GlobalMemory* memory = nullptr;
};

// The threads of one cluster, or of one lone block, at a time. Whoever was woken last runs first, so a warp
// gets as far ahead of the others as its barriers allow.
class Cluster {
 public:
  // Prepares the cluster that starts at block `first`.
  void load(const Kernel& kernel, uint3 first, bool previousKernelRuns);
  // Runs until every thread has exited or waits for the previous kernel. Returns a fault, or nothing.
  std::string run();
  void endPreviousKernel();

  static bool isRunning() { return running != nullptr; }

  // The rest is for the running thread.
  static Cluster& current() { return *running; }
  Thread& thread() { return *thread_; }
  const Kernel& kernel() const { return *kernel_; }
  std::vector<Block>& blocks() { return blocks_; }
  Barrier& barrier() { return barrier_; }

  void wait(Waiters& waiters, const char* where);
  void wake(Waiters& waiters);
  void arrive(Barrier& barrier, const char* where);
  void converge(void (*instruction)(const Warp::Operands&), void* operand, const char* where);
  void awaitPreviousKernel();
  int16_t newActor();
  // Abandons the launch unless `holds`.
  void require(bool holds, const char* problem);

 private:
  static void threadMain();
  void retire();
  void release(Warp& warp);
  void switchFrom(Fiber& fiber);
  std::string deadlock() const;

  static inline thread_local Cluster* running = nullptr;

  const Kernel* kernel_ = nullptr;
  Fiber host_;
  std::deque<Thread> threads_;  // only grows, since stacks are dear
  std::vector<Block> blocks_;
  Barrier barrier_;
  Thread* thread_ = nullptr;
  Waiters ready_, early_;
  bool previousKernelRuns_ = false;
  int16_t actors_ = 0;
  std::string fault_;
};

}  // namespace dynctx::shim
