#pragma once

// Everything that kernels ask of the hardware beyond plain C++, behind names. The host shim of the tests
// has a header of the same name that runs the same kernels without a GPU.

#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include <cstdint>

namespace dynctx::cuda {

// The compute capability that this pass of the compiler is for. The host's pass has no kernel bodies.
#ifdef __CUDA_ARCH__
inline constexpr int kCompiledCapability = __CUDA_ARCH__ / 10;
#else
inline constexpr int kCompiledCapability = 0;
#endif

// The block's shared memory, as sized at launch. Kernels declare no __shared__ variables of their own.
template <class T>
__device__ __forceinline__ T* sharedMemory() {
  extern __shared__ __align__(128) unsigned char memory[];
  return reinterpret_cast<T*>(memory);
}

__device__ __forceinline__ void syncBlock() { __syncthreads(); }
__device__ __forceinline__ void syncWarp() { __syncwarp(); }
__device__ __forceinline__ float shuffleXor(float value, int mask) { return __shfl_xor_sync(~0U, value, mask); }
__device__ __forceinline__ int countLanes(bool holds) { return __popc(__ballot_sync(~0U, holds)); }

// Accurate to 2⁻¹¹, which is finer than bf16.
__device__ __forceinline__ float approximateTanh(float value) {
  asm("tanh.approx.f32 %0, %0;" : "+f"(value));
  return value;
}

// Rounds both to the nearest bf16.
__device__ __forceinline__ uint32_t packBf16(float low, float high) {
  const __nv_bfloat162 pair = __floats2bfloat162_rn(low, high);
  return *reinterpret_cast<const uint32_t*>(&pair);
}

// sums[16 × 8] += a[16 × 16] · b[16 × 8] over a warp, in the fragment layout of PTX's mma.m16n8k16.
__device__ __forceinline__ void multiplyBf16(float4& sums, const uint4& a, const uint2& b) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#endif
}

// A kernel may start while the one before it still runs. This waits for that one's results, and lets the
// next kernel start in turn. Every thread calls it before it touches anything but indices and packed weights.
__device__ __forceinline__ void awaitPreviousKernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;\n griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

// A kernel may call the rest only where kCompiledCapability allows: copies need sm_80, and mailboxes sm_90.

__device__ __forceinline__ uint32_t sharedAddress(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

// Starts a copy of 16 bytes from global to shared memory. `commitCopies` closes a batch of them, and
// `awaitCopies` waits until at most kPending of this thread's batches are unfinished.
__device__ __forceinline__ void startCopy(float4* to, const float* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(sharedAddress(to)), "l"(from) : "memory");
}
__device__ __forceinline__ void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int kPending>
__device__ __forceinline__ void awaitCopies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kPending) : "memory");
}

// Counts the bytes that the blocks of a cluster send to this one. A phase ends when one thread has called
// `expectBytes` and that many have arrived, in either order.
struct Mailbox {
  uint64_t state;
};

// One thread opens each mailbox, and a `syncCluster` follows before anything is sent.
__device__ __forceinline__ void openMailbox(Mailbox* mailbox) {
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1;\n fence.mbarrier_init.release.cluster;" ::"r"(sharedAddress(mailbox))
      : "memory");
}

// Waits for every thread of the cluster. It orders no memory but the opening of mailboxes.
__device__ __forceinline__ void syncCluster() {
  asm volatile("barrier.cluster.arrive.relaxed.aligned;\n barrier.cluster.wait.aligned;" ::: "memory");
}

__device__ __forceinline__ void expectBytes(Mailbox* mailbox, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(sharedAddress(mailbox)), "r"(bytes)
               : "memory");
}

// Waits for the end of a mailbox's even (0) or odd (1) phase. The first phase is even.
// The mail comes from other blocks, so it is acquired at the cluster's scope; the default is the block's.
__device__ __forceinline__ void awaitMail(Mailbox* mailbox, int parity) {
  // Mail takes under a microsecond. If it never comes, an error is better than a GPU that hangs.
  constexpr int kMostTries = 1 << 24;
  uint32_t done = 0;
  for (int tries = 0; done == 0; ++tries) {
    if (tries == kMostTries) __trap();
    asm volatile(
        "{ .reg .pred p;\n mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;\n"
        " selp.u32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(sharedAddress(mailbox)), "r"(parity)
        : "memory");
  }
}

// Writes 16 bytes into block `rank` of the cluster and counts them in its mailbox. Both pointers name the
// places in this block's own shared memory.
__device__ __forceinline__ void send(int rank, uint4* to, const uint4& value, Mailbox* mailbox) {
  uint32_t remote = 0;
  uint32_t remoteMailbox = 0;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(sharedAddress(to)), "r"(rank));
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remoteMailbox) : "r"(sharedAddress(mailbox)), "r"(rank));
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, %4}, [%5];" ::"r"(remote),
      "r"(value.x), "r"(value.y), "r"(value.z), "r"(value.w), "r"(remoteMailbox)
      : "memory");
}

}  // namespace dynctx::cuda
