#pragma once

// The team that takes a few sequences through a persistent LSTM. It has one part of four warps for every 32 units,
// and its parts trade results once a step. A team object lies in each block's shared memory.

#include "cuda/lstm.cuh"

namespace dynctx::cuda::persistent {

inline constexpr int kWarpsInPart = 4;

// A block for each part. Blocks write into each other's shared memory and wait on a mailbox, never on a cluster
// barrier, which would also wait for their stores to global memory.
//
// Step s sends into buffer s % 2. Nobody can send step s + 2 before everybody has sent step s + 1, which
// they do after reading step s. So two buffers are enough, with no other synchronisation.
template <int kCount>
class Cluster {
 public:
  static constexpr int kParts = kCount;
  static constexpr int kBlocks = kCount;
  static constexpr int kWarpsInBlock = kWarpsInPart;
  static constexpr int kCapability = kClusterCapability;

  // Multiprocessors come in groups of about 16 that a cluster cannot span.
  static int teamsAtOnce(int multiprocessors) { return multiprocessors / 16 * (16 / kBlocks); }

  __device__ __forceinline__ void open() {
    if (threadIdx.x == 0) openMailbox(&boxes_[0]), openMailbox(&boxes_[1]);
    syncCluster();
  }
  __device__ __forceinline__ void expect(int step, int senders, int valuesEach) {
    if (threadIdx.x == 0 && senders > 0) expectBytes(of(step), senders * valuesEach * static_cast<int>(sizeof(uint4)));
  }
  __device__ __forceinline__ void send(int step, int block, uint4* to, const uint4& value) {
    cuda::send(block, to, value, of(step));
  }
  __device__ __forceinline__ void await(int step) { awaitMail(of(step), step >> 1 & 1); }

 private:
  __device__ __forceinline__ Mailbox* of(int step) { return &boxes_[step & 1]; }

  Mailbox boxes_[2];
};

// All parts in one block, where sending is a store and waiting is a barrier. At d = 128, the weights take half of a
// multiprocessor's registers.
template <int kCount>
class Block {
 public:
  static constexpr int kParts = kCount;
  static constexpr int kBlocks = 1;
  static constexpr int kWarpsInBlock = kParts * kWarpsInPart;
  static constexpr int kCapability = kBf16Capability;

  static int teamsAtOnce(int multiprocessors) { return multiprocessors; }

  __device__ __forceinline__ void open() {}
  __device__ __forceinline__ void expect(int /*step*/, int /*senders*/, int /*valuesEach*/) {}
  __device__ __forceinline__ void send(int /*step*/, int /*block*/, uint4* to, const uint4& value) { *to = value; }
  __device__ __forceinline__ void await(int /*step*/) { syncBlock(); }
};

}  // namespace dynctx::cuda::persistent
