#pragma once

// Kernels move matrices four floats at a time.

#include <cmath>

#include "core/tensor.h"
#include "cuda/intrinsics.cuh"
#include "cuda/stream.cuh"

namespace dynctx::cuda {

inline constexpr int kWarp = 32;

struct ExactMath {
  DYNCTX_INLINE static float tanh(float x) { return tanhf(x); }
  DYNCTX_INLINE static float sigmoid(float x) { return 1.0F / (1.0F + expf(-x)); }
  DYNCTX_INLINE static float exp(float x) { return expf(x); }
  DYNCTX_INLINE static float wideExp(float x) { return expf(x); }
  DYNCTX_INLINE static float log(float x) { return logf(x); }
  DYNCTX_INLINE static float sqrt(float x) { return sqrtf(x); }
  DYNCTX_INLINE static float max(float a, float b) { return fmaxf(a, b); }
};

// Four floats of a row, from `column` on.
__device__ __forceinline__ float4& quad(const Tensor& tensor, int row, int column) {
  return *reinterpret_cast<float4*>(tensor.row(row) + column);
}

// One float of a row, or any multiple of four.
template <int kWidth>
struct alignas(kWidth == 1 ? sizeof(float) : sizeof(float4)) Columns {
  float at[kWidth];

  __device__ __forceinline__ static Columns& of(const Tensor& tensor, int row, int column) {
    return *reinterpret_cast<Columns*>(tensor.row(row) + column);
  }
};

template <class Compute, class... Quads>
__device__ __forceinline__ float4 each(Compute compute, Quads&&... quads) {
  return {compute(quads.x...), compute(quads.y...), compute(quads.z...), compute(quads.w...)};
}

__device__ __forceinline__ float4 operator+(const float4& a, const float4& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}
__device__ __forceinline__ float4 operator*(float a, const float4& b) { return {a * b.x, a * b.y, a * b.z, a * b.w}; }
__device__ __forceinline__ void operator+=(float4& a, const float4& b) { a = a + b; }
__device__ __forceinline__ float dot(const float4& a, const float4& b, float sum = 0) {
  return fmaf(a.w, b.w, fmaf(a.z, b.z, fmaf(a.y, b.y, fmaf(a.x, b.x, sum))));
}

// Calls visit(row, column) for every kWidth-th column of a matrix, spread over the grid.
template <int kWidth = 4, class Visit>
__device__ __forceinline__ void forEachQuad(const Tensor& shape, Visit visit) {
  const size_t across = shape.columns / kWidth;
  const size_t stride = static_cast<size_t>(gridDim.x) * blockDim.x;
  for (size_t at = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x; at < across * shape.rows; at += stride) {
    visit(static_cast<int>(at / across), static_cast<int>(at % across) * kWidth);
  }
}

template <int kWidth = 4>
Launch overQuads(const Stream& stream, const Tensor& shape) {
  constexpr size_t kThreads = 256;
  const size_t blocks = ceilDiv(static_cast<size_t>(shape.rows) * shape.columns / kWidth, kThreads);
  return {dim3(std::min<size_t>(blocks, size_t{8} * stream.multiprocessors)), dim3(kThreads)};
}

}  // namespace dynctx::cuda
