#include <array>
#include <climits>
#include <cmath>

#include "cases/cases.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

std::string describe(const ElementShape& shape) {
  return text("rows=", shape.rows, " columns=", shape.columns, when(shape.writing == Writing::inPlace, " in-place"),
              when(shape.writing == Writing::accumulate, " accumulate"));
}

struct Ends {
  Tensor from, to;
};

Ends addEnds(Fixture& f, const char* from, const char* to, const ElementShape& shape) {
  const auto [rows, columns, writing] = shape;
  if (writing == Writing::fresh) return {f.input(from, rows, columns, 3), f.output(to, rows, columns)};
  const Tensor result = f.inPlace(to, rows, columns, 3);
  return {writing == Writing::inPlace ? result : f.input(from, rows, columns, 3), result};
}

Map addMap(Fixture& f, Function function, const ElementShape& shape) {
  const auto [input, out] = addEnds(f, "input", "out", shape);
  if (function == Function::log) transform(input, [](float value) { return std::abs(value) + 0.1F; });
  return std::get<Map>(f.ops.emplace_back(Map{function, input, out}));
}

}  // namespace

Case map(Function function, const ElementShape& shape) {
  return {"map", text(nameOf(function), " ", describe(shape)), [=](Fixture& f) { addMap(f, function, shape); }};
}

Case mapBackward(Function function, const ElementShape& shape) {
  const auto build = [=](Fixture& f) {
    const bool accumulate = shape.writing == Writing::accumulate;
    const Map forward = addMap(f, function, {shape.rows, shape.columns});
    const auto [outGradient, gradient] = addEnds(f, "outGradient", "gradient", shape);
    const Tensor at = function == Function::log ? forward.input : forward.out;
    f.ops.emplace_back(MapBackward{function, at, outGradient, gradient, accumulate});
    f.seeds = {{forward.out, outGradient}};
    f.derivatives = {{forward.input, gradient, accumulate}};
  };
  return {"mapBackward", text(nameOf(function), " ", describe(shape)), build, shape.rows > 0};
}

// Errors are measured against a tensor's largest entry, so two products bring every result to about 1.
Case mapOverAllFloats(Function function) {
  const auto build = [=](Fixture& f) {
    constexpr int kCount = 4001;
    const Tensor values = f.inPlace("values", kCount, 1);
    const Tensor factors = f.input("factors", kCount, 1);
    for (int i = 0; i < kCount; ++i) {
      // Denser towards 0, where the logarithm must keep its digits, and never 0 itself.
      const double cube = std::pow((2.0 * i + 1) / kCount - 1, 3);
      const double exponent = cube > 0 ? 88.7 * cube + 1e-6 : 87.3 * cube - 1e-6;
      values.data[i] = static_cast<float>(function == Function::exp ? exponent : std::exp(exponent));
      const double result = function == Function::exp ? std::exp(exponent) : std::abs(exponent);
      factors.data[i] = static_cast<float>(1 / std::sqrt(result));
    }
    const MultiplyAdd rescale{values, factors, {}, values};
    f.ops = {Map{function, values, values}, rescale, rescale};
  };
  return {"map", text(nameOf(function), " over all floats"), build};
}

// In floats, exp gives 0 and infinity here, and log both infinities.
Case mapThroughInfinities() {
  return {"map", "through infinities", [](Fixture& f) {
            const Tensor values = f.inPlace("values", 9, 32, 300);
            for (const Function function : {Function::exp, Function::log, Function::sigmoid}) {
              f.ops.emplace_back(Map{function, values, values});
            }
          }};
}

Case multiplyAdd(const ElementShape& shape, Operand right, Operand addend, float scale) {
  const auto build = [=](Fixture& f) {
    const bool readsOut = shape.writing == Writing::fresh && (right == Operand::out || addend == Operand::out);
    const Ends ends =
        addEnds(f, "left", "out", {shape.rows, shape.columns, readsOut ? Writing::accumulate : shape.writing});
    const auto add = [&](const char* name, Operand operand) {
      if (operand == Operand::absent) return Tensor{};
      return operand == Operand::out ? ends.to
                                     : f.input(name, operand == Operand::oneRow ? 1 : shape.rows, shape.columns);
    };
    f.ops.emplace_back(MultiplyAdd{ends.from, add("right", right), add("addend", addend), ends.to, scale});
    f.exact = right == Operand::absent && addend == Operand::absent && scale == 1;
  };
  constexpr std::array kOperands{"absent", "whole", "one-row", "out"};
  return {"multiplyAdd",
          text(describe(shape), " right=", kOperands.at(static_cast<size_t>(right)),
               " addend=", kOperands.at(static_cast<size_t>(addend)), " scale=", scale),
          build};
}

Case dropout(const ElementShape& shape, float rate, int sharing) {
  const auto build = [=](Fixture& f) {
    constexpr uint32_t kSeed = 0xfeedbeef;
    const bool accumulate = shape.writing == Writing::accumulate;
    std::vector<int32_t> keys(shape.rows);
    for (int row = 0; sharing > 0 && row < shape.rows; ++row) keys[row] = INT_MAX - row / sharing;
    const Indices maskRows = sharing > 0 ? f.indices("maskRows", keys) : Indices{};
    const auto [values, out] = addEnds(f, "values", "out", shape);
    const auto [outGradient, gradient] = addEnds(f, "outGradient", "gradient", shape);
    f.ops = {Dropout{values, out, rate, kSeed, maskRows, accumulate},
             Dropout{outGradient, gradient, rate, kSeed, maskRows, accumulate}};
    f.seeds = {{out, outGradient}};
    f.derivatives = {{values, gradient, accumulate}};
  };
  return {"dropout", text(describe(shape), " rate=", rate, " sharing=", sharing), build, shape.rows > 0};
}

}  // namespace dynctx::test
