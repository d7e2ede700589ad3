#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "cases/cases.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

constexpr int kSpareRows = 5;  // that an op must leave alone

// The gather that is the backward pass of reading `members`, each on behalf of one row of `gradient`.
Gather scatter(Fixture& f, const Tensor& gradient, const std::vector<int32_t>& members,
               const std::vector<int32_t>& owners, const Tensor& out) {
  const Transposed transposed(members);
  return {gradient,
          f.indices("transposedOffsets", transposed.offsets),
          f.indices("transposedMembers", transposed.reorder(owners)),
          {},
          f.indices("targets", transposed.values),
          out,
          true};
}

Tensor withPoisonedPadding(const Tensor& tensor, Extent d) {
  for (int row = 0; row < tensor.rows; ++row) {
    std::fill(tensor.row(row) + d.size, tensor.row(row) + d.padded, std::bit_cast<float>(kPoison));
  }
  return tensor;
}

void sprinkleNans(Fixture& f, const Tensor& tensor) {
  transform(tensor,
            [&](float value) { return f.random.uniform() > 0.5F ? std::numeric_limits<float>::quiet_NaN() : value; });
  f.hasNans = true;
}

LayerNormForward addLayerNorm(Fixture& f, int rows, Extent d, float mean) {
  const Tensor input = f.input("input", rows, d);
  transform(input, [=](float value) { return value + mean; });
  const LayerNormForward op{withPoisonedPadding(input, d), static_cast<uint32_t>(d.size), 1e-3F,
                            f.output("out", rows, d), f.output("inverseDeviations", rows, 1)};
  f.ops.emplace_back(op);
  return op;
}

GroupMaxForward addGroupMax(Fixture& f, Extent d, const Groups& groups, bool winners, bool ties) {
  constexpr int kSources = 23;
  const GroupMaxForward op{f.input("source", kSources, d, 3), f.indices("offsets", groups.offsets()),
                           f.indices("members", f.random.draws(groups.total(), kSources)),
                           f.output("out", groups.count(), d),
                           winners ? f.output("winners", groups.count(), d.total()) : Tensor{}};
  if (ties) transform(op.source, [](float value) { return std::round(value); });
  f.ops.emplace_back(op);
  return op;
}

MaxPoolForward addMaxPool(Fixture& f, int rows, Extent d, bool ties) {
  const MaxPoolForward op{f.inPlace("state", rows + kSpareRows, d),
                          f.indices("rows", f.random.distinct(rows, rows + kSpareRows)), f.input("values", rows, d),
                          f.output("won", rows, d.total() / kBlock)};
  if (ties) {
    // Rounding leaves -1, 1, and zeros of both signs.
    for (const Tensor& tensor : {op.state, op.values}) transform(tensor, [](float value) { return std::round(value); });
  }
  f.ops.emplace_back(op);
  return op;
}

RowDot addRowDot(Fixture& f, int rows, Extent d) {
  const int partners = rows / 4 + 2;
  const RowDot op{f.input("left", rows, d), f.input("right", partners, d),
                  f.indices("partners", f.random.draws(rows, partners)), f.output("out", rows, 1)};
  f.ops.emplace_back(op);
  return op;
}

}  // namespace

Case gather(const GatherShape& shape) {
  const auto build = [=](Fixture& f) {
    const Groups& groups = shape.groups;
    const bool single = groups.longest() == 1 && groups.total() == groups.count();
    const int rows = groups.count() + (shape.targeted ? kSpareRows : 0);
    f.ops.emplace_back(
        Gather{f.input("source", shape.sources, shape.d), single ? Indices{} : f.indices("offsets", groups.offsets()),
               f.indices("members", f.random.draws(groups.total(), shape.sources)),
               shape.weighted ? f.input("weights", groups.total(), 1) : Tensor{},
               shape.targeted ? f.indices("targets", f.random.distinct(groups.count(), rows)) : Indices{},
               shape.accumulate ? f.inPlace("out", rows, shape.d) : f.output("out", rows, shape.d), shape.accumulate});
    f.exact = single && !shape.weighted && !shape.accumulate;
  };
  return {"gather",
          text("d=", shape.d, " groups=", shape.groups, when(shape.weighted, " weighted"),
               when(shape.targeted, " targeted"), when(shape.accumulate, " accumulate")),
          build};
}

Case gatherBackward(Extent d, const Groups& groups) {
  const auto build = [=](Fixture& f) {
    constexpr int kSources = 11;
    const std::vector<int32_t> members = f.random.draws(groups.total(), kSources);
    const Derivative source{f.input("source", kSources, d), f.inPlace("sourceGradient", kSources, d), true};
    const Derivative out{f.output("out", groups.count(), d), f.input("outGradient", groups.count(), d)};
    f.ops.emplace_back(
        Gather{source.value, f.indices("offsets", groups.offsets()), f.indices("members", members), {}, {}, out.value});
    f.ops.emplace_back(scatter(f, out.gradient, members, groups.owners(), source.gradient));
    f.seeds = {out};
    f.derivatives = {source};
  };
  return {"gather", text("backward d=", d, " groups=", groups), build, true};
}

Case layerNormForward(int rows, Extent d, float mean) {
  return {"layerNormForward", text("rows=", rows, " d=", d, " mean=", mean),
          [=](Fixture& f) { addLayerNorm(f, rows, d, mean); }};
}

