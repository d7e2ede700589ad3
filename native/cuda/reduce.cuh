#pragma once

// Sums in a fixed order, so that a run repeats bit for bit.

#include <algorithm>

#include "cuda/quad.cuh"

namespace dynctx::cuda {

// Combines term(i) for i from begin to below end over a warp. Every lane gets the result.
template <class Term, class Combine>
__device__ __forceinline__ float warpReduce(int begin, int end, float result, Term term, Combine combine) {
  for (int i = begin + static_cast<int>(threadIdx.x % kWarp); i < end; i += kWarp) result = combine(result, term(i));
#pragma unroll
  for (int mask = kWarp / 2; mask > 0; mask /= 2) result = combine(result, shuffleXor(result, mask));
  return result;
}

template <class Term>
__device__ __forceinline__ float warpSum(int begin, int end, Term term) {
  return warpReduce(begin, end, 0, term, [](float a, float b) { return a + b; });
}

__device__ __forceinline__ float warpDot(const Tensor& left, int leftRow, const Tensor& right, int rightRow) {
  return warpSum(0, left.columns / 4,
                 [&](int i) { return dot(quad(left, leftRow, 4 * i), quad(right, rightRow, 4 * i)); });
}

// For kernels in which a warp takes one row or one group.
inline constexpr int kWarpsPerBlock = 4;

inline Launch overWarps(int count) { return {dim3(ceilDiv(count, kWarpsPerBlock)), dim3(kWarpsPerBlock * kWarp)}; }

__device__ __forceinline__ int warpIndex() {
  return static_cast<int>(blockIdx.x * kWarpsPerBlock + threadIdx.x / kWarp);
}

// Spreads the numbers from begin to below end over a warp's lanes, in the way that warpReduce does.
template <class Visit>
__device__ __forceinline__ void forLanes(int begin, int end, Visit visit) {
  for (int i = begin + static_cast<int>(threadIdx.x % kWarp); i < end; i += kWarp) visit(i);
}

// Subtracting first `largest` and then `logSum` from a score gives its log-softmax.
struct Normalizer {
  float largest, logSum;

  __device__ __forceinline__ Normalizer(const float* scores, int begin, int end) {
    largest = warpReduce(
        begin, end, -INFINITY, [&](int i) { return scores[i]; }, [](float a, float b) { return fmaxf(a, b); });
    logSum = logf(warpSum(begin, end, [&](int i) { return expf(scores[i] - largest); }));
  }
  __device__ __forceinline__ float operator()(float score) const { return score - largest - logSum; }
};

inline constexpr size_t kBlockReduceBytes = sizeof(float) * kWarp;

// Combines every thread's value over a block along x, and gives each the result. It may be called again at once.
template <class Combine>
__device__ __forceinline__ float blockReduce(float value, float neutral, Combine combine) {
  float* parts = sharedMemory<float>();
  const float part = warpReduce(0, kWarp, neutral, [&](int) { return value; }, combine);
  syncBlock();
  if (threadIdx.x % kWarp == 0) parts[threadIdx.x / kWarp] = part;
  syncBlock();
  return warpReduce(0, static_cast<int>(blockDim.x / kWarp), neutral, [&](int i) { return parts[i]; }, combine);
}

__device__ __forceinline__ float blockSum(float value) {
  return blockReduce(value, 0, [](float a, float b) { return a + b; });
}

__device__ __forceinline__ float blockMax(float value) {
  return blockReduce(value, -INFINITY, [](float a, float b) { return fmaxf(a, b); });
}

// Sums term(i) over a range that the block's y dimension splits. The threads with y = 0 get the result.
// A block with more than one y needs a float4 of shared memory a thread, and must have one z.
template <class Term>
__device__ __forceinline__ float4 splitSum(int begin, int end, Term term) {
  float4 sum{};
  const int splits = static_cast<int>(blockDim.y);
#pragma unroll 4
  for (int i = begin + static_cast<int>(threadIdx.y); i < end; i += splits) sum += term(i);
  if (splits == 1 || end - begin <= 1) return sum;
  float4* parts = sharedMemory<float4>() + threadIdx.x;
  parts[threadIdx.y * blockDim.x] = sum;
  syncBlock();
  for (int y = 1; threadIdx.y == 0 && y < min(splits, end - begin); ++y) sum += parts[y * blockDim.x];
  syncBlock();
  return sum;
}

// A thread's share of a sum of rows for each of some groups: four columns of one group.
struct GroupQuad {
  int group, column, begin, end;
  bool writes;

  __device__ __forceinline__ GroupQuad(const Indices& offsets, int groups, int columns)
      : group(static_cast<int>(blockIdx.x * blockDim.z + threadIdx.z)),
        column(static_cast<int>(4 * (blockIdx.y * blockDim.x + threadIdx.x))) {
    writes = group < groups && column < columns && threadIdx.y == 0;
    // Threads past the edge repeat a neighbour's work, so that they reach the same barriers.
    group = min(group, groups - 1);
    column = min(column, columns - 4);
    begin = offsets.orIdentity(group);
    end = offsets.orIdentity(group + 1);
  }

  // Long groups, such as the uses of a common word, are split over a block.
  static Launch launch(const Indices& offsets, int groups, int columns) {
    int longest = 1;
    for (int i = 0; offsets && i < groups; ++i) longest = std::max(longest, offsets.host[i + 1] - offsets.host[i]);
    return launch(groups, columns, longest <= 16 ? 1 : longest <= 256 ? 8 : 32);
  }

  static Launch launch(int groups, int columns, int splits) {
    constexpr int kAcross = 16;
    const int groupsPerBlock = splits == 1 ? 8 : 1;
    return {dim3(ceilDiv(groups, groupsPerBlock), ceilDiv(columns, 4 * kAcross)), dim3(kAcross, splits, groupsPerBlock),
            sizeof(float4) * kAcross * splits};
  }
};

}  // namespace dynctx::cuda
