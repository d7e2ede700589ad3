#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "core/ops.h"

namespace dynctx {

// bf16 rounds the operands of matrix products (linear, weightGradient and the LSTM's), and sums in float32. int8, on
// a CPU, rounds those of linear and lstmForward to 8 bits. In both, a CPU takes coarser activations after a product.
enum class Precision : uint8_t { fp32, bf16, int8 };
inline constexpr std::array kPrecisions{Precision::fp32, Precision::bf16, Precision::int8};

inline const char* nameOf(Precision precision) {
  constexpr std::array kNames{"fp32", "bf16", "int8"};
  return kNames.at(static_cast<size_t>(precision));
}

// The host can read and write staging memory, and `transfer` reaches it without waiting.
enum class Memory : uint8_t { device, staging };

struct BackendOptions {
  Precision precision = Precision::fp32;
  int threads = 1;  // for the CPU
  // Forces a kernel family that the hardware would not get by default: an instruction set on a CPU,
  // "cluster", "block" or "general" on a GPU. Empty picks the best.
  std::string kernels;
};

// What `dynctx doctor` shows, and what the runtime must know before it opens a backend.
struct Hardware {
  std::map<std::string, std::string> details;
  bool hasBf16 = false;
  bool hasInt8 = false;
  bool hasHalves = false;  // whether its backend `takesHalves` in bf16
  int alignment = kBlock;  // the runtime pads a model's d to a multiple of this

  bool has(Precision precision) const {
    return precision == Precision::fp32 || (precision == Precision::bf16 ? hasBf16 : hasInt8);
  }
};

// An ordered stream of work, driven by one thread at a time. Calls may return before their work is done.
// Every failure is a dynctx::Error.
class Backend {
 public:
  static constexpr int kMarks = 2;

  virtual ~Backend() = default;

  // Whether `transfer` reaches any memory of the host and is done when it returns, so that nothing needs staging.
  virtual bool isHost() const { return false; }

  // Whether its ops take tensors that are `half`.
  virtual bool takesHalves() const { return false; }

  // How many programs a host backend can run at once, each on one thread of a backend from `openLane`.
  virtual int lanes() const { return 0; }
  virtual std::unique_ptr<Backend> openLane() const { return nullptr; }

  // Aligned to a block, with arbitrary contents.
  virtual void* allocate(size_t bytes, Memory memory) = 0;
  // Waits for work that may still use the memory.
  virtual void release(void* data, Memory memory) noexcept = 0;

  virtual void zero(void* data, size_t bytes) = 0;
  // The same for a whole new allocation, which a backend may put off until each part is used.
  virtual void zeroNew(void* data, size_t bytes) { zero(data, bytes); }
  virtual void transfer(void* to, const void* from, size_t bytes) = 0;
  // The op has passed `check`. Its `host` indices are read before this returns.
  virtual void run(const Op& op) = 0;
  // No branch touches what another writes, so they may run at the same time.
  virtual void runBranches(std::span<const std::span<const Op>> branches) {
    for (const auto branch : branches) {
      for (const Op& op : branch) run(op);
    }
  }

  // Sets one of kMarks marks after the work so far, and waits until the stream has passed it.
  virtual void mark(int which) = 0;
  virtual void wait(int which) = 0;
};

// Each throws an Error that gives the reason and the remedy if the hardware cannot be used.
namespace cpu {
Hardware describe();
std::unique_ptr<Backend> open(const BackendOptions& options);
}  // namespace cpu

namespace cuda {
Hardware describe();
std::unique_ptr<Backend> open(const BackendOptions& options);
}  // namespace cuda

}  // namespace dynctx
