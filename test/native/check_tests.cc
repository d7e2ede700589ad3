#include <climits>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <type_traits>

#include "core/error.h"
#include "harness/text.h"
#include "suites.h"

namespace dynctx::test {
namespace {

// A case's last op, which passes its check until a test spoils it.
class Specimen {
 public:
  explicit Specimen(const Case& which) {
    which.build(fixture_);
    image_.reset(static_cast<float*>(std::aligned_alloc(kBlock * sizeof(float), fixture_.imageSize() * sizeof(float))));
    op = fixture_.opsAt(image_.get()).back();
    check(op);
  }

  void expectRefusal(std::string_view words) const {
    const std::string opening = std::visit([](const auto& which) { return text(which.kName, ": expected "); }, op);
    try {
      check(op);
    } catch (const Error& error) {
      const std::string_view message = error.what();
      const bool named = message.starts_with(opening) && message.find(words) != std::string_view::npos;
      if (named && error.code() == std::string_view("INVALID_OP")) return;
      throw Failure(text("  expected a refusal with '", words, "', got ", error.code(), ": ", message, "\n"));
    }
    throw Failure(text("  expected a refusal with '", words, "', but the op passed\n"));
  }

  Op op;

 private:
  Fixture fixture_{Spacing::dense};
  std::unique_ptr<float, void (*)(void*)> image_{nullptr, std::free};
};

int32_t& entry(const Indices& list, int index) { return const_cast<int32_t*>(list.host)[index]; }
void repeat(const Indices& list) { entry(list, 1) = list.host[0]; }

// No entry of any list may be far out of range, and no tensor may be too narrow, whatever the op.
void spoilEveryField(const Case& which) {
  Specimen specimen(which);
  const auto tryValue = [&](int& field, int value, const std::string& words) {
    const int valid = std::exchange(field, value);
    specimen.expectRefusal(words);
    field = valid;
  };
  const auto spoil = [&]<class Field>(Field& field) {
    if constexpr (std::is_same_v<Field, Indices>) {
      if (field.count == 0) return;
      int32_t& last = entry(field, field.count - 1);
      tryValue(last, -1, "got -1");
      // Dropout's list is only hashed, so it has no upper limit.
      if (!std::holds_alternative<Dropout>(specimen.op)) tryValue(last, INT_MAX, text("got ", INT_MAX));
    } else if constexpr (std::is_same_v<Field, Tensor>) {
      if (field) tryValue(field.columns, field.columns - 1, "");
    }
  };
  std::visit([&](auto& op) { std::apply([&](auto&... fields) { (spoil(fields), ...); }, op.fields()); }, specimen.op);
}

// Adds tests that each spoil one valid op in one way.
template <class Kind>
struct Refusals {
  std::vector<Test>& tests;
  Case valid;

