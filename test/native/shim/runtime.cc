// CUDA's runtime, for a small card, sm_90 by default, whose streams are all one.

#include <cuda_runtime.h>

#include <cstring>
#include <map>
#include <span>
#include <utility>

#include "card.h"
#include "gpu.h"
#include "harness/random.h"

namespace dynctx::shim {
namespace {

constexpr size_t kMemoryBytes = size_t{2} << 30;

// What a kernel may ask for until it is allowed more.
struct Allowance {
  size_t sharedBytes = 48 << 10;
  unsigned clusterBlocks = 8;
};

// Each thread of the host has a card to itself, as each open device has a thread.
thread_local Card card;
thread_local Launches launches;
thread_local Gpu gpu;
thread_local std::map<const void*, Allowance> allowances;
thread_local cudaError_t lastError = cudaSuccess;
thread_local const char* refusal = "";

cudaError_t status() { return gpu.fault().empty() ? cudaSuccess : cudaErrorLaunchFailure; }

cudaError_t finish() {
  gpu.finish();
  return status();
}

cudaError_t refuse(const char* reason, cudaError_t error = cudaErrorInvalidValue) {
  refusal = reason;
  return lastError = error;
}

const char* excess(const Kernel& kernel, const Allowance& allowance) {
  const size_t threads = size_t{kernel.block.x} * kernel.block.y * kernel.block.z;
  const auto [x, y, z] = kernel.grid;
  if (threads == 0 || threads > 1024 || kernel.block.z > 64) return "the block's shape is out of range";
  if (x == 0 || y == 0 || z == 0 || x > INT32_MAX || y > 65535 || z > 65535) return "the grid's shape is out of range";
  if (kernel.sharedBytes > allowance.sharedBytes) return "the kernel is not allowed that much shared memory";
  if (kernel.clusterBlocks > allowance.clusterBlocks) return "the kernel is not allowed so large a cluster";
  if (kernel.clusterBlocks == 0 || x % kernel.clusterBlocks != 0) return "clusters do not divide the grid";
  return nullptr;
}

}  // namespace

void insertCard(const Card& other) {
  card = other;
  allowances.clear();
}

Launches takeLaunches() { return std::exchange(launches, {}); }

int compiledCapability() { return card.compiledCapability; }

cudaError_t setAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
    if (card.capability < 90) return refuse("this card has no clusters");
    allowances[kernel].clusterBlocks = value != 0 ? 16 : Allowance().clusterBlocks;
  } else {
    if (static_cast<size_t>(value) > card.sharedBytes) return refuse("no block has that much shared memory");
    allowances[kernel].sharedBytes = value;
  }
  return status();
}

cudaError_t countClusters(int* clusters, const void* kernel, const cudaLaunchConfig_t& config) {
  const unsigned blocks = config.attrs[0].val.clusterDim.x;
  const Kernel asked{{}, config.gridDim, config.blockDim, config.dynamicSmemBytes, blocks, false};
  if (const char* reason = excess(asked, allowances[kernel])) return refuse(reason);
  *clusters = card.multiprocessors / static_cast<int>(blocks);
  return status();
}

cudaError_t launch(const cudaLaunchConfig_t& config, const void* kernel, std::function<void()> body) {
  // The order varies, so that two runs of a kernel with a race tend to differ.
  thread_local test::Random random;
  Kernel launched{std::move(body), config.gridDim, config.blockDim, config.dynamicSmemBytes, 1, random.below(2) == 1};
  bool overlaps = false;
  for (const auto& [id, value] : std::span(config.attrs, config.numAttrs)) {
    if (card.capability < 90) return refuse("this card has neither clusters nor kernels that overlap");
    if (id == cudaLaunchAttributeClusterDimension) {
      if (value.clusterDim.y != 1 || value.clusterDim.z != 1) return refuse("the shim has clusters only along x");
      launched.clusterBlocks = value.clusterDim.x;
    } else {
      overlaps = value.programmaticStreamSerializationAllowed != 0;
    }
  }
  if (const char* reason = excess(launched, allowances[kernel])) return refuse(reason);
  ++launches.all;
  launches.clustered += launched.clusterBlocks > 1;
  gpu.launch(std::move(launched), overlaps);
  return status();
}

}  // namespace dynctx::shim

using namespace dynctx::shim;  // NOLINT(google-build-using-namespace): CUDA's names are global

cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }
const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorLaunchFailure ? gpu.fault().c_str() : refusal;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  *properties = {"host shim", card.capability / 10, card.capability % 10, card.multiprocessors, kMemoryBytes};
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, size_t bytes) {
  *data = bytes > kMemoryBytes ? nullptr : gpu.memory().allocate(bytes);
  if (*data == nullptr) return refuse("out of memory", cudaErrorMemoryAllocation);
  std::memset(*data, kUndefined, bytes);
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  finish();
  gpu.memory().release(data);
  return status();
}

cudaError_t cudaMallocHost(void** data, size_t bytes) { return cudaMalloc(data, bytes); }
cudaError_t cudaFreeHost(void* data) { return cudaFree(data); }

cudaError_t cudaMemsetAsync(void* data, int value, size_t bytes, cudaStream_t /*stream*/) {
  finish();
  std::memset(data, value, bytes);
  return status();
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t /*stream*/) {
  finish();
  std::memcpy(to, from, bytes);
  return status();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* /*stream*/, unsigned /*flags*/) { return status(); }
cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) { return finish(); }
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return finish(); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* /*event*/, unsigned /*flags*/) { return status(); }
cudaError_t cudaEventDestroy(cudaEvent_t /*event*/) { return status(); }
cudaError_t cudaEventRecord(cudaEvent_t /*event*/, cudaStream_t /*stream*/) { return finish(); }
cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) { return status(); }
