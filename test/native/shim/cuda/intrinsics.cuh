#pragma once

// Stands in for native/cuda/intrinsics.cuh, which says what each of these does. Wherever the hardware has a
// choice of timing, these take the one most likely to show a mistake.

#include <cuda_runtime.h>

#include <bit>
#include <cstdint>

namespace dynctx::shim {

void* sharedMemory();
void awaitCopies(size_t pending);

inline float roundToBf16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t rounded = std::isnan(value) ? 0x7fff0000 : bits + 0x7fff + (bits >> 16 & 1);
  return std::bit_cast<float>(rounded & 0xffff0000);
}

}  // namespace dynctx::shim

namespace dynctx::cuda {

inline constexpr int kCompiledCapability = 90;

template <class T>
T* sharedMemory() {
  return static_cast<T*>(shim::sharedMemory());
}

void syncBlock();
void syncWarp();
float shuffleXor(float value, int mask);
int countLanes(bool holds);

// As coarse as the instruction may be.
inline float approximateTanh(float value) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(std::tanh(value)) & ~0xfffU);
}

inline uint32_t packBf16(float low, float high) {
  return std::bit_cast<uint32_t>(shim::roundToBf16(low)) >> 16 | std::bit_cast<uint32_t>(shim::roundToBf16(high));
}

void multiplyBf16(float4& sums, const uint4& a, const uint2& b);
void awaitPreviousKernel();

void startCopy(float4* to, const float* from);
void commitCopies();
template <int kPending>
void awaitCopies() {
  shim::awaitCopies(kPending);
}

struct Mailbox {
  uint64_t state;
};

void openMailbox(Mailbox* mailbox);
void syncCluster();
void expectBytes(Mailbox* mailbox, int bytes);
void awaitMail(Mailbox* mailbox, int parity);
void send(int rank, uint4* to, const uint4& value, Mailbox* mailbox);

}  // namespace dynctx::cuda
