#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "cases/cases.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

std::string describe(const ProductShape& shape) {
  return text("rows=", shape.rows, " ", shape.inputs, "->", shape.outputs, when(shape.transposed, " transposed"),
              when(shape.bias, " bias"),
              when(shape.activation != Function::identity, text(" ", nameOf(shape.activation)).c_str()),
              when(shape.accumulate, " accumulate"));
}

// The weight and the input of a case that `linear` builds.
std::pair<Tensor, Tensor> addLinear(Fixture& f, const ProductShape& shape) {
  linear(shape).build(f);
  return {std::get<Pack>(f.ops.front()).weight, std::get<Linear>(f.ops.back()).input};
}

}  // namespace

float unitGain(Extent inputs) { return std::sqrt(3.0F / static_cast<float>(inputs.size * inputs.repeats)); }

Case pack(Extent rows, Extent columns, Layout layout) {
  constexpr std::array kLayouts{"plain", "transposed", "recurrent", "recurrentTransposed"};
  return {"pack", text(kLayouts.at(static_cast<size_t>(layout)), " ", columns, "->", rows),
          [=](Fixture& f) { f.pack(f.input("weight", rows, columns), layout); }};
}

Case linear(const ProductShape& shape) {
  return {"linear", describe(shape), [=](Fixture& f) {
            const auto& [rows, inputs, outputs, transposed, bias, activation, accumulate] = shape;
            const Tensor packed = transposed
                                      ? f.pack(f.input("weight", inputs, outputs, unitGain(inputs)), Layout::transposed)
                                      : f.pack(f.input("weight", outputs, inputs, unitGain(inputs)), Layout::plain);
            f.ops.emplace_back(Linear{
                f.input("input", rows, inputs), packed, bias ? f.input("bias", 1, outputs) : Tensor{},
                accumulate ? f.inPlace("out", rows, outputs) : f.output("out", rows, outputs), activation, accumulate});
          }};
}

Case linearOfWholeNumbers(const ProductShape& shape) {
  const auto build = [=](Fixture& f) {
    const auto [weight, input] = addLinear(f, shape);
    for (int row = 0; row < weight.rows; ++row) {
      for (int column = 0; column < weight.columns; ++column) {
        const int output = shape.transposed ? column : row;
        weight.row(row)[column] = std::ldexp(std::round(f.random.uniform()), output % 3);
      }
    }
    for (int row = 0; row < input.rows; ++row) {
      float* values = input.row(row);
      const auto lowest = static_cast<float>(-(row * 127 % 255));
      std::generate_n(values, input.columns, [&] { return lowest + std::round(127 * (f.random.uniform() + 1)); });
      values[row % input.columns] = lowest;
      values[(row + 1) % input.columns] = lowest + 254;
      std::for_each_n(values, input.columns, [=](float& value) { value = std::ldexp(value, row % 4); });
    }
    f.representable = true;
  };
  return {"linear", text(describe(shape), " whole numbers"), build};
}

Case linearOfLargestSums(int inputs) {
  return {"linear", text("largest sums of ", inputs), [=](Fixture& f) {
            const auto [weight, input] = addLinear(f, {1, inputs, kBlock});
            for (const Tensor& operand : {weight, input}) transform(operand, [](float /*value*/) { return 1.0F; });
            f.representable = true;
          }};
}

Case linearOfNans() {
  return {"linear", "of NaN", [](Fixture& f) {
            const auto [weight, input] =
                addLinear(f, {.rows = 7, .inputs = 48, .outputs = 32, .activation = Function::tanh});
            weight.row(19)[5] = input.row(2)[21] = std::numeric_limits<float>::quiet_NaN();
            f.hasNans = true;
          }};
}

Case weightGradient(const ProductShape& shape) {
  return {"weightGradient", describe(shape), [=](Fixture& f) {
            f.ops.emplace_back(WeightGradient{f.input("outputGradient", shape.rows, shape.outputs),
                                              f.input("input", shape.rows, shape.inputs),
                                              f.inPlace("out", shape.outputs, shape.inputs)});
          }};
}

Case layer(const ProductShape& shape) {
  const auto build = [=](Fixture& f) {
    const auto withGradient = [&](const char* name, const char* gradient, Extent rows, Extent columns, float scale) {
      return f.derivatives.emplace_back(
          Derivative{f.input(name, rows, columns, scale), f.inPlace(gradient, rows, columns), true});
    };
    const Derivative input = withGradient("input", "inputGradient", shape.rows, shape.inputs, 1);
    const Derivative weight =
        withGradient("weight", "weightGradient", shape.outputs, shape.inputs, unitGain(shape.inputs));
    const Derivative bias = withGradient("bias", "biasGradient", 1, shape.outputs, 1);
    const Tensor out = f.output("out", shape.rows, shape.outputs);
    const Tensor outGradient = f.inPlace("outGradient", shape.rows, shape.outputs);
    f.seeds.push_back({out, outGradient});

    f.ops.emplace_back(Linear{input.value, f.pack(weight.value, Layout::plain), bias.value, out, Function::tanh});
    f.ops.emplace_back(MapBackward{Function::tanh, out, outGradient, outGradient});
    f.ops.emplace_back(Linear{outGradient, f.pack(weight.value, Layout::transposed), {}, input.gradient, {}, true});
    f.ops.emplace_back(SumRows{outGradient, bias.gradient});
    f.ops.emplace_back(WeightGradient{outGradient, input.value, weight.gradient});
  };
  return {"layer", describe(shape), build, true};
}

Case sumRows(int rows, Extent d) {
  return {"sumRows", text("rows=", rows, " d=", d),
          [=](Fixture& f) { f.ops.emplace_back(SumRows{f.input("values", rows, d), f.inPlace("out", 1, d)}); }};
}

}  // namespace dynctx::test