Case layerNormBackward(int rows, Extent d, bool accumulate) {
  const auto build = [=](Fixture& f) {
    const LayerNormForward forward = addLayerNorm(f, rows, d, 0);
    const Tensor outGradient = withPoisonedPadding(f.input("outGradient", rows, d), d);
    const Tensor gradient = accumulate ? f.inPlace("gradient", rows, d.total()) : f.output("gradient", rows, d);
    f.ops.emplace_back(
        LayerNormBackward{forward.out, forward.size, forward.inverseDeviations, outGradient, gradient, accumulate});
    const auto unpadded = [&](const Tensor& tensor) { return Tensor{tensor.data, rows, d.size, tensor.stride}; };
    f.seeds = {{unpadded(forward.out), unpadded(outGradient)}};
    f.derivatives = {{forward.input, gradient, accumulate}};
  };
  return {"layerNormBackward", text("rows=", rows, " d=", d, when(accumulate, " accumulate")), build, rows > 0};
}

Case groupMaxForward(Extent d, const Groups& groups, bool winners) {
  return {"groupMaxForward", text("d=", d, " groups=", groups, when(winners, " winners")), [=](Fixture& f) {
            addGroupMax(f, d, groups, winners, true);
            f.exact = true;
          }};
}

Case groupMaxBackward(Extent d, const Groups& groups, bool ties) {
  const auto build = [=](Fixture& f) {
    const GroupMaxForward forward = addGroupMax(f, d, groups, true, ties);
    const Transposed byRow({forward.members.host, forward.members.host + forward.members.count});
    const Derivative out{forward.out, f.input("outGradient", groups.count(), d)};
    const Derivative source{forward.source, f.inPlace("gradient", forward.source.rows, d), true};
    f.ops.emplace_back(GroupMaxBackward{forward.winners, f.indices("usedRows", byRow.values),
                                        f.indices("rowOffsets", byRow.offsets), f.indices("rowLinks", byRow.positions),
                                        f.indices("rowGroups", byRow.reorder(groups.owners())), out.gradient,
                                        source.gradient});
    f.seeds = {out};
    f.derivatives = {source};
  };
  return {"groupMaxBackward", text("d=", d, " groups=", groups, when(ties, " ties")), build,
          groups.total() > 0 && !ties};
}

Case maxPoolForward(int rows, Extent d, bool ties) {
  return {"maxPoolForward", text("rows=", rows, " d=", d, when(ties, " ties")), [=](Fixture& f) {
            addMaxPool(f, rows, d, ties);
            f.exact = true;
          }};
}

Case maxPoolBackward(int rows, Extent d, bool ties) {
  const auto build = [=](Fixture& f) {
    const MaxPoolForward forward = addMaxPool(f, rows, d, ties);
    const Derivative state{forward.state, f.inPlace("stateGradient", forward.state.rows, d)};
    const Derivative values{forward.values, f.inPlace("valueGradient", rows, d), true};
    f.ops.emplace_back(MaxPoolBackward{state.gradient, forward.rows, values.gradient, forward.won});
    f.seeds = {state};
    f.derivatives = {state, values};
  };
  // Padding ties too, but its gradient is zero.
  return {"maxPoolBackward", text("rows=", rows, " d=", d, when(ties, " ties")), build, rows > 0 && !ties};
}

Case groupMaxOfNans() {
  return {"groupMaxForward", "of NaN", [](Fixture& f) {
            sprinkleNans(f, addGroupMax(f, 48, {3, 0, 1, 6, 2}, true, false).source);
            f.exact = true;
          }};
}

Case maxPoolOfNans() {
  return {"maxPoolForward", "of NaN", [](Fixture& f) {
            const MaxPoolForward op = addMaxPool(f, 5, 48, false);
            for (const Tensor& tensor : {op.state, op.values}) sprinkleNans(f, tensor);
            f.exact = true;
          }};
}

Case rowDot(int rows, Extent d) {
  return {"rowDot", text("rows=", rows, " d=", d), [=](Fixture& f) { addRowDot(f, rows, d); }};
}

Case rowDotBackward(int rows, Extent d) {
  const auto build = [=](Fixture& f) {
    const RowDot forward = addRowDot(f, rows, d);
    const Derivative out{forward.out, f.input("outGradient", rows, 1)};
    const Derivative left{forward.left, f.output("leftGradient", rows, d)};
    const Derivative right{forward.right, f.inPlace("rightGradient", forward.right.rows, d), true};
    f.ops.emplace_back(Gather{right.value, {}, forward.partners, out.gradient, {}, left.gradient});

    const std::vector<int32_t> partners(forward.partners.host, forward.partners.host + rows);
    Gather toRight = scatter(f, left.value, partners, Groups::ragged(rows, 1, 1).owners(), right.gradient);
    toRight.weights = f.input("weights", rows, 1);
    for (int i = 0; i < rows; ++i) toRight.weights.data[i] = out.gradient.data[toRight.members[i]];
    f.ops.emplace_back(toRight);
    f.seeds = {out};
    f.derivatives = {left, right};
  };
  return {"rowDot", text("backward rows=", rows, " d=", d), build, true};
}

}  // namespace dynctx::test
