#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/ops.h"
#include "core/program.h"

namespace dynctx {

// Turns a program's numbers into views and ops, and refuses any that reach outside their buffer.
class Decoder {
 public:
  // No buffer overlaps the indices, so kernels read what was checked.
  Decoder(std::span<const double> numbers, std::span<const std::span<float>> buffers, Indices indices, bool takesHalves)
      : numbers_(numbers), buffers_(buffers), indices_(indices), takesHalves_(takesHalves) {}

  bool done() const { return at_ == numbers_.size(); }

  Op op() {
    constexpr size_t kCount = std::variant_size_v<Op>;
    Op result = blank(integer(0, kCount - 1), std::make_index_sequence<kCount>());
    std::visit(
        [&](auto& which) {
          context_ = which.kName;
          std::apply([&](auto&... field) { (read(field), ...); }, which.fields());
        },
        result);
    check(result, buffers_.subspan(kConstants, 2));
    return result;
  }

  std::span<float> contiguous() {
    Tensor tensor;
    read(tensor);
    if (!tensor || tensor.half || !tensor.contiguous()) throw Error::invalidOp("copy: expected a contiguous tensor");
    return {tensor.data, static_cast<size_t>(tensor.rows) * tensor.columns};
  }

  int64_t integer(int64_t lowest, int64_t highest) {
    const double value = number();
    if (!(value >= static_cast<double>(lowest) && value <= static_cast<double>(highest)) ||
        value != std::floor(value)) {
      throw Error::invalidOp(context_, ": expected a whole number from ", lowest, " to ", highest, ", got ", value);
    }
    return static_cast<int64_t>(value);
  }

 private:
  template <size_t... kIndex>
  static Op blank(size_t index, std::index_sequence<kIndex...> /*all*/) {
    static const Op kBlanks[] = {Op(std::in_place_index<kIndex>)...};
    return kBlanks[index];
  }

  double number() {
    if (done()) throw Error::invalidOp(context_, ": expected more arguments, got the end of the program");
    return numbers_[at_++];
  }

  int size() { return static_cast<int>(integer(0, std::numeric_limits<int>::max() - 1)); }

  void read(Tensor& tensor) {
    const int64_t id = integer(-1, std::ssize(buffers_) - 1);
    const std::span<float> buffer = id < 0 ? std::span<float>() : buffers_[id];
    const int64_t offset = integer(0, std::ssize(buffer));
    tensor = {buffer.data() + offset, size(), size(), size(), integer(0, takesHalves_ ? 1 : 0) == 1};
    const int width = tensor.half ? ceilDiv(tensor.columns, 2) : tensor.columns;
    const int64_t extent = tensor.rows == 0 ? 0 : (int64_t{tensor.rows - 1} * tensor.stride) + width;
    if (tensor.stride < width || offset + extent > std::ssize(buffer)) {
      throw Error::invalidOp(context_, ": expected a view within ", buffer.size(), " floats, got ", tensor.rows, " × ",
                             tensor.columns, " with stride ", tensor.stride, " at ", offset);
    }
  }

  void read(Indices& indices) {
    const int64_t offset = integer(-1, indices_.count);
    const int count = static_cast<int>(integer(0, offset < 0 ? 0 : indices_.count - offset));
    if (offset >= 0) indices = {indices_.data + offset, indices_.host + offset, count};
  }

  void read(float& value) { value = static_cast<float>(number()); }
  void read(bool& value) { value = integer(0, 1) == 1; }
  void read(uint32_t& value) { value = static_cast<uint32_t>(integer(0, std::numeric_limits<uint32_t>::max())); }

  template <class Enum>
    requires std::is_enum_v<Enum>
  void read(Enum& value) {
    value = static_cast<Enum>(integer(0, static_cast<int>(Enum::count) - 1));
  }

  std::span<const double> numbers_;
  std::span<const std::span<float>> buffers_;
  Indices indices_;
  bool takesHalves_;
  size_t at_ = 0;
  std::string_view context_ = "program";
};

}  // namespace dynctx
