#include <cmath>

#include "cases/cases.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

constexpr float kScale = 0.5F;

bool keysAreQueries(const AttentionShape& shape) {
  return shape.shared == Shared::queriesAndKeys || shape.shared == Shared::all;
}
bool valuesAreKeys(const AttentionShape& shape) {
  return shape.shared == Shared::keysAndValues || shape.shared == Shared::all;
}

std::string describe(const AttentionShape& shape) {
  return text(shape.additive ? "additive" : "dot", " d=", shape.d, " e=", shape.valueSize, " groups=", shape.groups,
              when(keysAreQueries(shape), " queries-are-keys"), when(valuesAreKeys(shape), " keys-are-values"),
              when(shape.extreme, " extreme"), when(shape.weightGradient, " weight-gradient"));
}

// Keeps scores near 1.
float unitScores(const AttentionShape& shape) {
  return 3 / kScale / std::sqrt(static_cast<float>(shape.d.size * shape.d.repeats));
}

// Adds what both kinds of attention have, and returns the output.
template <class Kind>
Tensor addOperands(Fixture& f, Kind& attention, const AttentionShape& shape, int queries, int keys, int links) {
  // A query's score with itself must not drown the others.
  const float spread = keysAreQueries(shape) ? unitScores(shape) / 3 : unitScores(shape);
  attention.queries = f.input("queries", queries, shape.d, shape.additive || shape.extreme ? 1 : spread);
  attention.keys = keysAreQueries(shape) ? attention.queries : f.input("keys", keys, shape.d);
  attention.values = valuesAreKeys(shape) ? attention.keys : f.input("values", keys, shape.valueSize);
  attention.weights = f.output("weights", links, 1);
  attention.scale = kScale;
  if (shape.extreme) {
    // Whole numbers, so that the scores are exact however large they are.
    for (const Tensor& tensor : {attention.queries, attention.keys}) {
      transform(tensor, [](float value) { return std::round(10 * value); });
    }
  }
  return f.output("out", queries, shape.valueSize);
}

template <class Backward, class Forward>
Backward withGradients(Fixture& f, const Forward& forward, const AttentionShape& shape, Wanted wanted) {
  const auto gradientOf = [&](bool isWanted, const char* name, const Tensor& tensor, Extent d) {
    return isWanted ? f.derivatives.emplace_back(Derivative{tensor, f.inPlace(name, tensor.rows, d), true}).gradient
                    : Tensor{};
  };
  const auto& attention = forward.attention;
  Backward op;
  op.attention = attention;
  op.outGradient = f.input("outGradient", forward.out.rows, shape.valueSize);
  f.seeds = {{forward.out, op.outGradient}};
  if (shape.weightGradient) {
    op.weightGradient = f.input("weightGradient", attention.weights.rows, 1);
    f.seeds.push_back({attention.weights, op.weightGradient});
  }
  op.scoreGradient = f.output("scoreGradient", attention.weights.rows, 1);
  op.queryGradient = gradientOf(wanted.queries, "queryGradient", attention.queries, shape.d);
  op.keyGradient =
      keysAreQueries(shape) ? op.queryGradient : gradientOf(wanted.keys, "keyGradient", attention.keys, shape.d);
  op.valueGradient = valuesAreKeys(shape)
                         ? op.keyGradient
                         : gradientOf(wanted.values, "valueGradient", attention.values, shape.valueSize);
  return op;
}

AttentionForward addForward(Fixture& f, const AttentionShape& shape) {
  const Groups& groups = shape.groups;
  const int keys = keysAreQueries(shape) ? groups.count() : shape.keys;
  AttentionForward op;
  op.out = addOperands(f, op.attention, shape, groups.count(), keys, groups.total());
  if (shape.additive) op.attention.vector = f.input("vector", 1, shape.d, unitScores(shape));
  op.attention.offsets = f.indices("offsets", groups.offsets());
  op.attention.members = f.indices("members", f.random.draws(groups.total(), keys));
  f.ops.emplace_back(op);
  return op;
}

