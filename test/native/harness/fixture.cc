#include "harness/fixture.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <type_traits>

namespace dynctx::test {
namespace {

constexpr size_t kGuard = size_t{16} * kBlock;

template <class Visit>
void forEachField(std::vector<Op>& ops, const Visit& visit) {
  for (Op& op : ops) {
    std::visit([&](auto& which) { std::apply([&](auto&... fields) { (visit(fields), ...); }, which.fields()); }, op);
  }
}

}  // namespace

Extent operator*(int repeats, Extent extent) {
  extent.repeats *= repeats;
  return extent;
}

std::ostream& operator<<(std::ostream& stream, const Extent& extent) {
  if (extent.repeats > 1) stream << extent.repeats << "x";
  stream << extent.size;
  return extent.size < extent.padded ? stream << "/" << extent.padded : stream;
}

Buffer& Fixture::allocate(const char* name, Role role, int rows, Extent columns) {
  const int width = columns.total();
  const bool sliced = spacing_ == Spacing::sliced && role != Role::opaque && width > 1;
  const int stride = width + (sliced ? kBlock * static_cast<int>(1 + buffers_.size() % 5) : 0);
  // Only matrices are promised any alignment, and no more than a block.
  const size_t start = kGuard + (width % kBlock == 0 ? buffers_.size() % 2 * kBlock : 1);
  const size_t size = ceilDiv(start + static_cast<size_t>(rows) * stride + kGuard, kGuard) * kGuard;

  Buffer& buffer = buffers_.emplace_back(Buffer{name, role, columns, imageSize_, {}, {}, {}});
  buffer.cells.assign(size, std::bit_cast<float>(kPoison));
  buffer.tensor = {&buffer.cells[start], rows, width, stride};
  imageSize_ += size;
  return buffer;
}

Tensor Fixture::filled(const char* name, Role role, Extent rows, Extent columns, float scale) {
  const Tensor tensor = allocate(name, role, rows.total(), columns).tensor;
  for (int row = 0; row < tensor.rows; ++row) {
    std::fill_n(tensor.row(row), tensor.columns, 0.0F);
    if (rows.isPadding(row)) continue;
    for (int run = 0; run < tensor.columns; run += columns.padded) {
      std::generate_n(tensor.row(row) + run, columns.size, [&] { return scale * random.uniform(); });
    }
  }
  return tensor;
}

Tensor Fixture::input(const char* name, Extent rows, Extent columns, float scale) {
  return filled(name, Role::input, rows, columns, scale);
}

Tensor Fixture::inPlace(const char* name, Extent rows, Extent columns, float scale) {
  return filled(name, Role::result, rows, columns, scale);
}

Tensor Fixture::output(const char* name, Extent rows, Extent columns, Role role) {
  return allocate(name, role, rows.total(), columns).tensor;
}

Indices Fixture::indices(const char* name, std::vector<int32_t> list) {
  const int count = static_cast<int>(list.size());
  Buffer& buffer = allocate(name, Role::input, count, 1);
  list.reserve(1);  // an empty list is still present
  std::memcpy(buffer.tensor.data, list.data(), count * sizeof(int32_t));
  buffer.hostIndices = std::move(list);
  return {buffer.hostIndices.data(), buffer.hostIndices.data(), count};
}

Tensor Fixture::pack(const Tensor& weight, Layout layout) {
  const bool swapped = layout == Layout::transposed || layout == Layout::recurrentTransposed;
  const Tensor packed =
      output("packed", swapped ? weight.columns : weight.rows, swapped ? weight.rows : weight.columns, Role::opaque);
  ops.emplace_back(Pack{weight, packed, layout});
  return packed;
}

void Fixture::halve(std::string_view name) {
  const auto buffer = std::ranges::find(buffers_, name, &Buffer::name);
  if (buffer == buffers_.end()) throw std::logic_error("a fixture lacks the operand to halve");
  buffer->tensor.half = true;
  transform(buffer->tensor,
            [](float value) { return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & 0xffff0000U); });
  forEachField(ops, [&]<class Field>(Field& field) {
    if constexpr (std::is_same_v<Field, Tensor>) field.half = field.half || field.data == buffer->tensor.data;
  });
}

size_t Fixture::bufferOf(const Tensor& view) const {
  const std::less<const float*> before;
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const std::vector<float>& cells = buffers_[i].cells;
    if (!before(view.data, cells.data()) && before(view.data, cells.data() + cells.size())) return i;
  }
  throw std::logic_error("a tensor lies outside its fixture");
}

bool Fixture::multiplies() const {
  return std::ranges::any_of(
      ops, [](const Op& op) { return std::holds_alternative<Pack>(op) || std::holds_alternative<WeightGradient>(op); });
}

std::vector<Op> Fixture::opsAt(float* image) const {
  const auto moved = [&](const Tensor& view) {
    const Buffer& buffer = buffers_[bufferOf(view)];
    return image + buffer.offset + buffer.indexOf(view.data);
  };
  const auto relocate = [&]<class Field>(Field& field) {
    if constexpr (std::is_same_v<Field, Tensor>) {
      if (field) field.data = moved(field);
    } else if constexpr (std::is_same_v<Field, Indices>) {
      for (const Buffer& buffer : buffers_) {
        if (field && buffer.hostIndices.data() == field.host)
          field.data = reinterpret_cast<int32_t*>(moved(buffer.tensor));
      }
    }
  };
  std::vector<Op> copies = ops;
  forEachField(copies, relocate);
  return copies;
}

}  // namespace dynctx::test