  void operator()(const char* words, void (*spoil)(Kind&)) const {
    tests.push_back({text("check ", Kind::kName), text("'", words, "'"), [valid = valid, words, spoil] {
                       Specimen specimen(valid);
                       spoil(std::get<Kind>(specimen.op));
                       specimen.expectRefusal(words);
                     }});
  }
};

void addProductRefusals(std::vector<Test>& tests) {
  const Refusals<Pack> packing{tests, pack(128, 16, Layout::recurrent)};
  packing("packed to have 128 rows, got 64", [](Pack& op) { op.packed.rows = 64; });
  packing("packed to be contiguous", [](Pack& op) { op.packed.stride = 32; });
  packing("4 or 8 times 16 recurrent rows, got 96", [](Pack& op) { op.weight.rows = op.packed.rows = 96; });

  const Refusals<Linear> product{tests, linear({.rows = 3, .inputs = 32, .outputs = 48, .bias = true})};
  product("input, got none", [](Linear& op) { op.input = {}; });
  product("input to have 32 columns, got 16", [](Linear& op) { op.input.columns = 16; });
  product("out to have 3 rows, got 2", [](Linear& op) { op.out.rows = 2; });
  product("with stride 56", [](Linear& op) { op.out.stride = 56; });
  product("at an odd address", [](Linear& op) { op.bias.data += 4; });
  product("neither bias nor activation with accumulate", [](Linear& op) { op.accumulate = true; });
  product("bias in float32, got bf16", [](Linear& op) { op.bias.half = true; });
  product("out in float32 with accumulate", [](Linear& op) { op.out.half = op.accumulate = true; });
  product("identity, tanh or relu", [](Linear& op) { op.activation = Function::sigmoid; });

  const Refusals<WeightGradient> gradient{tests, weightGradient({3, 32, 48})};
  gradient("outputGradient to have 3 rows, got 2", [](WeightGradient& op) { op.outputGradient.rows = 2; });
  gradient("out to have 48 rows, got 32", [](WeightGradient& op) { op.out.rows = 32; });
}

void addElementwiseRefusals(std::vector<Test>& tests) {
  const Refusals<Map> mapping{tests, map(Function::exp, {3, 5})};
  mapping("out to have 3 rows, got 2", [](Map& op) { op.out.rows = 2; });

  const Refusals<MultiplyAdd> multiplying{tests, multiplyAdd({3, 5}, Operand::whole, Operand::oneRow)};
  multiplying("right to have 3 rows, got 2", [](MultiplyAdd& op) { op.right.rows = 2; });
  multiplying("addend to have 3 rows, got 0", [](MultiplyAdd& op) { op.addend.rows = 0; });
  multiplying("out to have 3 rows, got 1", [](MultiplyAdd& op) { op.out.rows = 1; });

  const Refusals<Dropout> dropping{tests, dropout({2, 16}, 0.5F, 1)};
  dropping("a rate from 0 to below 1, got 1", [](Dropout& op) { op.rate = 1; });
  dropping("a rate from 0 to below 1, got nan", [](Dropout& op) { op.rate = NAN; });
  dropping("2 maskRows, got 1", [](Dropout& op) { op.maskRows.count = 1; });
}

void addRowRefusals(std::vector<Test>& tests) {
  const Refusals<Gather> gathering{tests, gather({.d = 16, .groups = {2, 1, 3}, .weighted = true, .targeted = true})};
  gathering("members from 0 to 22, got 23", [](Gather& op) { entry(op.members, 0) = 23; });
  gathering("offsets to run from 0 to 6", [](Gather& op) { entry(op.offsets, 3) = 5; });
  gathering("groups of at least 0 in offsets, got -1", [](Gather& op) { entry(op.offsets, 1) = 4; });
  gathering("distinct targets", [](Gather& op) { repeat(op.targets); });
  gathering("weights to have 6 rows, got 5", [](Gather& op) { op.weights.rows = 5; });
  gathering("weights to have stride 1, got 2", [](Gather& op) { op.weights.stride = 2; });

  const Refusals<Gather> ofScalars{tests, gather({1, {2, 1}})};
  ofScalars("source to have stride 1, got 2", [](Gather& op) { op.source.stride = 2; });
  ofScalars("out to have 1 columns, got 16", [](Gather& op) { op.out.columns = 16; });

  const Refusals<LayerNormForward> normalising{tests, layerNormForward(2, 16)};
  normalising("a size from 1 to 16, got 0", [](LayerNormForward& op) { op.size = 0; });
  normalising("a size from 1 to 16, got 17", [](LayerNormForward& op) { op.size = 17; });
  normalising("an epsilon of at least 0, got nan", [](LayerNormForward& op) { op.epsilon = NAN; });
  normalising("inverseDeviations to have 2 rows, got 1", [](LayerNormForward& op) { op.inverseDeviations.rows = 1; });

  const Refusals<GroupMaxBackward> maximum{tests, groupMaxBackward(16, {3, 2})};
  maximum("winners, got none", [](GroupMaxBackward& op) { op.winners = {}; });
  maximum("distinct usedRows", [](GroupMaxBackward& op) { repeat(op.usedRows); });
  maximum("rowGroups from 0 to 1, got 2", [](GroupMaxBackward& op) { entry(op.rowGroups, 0) = 2; });
  maximum("at most 16777216 links", [](GroupMaxBackward& op) { op.rowLinks.count = (1 << 24) + 1; });

  const Refusals<MaxPoolForward> pooling{tests, maxPoolForward(3, 32, false)};
  pooling("distinct rows", [](MaxPoolForward& op) { repeat(op.rows); });
  pooling("won to have 3 rows, got 2", [](MaxPoolForward& op) { op.won.rows = 2; });

  const Refusals<RowDot> dotting{tests, rowDot(4, 16)};
  dotting("4 partners, got 3", [](RowDot& op) { op.partners.count = 3; });
}

void addLstmRefusals(std::vector<Test>& tests) {
  const LstmShape shape{.d = 16, .sequences = {3, 2}, .initial = true};
  const Refusals<LstmForward> forward{tests, lstmForward(shape)};
  forward("an input to project only outside training", [](LstmForward& op) { op.input = op.states; });
  forward("input in float32, got bf16", [](LstmForward& op) {
    op.training = false;
    op.input = op.states;
    op.input.half = true;
  });
  forward("input to have 16 columns, got 32", [](LstmForward& op) {
    op.training = false;
    op.input = op.states;
    op.inputPacked = op.packed;
  });
  forward("the longest sequence first, got length 3 after 2",
          [](LstmForward& op) { entry(op.sequences.offsets, 1) = 2; });
  forward("groups of at least 1 in offsets, got 0", [](LstmForward& op) { entry(op.sequences.offsets, 1) = 5; });
  forward("distinct sources", [](LstmForward& op) { repeat(op.sequences.sources); });
  forward("gates to have 128 columns, got 64", [](LstmForward& op) { op.gates.columns = 64; });
  forward("cells to have 5 rows, got 4", [](LstmForward& op) { op.cells.rows = 4; });
  forward("both or neither of initialStates and initialCells", [](LstmForward& op) { op.initialCells = {}; });

  const Refusals<LstmBackward> backward{tests, lstmBackward(shape)};
  backward("distinct sources", [](LstmBackward& op) { repeat(op.sequences.sources); });
  backward("cellGradient to have 2 rows, got 1", [](LstmBackward& op) { op.cellGradient.rows = 1; });
  backward("both or neither of initialCells", [](LstmBackward& op) { op.initialStateGradient = {}; });
}

void addSoftmaxRefusals(std::vector<Test>& tests) {
  const Refusals<AttentionBackward> attending{tests, attentionBackward({.d = 16, .groups = {3, 2}, .additive = true})};
  attending("values to have 19 rows, got 18", [](AttentionBackward& op) { op.attention.values.rows = 18; });
  attending("distinct usedKeys", [](AttentionBackward& op) { repeat(op.usedKeys); });
  attending("keyGroups from 0 to 1, got 2", [](AttentionBackward& op) { entry(op.keyGroups, 0) = 2; });
  attending("both or neither of vector and vectorGradient", [](AttentionBackward& op) { op.vectorGradient = {}; });

  const Refusals<DenseAttentionBackward> dense{
      tests, denseAttentionBackward({.d = 16, .groups = {3, 2}, .valueSize = 32, .weightGradient = true}, {4, 5})};
  dense("12 weights for sequence 0, got 11",
        [](DenseAttentionBackward& op) { entry(op.attention.weightOffsets, 1) = 11; });
  dense("3 keyOffsets, got 2", [](DenseAttentionBackward& op) {
    entry(op.attention.keyOffsets, 1) = 9;
    op.attention.keyOffsets.count = 2;
  });
  dense("weightGradient to have 22 rows, got 21", [](DenseAttentionBackward& op) { op.weightGradient.rows = 21; });
  dense("valueGradient to have 32 columns, got 16",
        [](DenseAttentionBackward& op) { op.valueGradient = op.keyGradient; });

  const Refusals<LogSoftmaxBackward> softmax{tests, logSoftmaxBackward({2, 4})};
  softmax("offsets to run from 0 to 6", [](LogSoftmaxBackward& op) { entry(op.offsets, 2) = 5; });
  softmax("gradient to have 6 rows, got 5", [](LogSoftmaxBackward& op) { op.gradient.rows = 5; });
}

void addWordRefusals(std::vector<Test>& tests) {
  const Refusals<WordLoss> loss{tests, wordLoss({2, Extent(20, 16)}, 0)};
  loss("1 to 32 words, got 33", [](WordLoss& op) { op.words = 33; });
  loss("answers from 0 to 19, got 20", [](WordLoss& op) { entry(op.answers, 0) = 20; });
  loss("smoothing from 0 to below 1, got 1", [](WordLoss& op) { op.smoothing = 1; });

  const Refusals<TopWords> top{tests, topWords({2, 16}, 4)};
  top("1 to 16 words, got 0", [](TopWords& op) { op.words = 0; });
  top("1 to 3 choices a row, got 4", [](TopWords& op) { op.words = 3; });

  const Refusals<ClueDistances> measuring{tests, clueDistances({2, 1}, {3, 0}, 30)};
  measuring("endPlaces from 0 to 5, got 6", [](ClueDistances& op) { entry(op.endPlaces, 2) = 6; });
  measuring("3 clueOffsets, got 2", [](ClueDistances& op) { op.clueOffsets.count = 2; });
  measuring("out to have 14 columns, got 13", [](ClueDistances& op) { op.out.columns = 13; });
}

void addOptimizerRefusals(std::vector<Test>& tests) {
  const Refusals<SquaredNorm> norm{tests, squaredNorm(2, 16, 1)};
  norm("at least one partial", [](SquaredNorm& op) { op.partials.rows = 0; });

  const Refusals<Update> step{tests, update({.rule = Rule::rmsprop, .rows = 3, .d = 16, .sparse = true, .idle = true})};
  step("distinct rows", [](Update& op) { repeat(op.rows); });
  step("gradient to have 3 rows, got 2", [](Update& op) { op.gradient.rows = 2; });
  step("move, got none", [](Update& op) { op.move = {}; });
  step("idle only with RMSProp", [](Update& op) { op.rule = Rule::adam; });
}

}  // namespace

void addCheckTests(std::vector<Test>& tests, const Table& table) {
  tests.push_back({"check", "every field of every small case", [&table] {
                     for (const Case& which : table.small) spoilEveryField(which);
                   }});
  addProductRefusals(tests);
  addElementwiseRefusals(tests);
  addRowRefusals(tests);
  addLstmRefusals(tests);
  addSoftmaxRefusals(tests);
  addWordRefusals(tests);
  addOptimizerRefusals(tests);
}

}  // namespace dynctx::test
