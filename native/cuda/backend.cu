#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <string>
#include <variant>

#include "core/backend.h"
#include "cuda/kernels.cuh"
#include "cuda/lstm.cuh"

namespace dynctx::cuda {
namespace {

constexpr int kOldestCapability = 75;
constexpr int kOldestDriver = 580;  // the first that serves CUDA 13
constexpr size_t kMebibyte = size_t{1} << 20;

std::string versionText(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

int driverVersion() {
  int version = 0;
  ensure(cudaDriverGetVersion(&version), "asking for the driver");
  return version;
}

// The first GPU that CUDA_VISIBLE_DEVICES shows.
cudaDeviceProp usableGpu() {
  const int driver = driverVersion();
  if (driver == 0) throw Error::device("No NVIDIA driver was found. Install version ", kOldestDriver, " or later.");
  if (driver / 1000 < CUDART_VERSION / 1000) {
    throw Error::device("The NVIDIA driver serves CUDA ", versionText(driver), ". Update it to version ", kOldestDriver,
                        " or later.");
  }
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw Error::device("No GPU was found (", cudaGetErrorString(status),
                        "). Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
  }
  cudaDeviceProp gpu{};
  ensure(cudaGetDeviceProperties(&gpu, 0), "asking for the GPU");
  if (10 * gpu.major + gpu.minor < kOldestCapability) {
    throw Error::device(gpu.name, " has compute capability ", gpu.major, ".", gpu.minor,
                        ". Use a GPU with 7.5 or later, or the CPU.");
  }
  return gpu;
}

__global__ void nothing() {}

// What the kernels that this GPU runs were compiled for. In a build for older cards only, it is below the GPU's own.
int compiledCapability() {
  cudaFuncAttributes attributes{};
  ensure(cudaFuncGetAttributes(&attributes, nothing), "loading the kernels");
  return attributes.ptxVersion;
}

// A family of kernels is all that cards of some capability run, and is named after their best LSTM.
struct Family {
  const char* name;
  int capability;
};

constexpr std::array<Family, 3> kFamilies{
    {{"cluster", kClusterCapability}, {"block", kBf16Capability}, {"general", kOldestCapability}}};

std::string familiesUpTo(int capability) {
  std::string names;
  for (const Family& family : kFamilies) {
    if (family.capability <= capability) names.append(names.empty() ? "" : ",").append(family.name);
  }
  return names;
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(const BackendOptions& options) {
    const cudaDeviceProp gpu = usableGpu();
    const int capability = compiledCapability();
    if (options.precision == Precision::bf16 && capability < kBf16Capability) {
      throw Error::device("The kernels for ", gpu.name, " have no bf16. Use --precision fp32.");
    }
    if (options.precision == Precision::int8) throw Error::device("int8 runs only on a CPU. Use fp32 or bf16.");
    const auto family = std::find_if(kFamilies.begin(), kFamilies.end(), [&](const Family& one) {
      return one.capability <= capability && (options.kernels.empty() || options.kernels == one.name);
    });
    if (family == kFamilies.end()) {
      throw Error::device(gpu.name, " has no kernels named \"", options.kernels, "\". Use one of ",
                          familiesUpTo(capability), ", or none.");
    }
    stream_.precision = options.precision;
    stream_.multiprocessors = gpu.multiProcessorCount;
    stream_.capability = family->capability;
  }

  CudaBackend(const CudaBackend&) = delete;
  CudaBackend& operator=(const CudaBackend&) = delete;

  ~CudaBackend() override {
    cudaFree(stream_.locks);
    for (cudaEvent_t mark : marks_) {
      if (mark != nullptr) cudaEventDestroy(mark);
    }
    if (stream_.handle != nullptr) cudaStreamDestroy(stream_.handle);
  }

  // Apart from the constructor, so that the destructor cleans up after a failure.
  void start() {
    ensure(cudaStreamCreateWithFlags(&stream_.handle, cudaStreamNonBlocking), "starting");
    for (cudaEvent_t& mark : marks_) ensure(cudaEventCreateWithFlags(&mark, cudaEventDisableTiming), "starting");
    stream_.locks = static_cast<int*>(allocate(Stream::kLocks * sizeof(int), Memory::device));
  }

  void* allocate(size_t bytes, Memory memory) override {
    void* data = nullptr;
    const cudaError_t status = memory == Memory::device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw Error::outOfMemory("the ", memory == Memory::device ? "GPU" : "host", " has no room for ",
                               ceilDiv(bytes, kMebibyte), " MiB more");
    }
    ensure(status, "allocating memory");
    return data;
  }

  void release(void* data, Memory memory) noexcept override {
    cudaStreamSynchronize(stream_.handle);
    memory == Memory::device ? cudaFree(data) : cudaFreeHost(data);
  }

  void zero(void* data, size_t bytes) override {
    stream_.mayOverlap = false;
    if (bytes > 0) ensure(cudaMemsetAsync(data, 0, bytes, stream_.handle), "zeroing memory");
  }

  void transfer(void* to, const void* from, size_t bytes) override {
    stream_.mayOverlap = false;
    if (bytes > 0) ensure(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.handle), "copying");
  }

  void run(const Op& op) override {
    std::visit([this](const auto& which) { cuda::run(stream_, which); }, op);
  }

  void mark(int which) override { ensure(cudaEventRecord(marks_[which], stream_.handle), "ending a step"); }
  void wait(int which) override { ensure(cudaEventSynchronize(marks_[which]), "running a step"); }

 private:
  Stream stream_;
  std::array<cudaEvent_t, kMarks> marks_{};
};

}  // namespace

Hardware describe() {
  const cudaDeviceProp gpu = usableGpu();
  const int capability = compiledCapability();
  return {.details = {{"gpu", gpu.name},
                      {"computeCapability", std::to_string(gpu.major) + "." + std::to_string(gpu.minor)},
                      {"memory", std::to_string(gpu.totalGlobalMem / kMebibyte) + " MiB"},
                      {"driver", "CUDA " + versionText(driverVersion())},
                      {"kernels", familiesUpTo(capability)}},
          .hasBf16 = capability >= kBf16Capability,
          .alignment = kUnitsInPart};
}

std::unique_ptr<Backend> open(const BackendOptions& options) {
  auto backend = std::make_unique<CudaBackend>(options);
  backend->start();
  return backend;
}

}  // namespace dynctx::cuda
