#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "core/backend.h"
#include "core/program.h"

namespace dynctx {

// Owns a backend's memory and runs programs on it.
class Executor {
 public:
  // With an `owner`, it has no lasting buffers of its own, and sees the owner's.
  explicit Executor(std::unique_ptr<Backend> backend, const Executor* owner = nullptr)
      : backend_(std::move(backend)), owner_(owner) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  // All memory is taken and all ops are checked before any runs, so a refused program changes no tensor.
  void start(const Program& program);
  // Waits for the oldest unfinished program, and completes its output.
  void finish();

  int lanes() const { return backend_->lanes(); }
  std::unique_ptr<Executor> openLane() const { return std::make_unique<Executor>(backend_->openLane(), this); }

  int unfinished() const { return static_cast<int>(started_ - finished_); }
  // A GPU takes a second program, so that it never waits between steps. On the host, a program is done once it has
  // started, and another would only hold up its report.
  bool hasRoom() const { return unfinished() < (backend_->isHost() ? 1 : kDepth); }

 private:
  static constexpr int kDepth = Backend::kMarks;

  struct Staging {
    std::span<float> input, output;
    std::span<float> destination;  // of the output
  };

  std::span<float> allocate(size_t floats, Memory memory);
  void release(std::span<float>& buffer, Memory memory);
  void reserve(std::span<float>& buffer, size_t floats, Memory memory);
  void takeMemory(const Program& program);
  // Says where ops find the constants, and returns where they find the indices.
  Indices placeInput(const Program& program);

  std::unique_ptr<Backend> backend_;
  const Executor* owner_;
  std::vector<std::span<float>> buffers_{kFirstLasting};
  std::span<float> uploaded_;  // the input, on a backend that is not the host
  std::array<Staging, kDepth> staging_;
  size_t started_ = 0;
  size_t finished_ = 0;
};

}  // namespace dynctx
