#include "harness/target.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

namespace dynctx::test {
namespace {

// Moves a row's elements into its first half, as bf16, and poisons the rest.
void narrow(std::span<float> row) {
  std::vector<uint16_t> halves;
  for (const float value : row) halves.push_back(std::bit_cast<uint32_t>(value) >> 16);
  std::ranges::fill(row, std::bit_cast<float>(kPoison));
  std::memcpy(row.data(), halves.data(), row.size_bytes() / 2);
}

// Moves them back. A write to the rest spoils the row.
void widen(std::span<float> row) {
  std::vector<uint16_t> halves(row.size());
  std::memcpy(halves.data(), row.data(), row.size_bytes() / 2);
  const bool spoilt = std::ranges::any_of(row.subspan(row.size() / 2),
                                          [](float value) { return std::bit_cast<uint32_t>(value) != kPoison; });
  std::ranges::transform(halves, row.begin(), [=](uint32_t half) {
    return spoilt ? std::numeric_limits<float>::infinity() : std::bit_cast<float>(half << 16);
  });
}

void forEachHalfRow(const Fixture& fixture, std::span<float> image, void (*visit)(std::span<float>)) {
  for (const Buffer& buffer : fixture.buffers()) {
    for (int row = 0; buffer.tensor.half && row < buffer.tensor.rows; ++row) {
      visit(image.subspan(buffer.offset + buffer.indexOf(buffer.tensor.row(row)), buffer.tensor.columns));
    }
  }
}

}  // namespace

std::span<const float> Target::run(const Fixture& fixture) {
  const size_t bytes = fixture.imageSize() * sizeof(float);
  if (bytes > capacity_) {
    release();
    device_ = static_cast<float*>(backend_->allocate(bytes, Memory::device));
    staging_ = static_cast<float*>(backend_->allocate(bytes, Memory::staging));
    capacity_ = bytes;
  }
  for (const Buffer& buffer : fixture.buffers()) std::ranges::copy(buffer.cells, staging_ + buffer.offset);
  const std::span<float> image(staging_, fixture.imageSize());
  forEachHalfRow(fixture, image, narrow);
  ops_ = fixture.opsAt(device_);
  for (const Op& op : ops_) check(op);

  backend_->transfer(device_, staging_, bytes);
  for (const Op& op : ops_) backend_->run(op);
  backend_->transfer(staging_, device_, bytes);
  finish();
  forEachHalfRow(fixture, image, widen);
  return image;
}

void Target::finish() {
  backend_->mark(0);
  backend_->wait(0);
}

void Target::release() {
  if (device_ != nullptr) backend_->release(std::exchange(device_, nullptr), Memory::device);
  if (staging_ != nullptr) backend_->release(std::exchange(staging_, nullptr), Memory::staging);
  capacity_ = 0;
}

}  // namespace dynctx::test