DenseAttentionForward addDenseForward(Fixture& f, const AttentionShape& shape, const Groups& keys) {
  std::vector<int> products(keys.count());
  for (int i = 0; i < keys.count(); ++i) products[i] = shape.groups.size(i) * keys.size(i);
  const Groups links(products);
  DenseAttentionForward op;
  op.out = addOperands(f, op.attention, shape, shape.groups.total(), keys.total(), links.total());
  op.attention.queryOffsets = f.indices("queryOffsets", shape.groups.offsets());
  op.attention.keyOffsets = f.indices("keyOffsets", keys.offsets());
  op.attention.weightOffsets = f.indices("weightOffsets", links.offsets());
  f.ops.emplace_back(op);
  return op;
}

LogSoftmax addLogSoftmax(Fixture& f, const Groups& groups, float spread) {
  const LogSoftmax op{f.input("scores", groups.total(), 1, spread), f.indices("offsets", groups.offsets()),
                      f.output("out", groups.total(), 1)};
  f.ops.emplace_back(op);
  return op;
}

}  // namespace

Case attentionForward(const AttentionShape& shape) {
  return {"attentionForward", describe(shape), [=](Fixture& f) { addForward(f, shape); }};
}

Case attentionBackward(const AttentionShape& shape) {
  const auto build = [=](Fixture& f) {
    auto op = withGradients<AttentionBackward>(f, addForward(f, shape), shape, {});
    const Indices& members = op.attention.members;
    const Transposed byKey({members.host, members.host + members.count});
    op.usedKeys = f.indices("usedKeys", byKey.values);
    op.keyOffsets = f.indices("keyOffsets", byKey.offsets);
    op.keyLinks = f.indices("keyLinks", byKey.positions);
    op.keyGroups = f.indices("keyGroups", byKey.reorder(shape.groups.owners()));
    if (shape.additive) {
      op.vectorGradient = f.output("vectorGradient", shape.groups.count(), shape.d);
      f.derivatives.push_back({op.attention.vector, op.vectorGradient});
    }
    f.ops.emplace_back(op);
  };
  return {"attentionBackward", describe(shape), build, shape.groups.total() > 0};
}

Case denseAttentionForward(const AttentionShape& shape, const Groups& keys) {
  return {"denseAttentionForward", text(describe(shape), " keys=", keys),
          [=](Fixture& f) { addDenseForward(f, shape, keys); }};
}

Case denseAttentionBackward(const AttentionShape& shape, const Groups& keys, Wanted wanted) {
  const auto build = [=](Fixture& f) {
    f.ops.emplace_back(withGradients<DenseAttentionBackward>(f, addDenseForward(f, shape, keys), shape, wanted));
  };
  return {"denseAttentionBackward",
          text(describe(shape), " keys=", keys, when(!wanted.queries, " fixed-queries"),
               when(!wanted.keys, " fixed-keys"), when(!wanted.values, " fixed-values")),
          build, keys.total() > 0};
}

Case logSoftmax(const Groups& groups, float spread) {
  return {"logSoftmax", text("groups=", groups, " spread=", spread),
          [=](Fixture& f) { addLogSoftmax(f, groups, spread); }};
}

Case logSoftmaxBackward(const Groups& groups, float spread) {
  const auto build = [=](Fixture& f) {
    const LogSoftmax forward = addLogSoftmax(f, groups, spread);
    const Derivative out{forward.out, f.input("outGradient", groups.total(), 1)};
    const Derivative scores{forward.scores, f.inPlace("gradient", groups.total(), 1), true};
    f.ops.emplace_back(LogSoftmaxBackward{out.value, forward.offsets, out.gradient, scores.gradient});
    f.seeds = {out};
    f.derivatives = {scores};
  };
  return {"logSoftmaxBackward", text("groups=", groups, " spread=", spread), build, groups.total() > 0};
}

}  // namespace dynctx::test
