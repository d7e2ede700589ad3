// Tests the race detector. Each kernel must be clean as written, and racy without its one guard.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "cuda/intrinsics.cuh"
#include "gpu.h"
#include "harness/runner.h"
#include "harness/text.h"

namespace dynctx::cuda {
namespace {

constexpr unsigned kThreads = 2 * shim::kLanes;

struct Shared {
  uint4 mail;
  Mailbox boxes[2];
  volatile float values[kThreads];
};

using Global = volatile float*;

Shared& shared() { return *sharedMemory<Shared>(); }
void read(const volatile float& value) { static_cast<void>(float{value}); }

void readAnotherWarp(Global /*global*/, bool guarded) {
  shared().values[threadIdx.x] = 1;
  guarded ? syncBlock() : syncWarp();
  read(shared().values[threadIdx.x ^ shim::kLanes]);
}

void readAnotherLane(Global /*global*/, bool guarded) {
  shared().values[threadIdx.x] = 1;
  guarded ? syncWarp() : static_cast<void>(shuffleXor(0, 1));
  read(shared().values[threadIdx.x ^ 1]);
}

// In one of the two orders, the lane that writes is the last that read.
void overwriteWhatAllRead(Global /*global*/, bool guarded) {
  if (threadIdx.x >= shim::kLanes) return;
  read(shared().values[0]);
  if (guarded) syncWarp();
  if (threadIdx.x == shim::kLanes - 1) shared().values[0] = 1;
}

void writeFromEveryBlock(Global global, bool guarded) {
  global[(guarded ? blockIdx.x * kThreads : 0) + threadIdx.x] = 1;
}

void overwriteSourceOfCopy(Global global, bool guarded) {
  if (threadIdx.x == 0) {
    startCopy(reinterpret_cast<float4*>(&shared().mail), const_cast<float*>(global) + 4 * blockIdx.x);
    commitCopies();
    if (guarded) awaitCopies<0>();
  }
  syncBlock();
  if (threadIdx.x == 1) global[4 * blockIdx.x] = 0;
  if (threadIdx.x == 0) awaitCopies<0>();
}

void readDestinationOfCopy(Global global, bool guarded) {
  if (threadIdx.x == 0) {
    startCopy(reinterpret_cast<float4*>(&shared().mail), const_cast<float*>(global));
    commitCopies();
    if (guarded) awaitCopies<0>();
  }
  syncBlock();
  read(reinterpret_cast<float&>(shared().mail));
  syncBlock();
  if (threadIdx.x == 0) awaitCopies<0>();
}

// One thread of each block sends to the other block, and all read what came.
void tradeMail(bool everyoneAwaits, bool acknowledged) {
  const bool leads = threadIdx.x == 0;
  const auto post = [&](uint4* to, Mailbox* box) {
    if (leads) expectBytes(box, sizeof(uint4)), send(static_cast<int>(1 - blockIdx.x), to, {}, box);
  };
  auto& [mail, boxes, values] = shared();
  if (leads) openMailbox(&boxes[0]), openMailbox(&boxes[1]);
  syncCluster();
  post(&mail, &boxes[0]);
  if (leads || everyoneAwaits) awaitMail(&boxes[0], 0);
  syncCluster();
  read(reinterpret_cast<float&>(mail));
  acknowledged ? syncBlock() : syncCluster();
  post(reinterpret_cast<uint4*>(const_cast<float*>(values)), &boxes[1]);
  awaitMail(&boxes[1], 0);
  post(&mail, &boxes[0]);
  awaitMail(&boxes[0], 1);
}

void readMailUnawaited(Global /*global*/, bool guarded) { tradeMail(guarded, true); }
void mailOverWhatIsRead(Global /*global*/, bool guarded) { tradeMail(true, guarded); }

void touchBeforePreviousKernelEnds(Global global, bool guarded) {
  if (guarded) awaitPreviousKernel();
  writeFromEveryBlock(global, true);
}

struct Example {
  const char* name;
  void (*kernel)(Global, bool guarded);
  unsigned clusterBlocks = 1;
  int launches = 1;
};

std::string faultOf(const Example& example, bool guarded, bool backwards) {
  shim::Gpu gpu;
  auto* global = static_cast<float*>(gpu.memory().allocate(2 * kThreads * sizeof(float)));
  std::fill_n(global, 2 * kThreads, 0.0F);
  const auto body = [&] {
    example.kernel(global, guarded);
    awaitPreviousKernel();
  };
  for (int launch = 0; launch < example.launches; ++launch)
    gpu.launch({body, dim3(2), dim3(kThreads), sizeof(Shared), example.clusterBlocks, backwards}, true);
  gpu.finish();
  gpu.memory().release(global);
  return gpu.fault();
}

void check(const Example& example) {
  for (const bool backwards : {false, true}) {
    if (const std::string fault = faultOf(example, true, backwards); !fault.empty())
      throw test::Failure(test::text("  with its guard: ", fault, "\n"));
    if (const std::string fault = faultOf(example, false, backwards); fault.find("races") == std::string::npos)
      throw test::Failure(test::text("  no race was found without its guard. ", fault, "\n"));
  }
}

constexpr Example kExamples[] = {
    {"reading another warp's value", readAnotherWarp},
    {"reading another lane's value", readAnotherLane},
    {"overwriting what all lanes read", overwriteWhatAllRead},
    {"writing from every block", writeFromEveryBlock},
    {"overwriting the source of a copy", overwriteSourceOfCopy},
    {"reading the destination of a copy", readDestinationOfCopy},
    {"reading mail that another thread awaited", readMailUnawaited, 2},
    {"mailing over what is being read", mailOverWhatIsRead, 2},
    {"writing before the previous kernel ends", touchBeforePreviousKernelEnds, 1, 2},
};

}  // namespace
}  // namespace dynctx::cuda

int main() {
  std::vector<dynctx::test::Test> tests;
  for (const auto& example : dynctx::cuda::kExamples)
    tests.push_back({example.name, "", [&] { dynctx::cuda::check(example); }});
  return dynctx::test::runTests(tests, {.timeoutSeconds = 20}) ? EXIT_SUCCESS : EXIT_FAILURE;
}
