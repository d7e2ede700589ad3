#include "harness/compare.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "harness/text.h"

namespace dynctx::test {
namespace {

// Bounds on the norm of a tensor's error over the norm of the tensor, in both the 2-norm and the maximum norm.
constexpr double kFp32Tolerance = 1e-5;
constexpr double kBf16Tolerance = 1e-2;
// Rounding to n even steps over its range gives a uniform operand a relative error of 1 / n. Inputs have 254 steps, and
// weights at least 126. The two errors are independent, and a tensor's largest may be four deviations out.
const double kInt8Tolerance = 4 * std::hypot(1.0 / 254, 1.0 / 126);

double toleranceOf(const Fixture& fixture, Precision precision) {
  if (fixture.exact) return 0;
  if (!fixture.multiplies() || fixture.representable || precision == Precision::fp32) return kFp32Tolerance;
  return precision == Precision::bf16 ? kBf16Tolerance : kInt8Tolerance;
}

bool sameBits(float left, float right) { return std::bit_cast<uint32_t>(left) == std::bit_cast<uint32_t>(right); }

std::string show(double value) { return text(static_cast<float>(value)); }
std::string show(float value) { return std::bit_cast<uint32_t>(value) == kPoison ? "poison" : text(value); }

std::string position(const Buffer& buffer, std::ptrdiff_t cell) {
  const Tensor& tensor = buffer.tensor;
  const std::ptrdiff_t index = cell - buffer.indexOf(tensor.data);
  if (index < 0) return text(-index, " before the start");
  return text("[", index / tensor.stride, ", ", index % tensor.stride, "]");
}

std::string complaint(const Buffer& buffer, const std::string& problem) {
  if (problem.empty()) return {};
  return text("  ", buffer.name, " (", buffer.tensor.rows, " x ", buffer.tensor.columns, "): ", problem, "\n");
}

std::string firstChange(const Buffer& buffer, const float* before, const float* after, size_t from, size_t to) {
  for (size_t i = from; i < to; ++i) {
    if (!sameBits(before[i], after[i])) {
      return text("at ", position(buffer, static_cast<std::ptrdiff_t>(i)), ", ", show(before[i]), " became ",
                  show(after[i]));
    }
  }
  return {};
}

std::string strayWrite(const Buffer& buffer, const float* actual) {
  const Tensor& tensor = buffer.tensor;
  const int writableRows = buffer.role == Role::input ? 0 : tensor.rows;
  size_t from = 0;
  for (int row = 0; row <= writableRows; ++row) {
    const size_t to = row < writableRows ? buffer.indexOf(tensor.row(row)) : buffer.cells.size();
    const std::string change = firstChange(buffer, buffer.cells.data(), actual, from, to);
    if (!change.empty()) return "stray write " + change;
    from = to + tensor.columns;
  }
  return {};
}

std::string wrongSum(const Matrix& expected, const float* actual, double tolerance) {
  const double wanted = std::accumulate(expected.data, expected.data + expected.rows, 0.0);
  const double got = std::accumulate(actual, actual + expected.rows, 0.0);
  if (std::abs(got - wanted) <= tolerance * wanted) return {};
  return text("expected a sum of ", wanted, ", got ", got);
}

std::string wrongValues(const Buffer& buffer, const Matrix& expected, const float* actual, double tolerance,
                        bool hasNans) {
  double largest = 0;
  double squares = 0;
  for (int row = 0; row < expected.rows; ++row) {
    for (const double value : expected[row]) {
      if (std::isnan(value)) continue;
      largest = std::max(largest, std::abs(value));
      squares += value * value;
    }
  }

  double squaredErrors = 0;
  size_t wrong = 0;
  std::string first;
  int lastRow = 0;
  for (int row = 0; row < expected.rows; ++row) {
    for (int column = 0; column < expected.columns; ++column) {
      const double wanted = expected[row][column];
      const float got = actual[static_cast<size_t>(row) * expected.stride + column];
      // Unless a case brings its own, the reference holds NaN only where it left the poison alone.
      if (std::isnan(wanted) && (hasNans ? std::isnan(got) : std::bit_cast<uint32_t>(got) == kPoison)) continue;
      const double error = std::abs(got - wanted);
      squaredErrors += error * error;
      const bool mustBeZero = wanted == 0 && buffer.columns.isPadding(column);
      if (error <= (mustBeZero ? 0 : tolerance * largest)) continue;
      if (wrong++ == 0) first = text("[", row, ", ", column, "], expected ", show(wanted), ", got ", show(got));
      lastRow = row;
    }
  }
  if (wrong == 0 && squaredErrors <= tolerance * tolerance * squares) return {};
  const std::string summary = text("relative error ", std::sqrt(squaredErrors / squares), " against ", tolerance);
  return wrong == 0 ? summary
                    : text(summary, "; ", wrong, " wrong, the last in row ", lastRow, ", the first at ", first);
}

}  // namespace

std::string mismatches(const Fixture& fixture, const Reference& expected, std::span<const float> image,
                       Precision precision) {
  const double tolerance = toleranceOf(fixture, precision);
  std::string report;
  for (const Buffer& buffer : fixture.buffers()) {
    const float* cells = &image[buffer.offset];
    const float* values = cells + buffer.indexOf(buffer.tensor.data);
    report += complaint(buffer, strayWrite(buffer, cells));
    if (buffer.role == Role::result) {
      report += complaint(buffer, wrongValues(buffer, expected[buffer.tensor], values, tolerance, fixture.hasNans));
    } else if (buffer.role == Role::summed) {
      report += complaint(buffer, wrongSum(expected[buffer.tensor], values, tolerance));
    }
  }
  return report;
}

std::string differences(const Fixture& fixture, std::span<const float> first, std::span<const float> second) {
  std::string report;
  for (const Buffer& buffer : fixture.buffers()) {
    if (buffer.role == Role::opaque) continue;
    const std::string change =
        firstChange(buffer, &first[buffer.offset], &second[buffer.offset], 0, buffer.cells.size());
    if (!change.empty()) report += complaint(buffer, "a second run differs " + change);
  }
  return report;
}

}  // namespace dynctx::test
