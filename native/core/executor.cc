#include "core/executor.h"

#include <algorithm>
#include <limits>

#include "core/decoder.h"

namespace dynctx {
namespace {

// Some ops to run in order, and then some branches.
struct Stage {
  std::span<const Op> ops;
  std::vector<std::span<const Op>> branches;
};

std::vector<Stage> stagesOf(std::span<const Op> rest, const std::vector<double>& forks) {
  const int64_t count = std::ssize(rest);
  Decoder list(forks, {}, {}, false);
  const auto takeOps = [&] {
    const int64_t taken = count - std::ssize(rest);
    const auto some = rest.first(list.integer(taken, count) - taken);
    rest = rest.subspan(some.size());
    return some;
  };
  std::vector<Stage> stages;
  while (!list.done()) {
    const int64_t branches = list.integer(0, std::ssize(forks));
    Stage& stage = stages.emplace_back(Stage{takeOps(), {}});
    while (std::ssize(stage.branches) < branches) stage.branches.push_back(takeOps());
  }
  stages.push_back({rest, {}});
  return stages;
}

}  // namespace

Executor::~Executor() {
  buffers_[kConstants] = buffers_[kOutput] = {};
  if (owner_ != nullptr) buffers_.resize(kFirstLasting);
  for (auto& buffer : buffers_) release(buffer, Memory::device);
  release(uploaded_, Memory::device);
  for (auto& staging : staging_) {
    release(staging.input, Memory::staging);
    release(staging.output, Memory::staging);
  }
}

std::span<float> Executor::allocate(size_t floats, Memory memory) {
  floats = std::max<size_t>(floats, kBlock);  // an empty view still needs an address, or it would be absent
  return {static_cast<float*>(backend_->allocate(floats * sizeof(float), memory)), floats};
}

void Executor::release(std::span<float>& buffer, Memory memory) {
  if (!buffer.empty()) backend_->release(buffer.data(), memory);
  buffer = {};
}

void Executor::reserve(std::span<float>& buffer, size_t floats, Memory memory) {
  if (!buffer.empty() && floats <= buffer.size()) return;
  release(buffer, memory);
  buffer = allocate(floats + (floats / 4), memory);  // batches vary, and growing makes a GPU wait
}

void Executor::takeMemory(const Program& program) {
  constexpr int64_t kMostBuffers = 1 << 20;
  constexpr int64_t kMostFloats = int64_t{1} << 52;
  if (owner_ != nullptr) {
    if (!program.allocations.empty()) throw Error::invalidOp("program: expected no allocation in a lane");
    buffers_.resize(kFirstLasting);
    buffers_.insert(buffers_.end(), owner_->buffers_.begin() + kFirstLasting, owner_->buffers_.end());
  }
  for (Decoder list(program.allocations, {}, {}, false); !list.done();) {
    const auto id = static_cast<size_t>(list.integer(std::ssize(buffers_), kMostBuffers));
    buffers_.resize(id + 1);
    buffers_[id] = allocate(list.integer(0, kMostFloats), Memory::device);
    backend_->zeroNew(buffers_[id].data(), buffers_[id].size_bytes());
  }
  reserve(buffers_[kScratch], program.scratchFloats, Memory::device);
  reserve(buffers_[kZeroed], program.zeroedFloats, Memory::device);
}

Indices Executor::placeInput(const Program& program) {
  const size_t constants = program.constantFloats;
  if (constants >= program.input.size() || program.input.size() - constants > std::numeric_limits<int>::max()) {
    throw Error::invalidOp("program: expected indices after ", constants, " constants, got ", program.input.size(),
                           " in all");
  }
  if (!backend_->isHost()) reserve(uploaded_, program.input.size(), Memory::device);
  float* input = backend_->isHost() ? reinterpret_cast<float*>(program.input.data()) : uploaded_.data();
  buffers_[kConstants] = {input, constants};
  if (backend_->isHost()) buffers_[kOutput] = program.output;
  return {reinterpret_cast<const int32_t*>(input + constants), &program.input[constants],
          static_cast<int>(program.input.size() - constants)};
}

void Executor::start(const Program& program) {
  const int slot = static_cast<int>(started_ % kDepth);
  Staging& staging = staging_[slot];
  takeMemory(program);
  const Indices indices = placeInput(program);

  const auto decodeAll = [&](const std::vector<double>& numbers, auto decodeOne) {
    Decoder decoder(numbers, buffers_, indices, backend_->takesHalves());
    std::vector<decltype((decoder.*decodeOne)())> items;
    while (!decoder.done()) items.push_back((decoder.*decodeOne)());
    return items;
  };
  const auto writes = decodeAll(program.writes, &Decoder::contiguous);
  const auto ops = decodeAll(program.ops, &Decoder::op);
  const auto stages = stagesOf(ops, program.forks);
  const auto reads = decodeAll(program.reads, &Decoder::contiguous);
  for (size_t i = 0; i < writes.size(); i += 2) {
    if (i + 1 == writes.size() || writes[i].size() != writes[i + 1].size()) {
      throw Error::invalidOp("copy: expected a destination of ", writes[i].size(), " floats");
    }
  }
  size_t outputFloats = 0;
  for (const auto& read : reads) outputFloats += read.size();
  if (outputFloats != program.output.size()) {
    throw Error::invalidOp("read: expected an output of ", outputFloats, " floats, got ", program.output.size());
  }

  float* output = program.output.data();
  if (!backend_->isHost()) {
    reserve(staging.input, program.input.size(), Memory::staging);
    reserve(staging.output, outputFloats, Memory::staging);
    std::ranges::copy(std::as_bytes(program.input), std::as_writable_bytes(staging.input).data());
    backend_->transfer(uploaded_.data(), staging.input.data(), program.input.size_bytes());
    output = staging.output.data();
    staging.destination = program.output;
  }

  backend_->zero(buffers_[kZeroed].data(), program.zeroedFloats * sizeof(float));
  for (size_t i = 0; i < writes.size(); i += 2) {
    backend_->transfer(writes[i + 1].data(), writes[i].data(), writes[i].size_bytes());
  }
  for (const Stage& stage : stages) {
    for (const Op& op : stage.ops) backend_->run(op);
    backend_->runBranches(stage.branches);
  }
  for (const auto& read : reads) {
    if (read.data() != output) backend_->transfer(output, read.data(), read.size_bytes());
    output += read.size();
  }
  backend_->mark(slot);
  ++started_;
}

void Executor::finish() {
  const int slot = static_cast<int>(finished_++ % kDepth);
  backend_->wait(slot);
  const Staging& staging = staging_[slot];
  std::copy_n(staging.output.data(), staging.destination.size(), staging.destination.data());
}

}  // namespace dynctx
