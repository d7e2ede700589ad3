#include "core/backend.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "cpu/memory.h"
#include "cpu/processor.h"
#include "cpu/targets.h"
#include "cpu/workspace.h"

namespace dynctx::cpu {
namespace {

struct InstructionSet {
  std::string_view name;
  Kernels* fp32 = nullptr;
  Kernels* bf16 = nullptr;
  Kernels* int8 = nullptr;
};

struct ChosenKernels {
  Kernels* general;
  Kernels* quantized;  // for the ops of `isQuantized`
};

// Those that this processor can run, best first.
std::vector<InstructionSet> instructionSets() {
  std::vector<InstructionSet> sets;
  [[maybe_unused]] const Features features = detectFeatures();
#ifdef __x86_64__
  Kernels* const widestInt8 = features.avx512Vnni ? avx512_int8::dispatch : avx2_int8::dispatch;
  if (features.avx512Bf16) sets.push_back({"avx512bf16", avx512::dispatch, avx512_bf16::dispatch, widestInt8});
  if (features.avx512) sets.push_back({"avx512", avx512::dispatch, nullptr, widestInt8});
  if (features.avx2) sets.push_back({"avx2", avx2::dispatch, nullptr, avx2_int8::dispatch});
#endif
  sets.push_back({"baseline", baseline::dispatch});
#ifdef __aarch64__
  if (features.neonDotProduct) sets.back().int8 = neon_int8::dispatch;
#endif
  return sets;
}

std::string namesOf(const std::vector<InstructionSet>& sets) {
  std::string names;
  for (const InstructionSet& set : sets) names.append(names.empty() ? "" : ",").append(set.name);
  return names;
}

ChosenKernels chooseKernels(const BackendOptions& options) {
  const auto sets = instructionSets();
  const auto chosen = std::find_if(sets.begin(), sets.end(), [&](const InstructionSet& set) {
    return options.kernels.empty() || set.name == options.kernels;
  });
  if (chosen == sets.end()) {
    throw Error::device("this CPU cannot run kernels named \"", options.kernels, "\"; choose from ", namesOf(sets));
  }
  if (options.precision == Precision::fp32) return {chosen->fp32, chosen->fp32};
  if (options.precision == Precision::int8) {
    if (chosen->int8 != nullptr) return {chosen->fp32, chosen->int8};
    throw Error::device("int8 needs AVX2 or NEON's dot product, got ", chosen->name, "; use fp32 precision");
  }
  if (chosen->bf16 == nullptr) {
    throw Error::device("bf16 needs the avx512bf16 instruction set, got ", chosen->name, "; use fp32 precision");
  }
  return {chosen->bf16, chosen->bf16};
}

// Every call finishes its work before it returns, so there is never anything to wait for.
class CpuBackend final : public Backend {
 public:
  CpuBackend(ChosenKernels kernels, Precision precision, int threads)
      : kernels_(kernels), precision_(precision), workspace_(threads) {}

  bool isHost() const override { return true; }
  bool takesHalves() const override { return precision_ == Precision::bf16; }
  int lanes() const override { return workspace_.pool.threads(); }
  std::unique_ptr<Backend> openLane() const override { return std::make_unique<CpuBackend>(kernels_, precision_, 1); }

  void* allocate(size_t bytes, Memory /*memory*/) override { return allocateAligned(bytes); }
  void release(void* data, Memory /*memory*/) noexcept override { releaseAligned(data); }

  void zero(void* data, size_t bytes) override {
    inChunks(bytes, [&](size_t at, size_t size) { std::memset(static_cast<char*>(data) + at, 0, size); });
  }

  // What is this large is usually an optimiser's state for a vocabulary, of which a run may use only a part.
  void zeroNew(void* data, size_t bytes) override {
    constexpr size_t kSmallestLazy = size_t{32} << 20;
    const size_t done = bytes >= kSmallestLazy ? zeroLazily(data, bytes) : 0;
    zero(static_cast<char*>(data) + done, bytes - done);
  }

  void transfer(void* to, const void* from, size_t bytes) override {
    inChunks(bytes, [&](size_t at, size_t size) {
      std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, size);
    });
  }

  void run(const Op& op) override { runWith(op, workspace_); }

  // Each branch keeps to one thread, so its ops need no meetings and find their data in that thread's cache.
  void runBranches(std::span<const std::span<const Op>> branches) override {
    if (branches.size() < 2) return Backend::runBranches(branches);
    while (std::ssize(alone_) < workspace_.pool.threads()) alone_.emplace_back(1);
    std::vector<std::exception_ptr> failures(branches.size());
    workspace_.pool.run(static_cast<int>(branches.size()), [&](int branch, int thread) {
      try {
        for (const Op& op : branches[branch]) runWith(op, alone_[thread]);
      } catch (...) {
        failures[branch] = std::current_exception();
      }
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

  void mark(int /*which*/) override {}
  void wait(int /*which*/) override {}

 private:
  void runWith(const Op& op, Workspace& workspace) const {
    const FlushDenormals flush;
    (isQuantized(op) ? kernels_.quantized : kernels_.general)(op, workspace);
  }

  template <class Visit>
  void inChunks(size_t bytes, const Visit& visit) {
    static constexpr size_t kChunk = size_t{256} << 10;
    workspace_.pool.run(static_cast<int>(ceilDiv(bytes, kChunk)), [&](size_t chunk, int /*thread*/) {
      visit(chunk * kChunk, std::min(bytes - chunk * kChunk, kChunk));
    });
  }

  ChosenKernels kernels_;
  Precision precision_;
  Workspace workspace_;
  std::deque<Workspace> alone_;  // for each thread, one without helpers
};

}  // namespace

Hardware describe() {
  const auto sets = instructionSets();
  Hardware hardware;
  if (const std::string name = processorName(); !name.empty()) hardware.details["name"] = name;
  hardware.details["instructionSet"] = sets.front().name;
  hardware.details["instructionSets"] = namesOf(sets);
  hardware.hasBf16 = sets.front().bf16 != nullptr;
  hardware.hasHalves = hardware.hasBf16;
  hardware.hasInt8 = sets.front().int8 != nullptr;
  return hardware;
}

std::unique_ptr<Backend> open(const BackendOptions& options) {
  constexpr int kMostThreads = 1024;
  if (options.threads < 1 || options.threads > kMostThreads) {
    throw Error::device("expected 1 to ", kMostThreads, " threads, got ", options.threads);
  }
  return std::make_unique<CpuBackend>(chooseKernels(options), options.precision, options.threads);
}

}  // namespace dynctx::cpu
