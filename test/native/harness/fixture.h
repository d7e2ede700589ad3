#pragma once

#include <cstdint>
#include <deque>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "core/ops.h"
#include "harness/random.h"

namespace dynctx::test {

// A dimension made of `repeats` runs, each of `size` entries and then zeros up to `padded`.
struct Extent {
  int size, padded, repeats = 1;

  constexpr Extent(int exact) : size(exact), padded(exact) {}  // NOLINT(google-explicit-constructor)
  constexpr Extent(int size, int alignment) : size(size), padded(ceilDiv(size, alignment) * alignment) {}

  int total() const { return repeats * padded; }
  bool isPadding(int index) const { return size < padded && index % padded >= size; }
};

Extent operator*(int repeats, Extent extent);
std::ostream& operator<<(std::ostream& stream, const Extent& extent);

// A signalling NaN: reading it spoils a result, and even adding to it changes its bits.
inline constexpr uint32_t kPoison = 0x7fa0dead;

enum class Role : uint8_t {
  input,   // must keep its bits
  result,  // must match the reference
  summed,  // only its sum must match
  opaque,  // the backend's own business
};

// One operand, with poison before it, after it and between its rows.
struct Buffer {
  std::string name;
  Role role;
  Extent columns;
  size_t offset = 0;  // of `cells` in the fixture's image
  std::vector<float> cells;
  Tensor tensor;  // a view of `cells`
  std::vector<int32_t> hostIndices;

  std::ptrdiff_t indexOf(const float* cell) const { return cell - cells.data(); }
};

// Sliced matrices are columns of wider ones, and neighbours get different strides.
enum class Spacing : uint8_t { dense, sliced };

// A tensor and the loss's gradient with respect to it.
struct Derivative {
  Tensor value, gradient;
  bool accumulates = false;
};

// A few ops and their operands, on the host. The buffers end to end make an image that a backend can run them on.
class Fixture {
 public:
  explicit Fixture(Spacing spacing) : spacing_(spacing) {}
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;

  // Both start uniform within ±scale.
  Tensor input(const char* name, Extent rows, Extent columns, float scale = 1);
  Tensor inPlace(const char* name, Extent rows, Extent columns, float scale = 1);
  // Starts as poison.
  Tensor output(const char* name, Extent rows, Extent columns, Role role = Role::result);
  Indices indices(const char* name, std::vector<int32_t> list);
  // Adds the op that packs a weight.
  Tensor pack(const Tensor& weight, Layout layout);
  // Rounds the operand of this name to bf16, and makes it half in the ops so far. Here it still has a cell an element.
  void halve(std::string_view name);

  const std::deque<Buffer>& buffers() const { return buffers_; }
  size_t bufferOf(const Tensor& view) const;
  size_t imageSize() const { return imageSize_; }
  // Whether the ops have a matrix product, which is all that a precision affects.
  bool multiplies() const;
  // The ops, with their operands in a copy of the image.
  std::vector<Op> opsAt(float* image) const;

  Random random;
  std::vector<Op> ops;
  bool exact = false;          // the ops round nothing
  bool representable = false;  // no precision rounds the operands of its products
  bool hasNans = false;        // among its inputs, to be passed on
  // For finite differences: the loss is Σ value · gradient over `seeds`, and the ops claim to find `derivatives`.
  std::vector<Derivative> seeds, derivatives;

 private:
  Buffer& allocate(const char* name, Role role, int rows, Extent columns);
  Tensor filled(const char* name, Role role, Extent rows, Extent columns, float scale);

  Spacing spacing_;
  std::deque<Buffer> buffers_;
  size_t imageSize_ = 0;
};

template <class Function>
void transform(const Tensor& tensor, Function function) {
  for (int row = 0; row < tensor.rows; ++row) {
    for (int column = 0; column < tensor.columns; ++column) tensor.row(row)[column] = function(tensor.row(row)[column]);
  }
}

}  // namespace dynctx::test
