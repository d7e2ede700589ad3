#pragma once

#include <cuda_runtime.h>

#include <array>
#include <cstddef>
#include <unordered_map>

#include "core/backend.h"
#include "core/error.h"

namespace dynctx::cuda {

inline void ensure(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report it again
  throw Error::device("CUDA failed while ", doing, ": ", cudaGetErrorString(status));
}

inline constexpr int kBf16Capability = 80;
inline constexpr int kClusterCapability = 90;

struct Launch {
  dim3 grid;
  dim3 block;
  size_t sharedBytes = 0;
  int cluster = 0;  // blocks along x; 0 for a kernel without clusters
};

inline cudaLaunchAttribute clusterOf(int blocks) {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
  return cluster;
}

// Where and how kernels run.
struct Stream {
  static constexpr int kLocks = 1 << 16;

  cudaStream_t handle = nullptr;
  Precision precision = Precision::fp32;
  int multiprocessors = 0;
  int capability = 0;       // whose features the kernels may use; forcing a family lowers it
  int* locks = nullptr;     // kLocks integers, with which CUTLASS orders the parts of a split sum
  bool mayOverlap = false;  // the next kernel may read indices and packed weights while the last one runs
  std::unordered_map<const void*, bool> admitted;

  // Lets a kernel use more shared memory, and larger clusters, than every GPU has, and says whether this one has
  // room for them. Only the driver knows: it differs between cards of one generation, and between MIG slices.
  template <class... Parameters>
  bool admits(void (*kernel)(Parameters...), const Launch& shape) {
    const auto [known, isNew] = admitted.try_emplace(reinterpret_cast<const void*>(kernel), false);
    if (!isNew) return known->second;
    const int sharedBytes = static_cast<int>(shape.sharedBytes);
    known->second =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes) == cudaSuccess &&
        (shape.cluster == 0 || admitsCluster(kernel, shape));
    cudaGetLastError();  // a refusal is an answer
    return known->second;
  }

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), const Launch& shape, const Arguments&... arguments) {
    if (shape.grid.x == 0 || shape.grid.y == 0) return;
    std::array<cudaLaunchAttribute, 2> attributes{};
    cudaLaunchConfig_t config{shape.grid, shape.block, shape.sharedBytes, handle, attributes.data(), 0};
    if (capability >= kClusterCapability && mayOverlap) {
      cudaLaunchAttribute& overlap = attributes[config.numAttrs++];
      overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      overlap.val.programmaticStreamSerializationAllowed = 1;
    }
    if (shape.cluster > 0) attributes[config.numAttrs++] = clusterOf(shape.cluster);
    ensure(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
    mayOverlap = true;
  }

 private:
  template <class... Parameters>
  bool admitsCluster(void (*kernel)(Parameters...), const Launch& shape) const {
    cudaLaunchAttribute cluster = clusterOf(shape.cluster);
    const cudaLaunchConfig_t config{dim3(shape.cluster), shape.block, shape.sharedBytes, handle, &cluster, 1};
    int clusters = 0;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1) == cudaSuccess &&
           cudaOccupancyMaxActiveClusters(&clusters, kernel, &config) == cudaSuccess && clusters > 0;
  }
};

}  // namespace dynctx::cuda
