#include "cases/table.h"

#include <array>
#include <utility>

namespace dynctx::test {
namespace {

// Odd sizes, padded to a CPU's alignment of 16 and to a GPU's of 32.
constexpr Extent k1{1, 16}, k1Wide{1, 32}, k52{52, 16}, k300{300, 16}, k300Wide{300, 32};
constexpr std::array<Extent, 5> kRowWidths{k1, 48, k52, k300, 1040};
constexpr std::array kSharings{Shared::keysAndValues, Shared::queriesAndKeys, Shared::all};

void add(std::vector<Case>& cases, std::initializer_list<Case> more) { cases.insert(cases.end(), more); }

void addProducts(Table& table) {
  const auto everyOption = [](std::vector<Case>& cases, int rows, Extent inputs, Extent outputs) {
    add(cases,
        {linear({rows, inputs, outputs}), linear({.rows = rows, .inputs = inputs, .outputs = outputs, .bias = true}),
         linear({.rows = rows, .inputs = inputs, .outputs = outputs, .activation = Function::tanh}),
         linear({.rows = rows, .inputs = inputs, .outputs = outputs, .bias = true, .activation = Function::tanh}),
         linear({.rows = rows, .inputs = inputs, .outputs = outputs, .bias = true, .activation = Function::relu}),
         linear({.rows = rows, .inputs = inputs, .outputs = outputs, .transposed = true, .accumulate = true})});
  };
  for (const int rows : {0, 1, 7, 33}) everyOption(table.small, rows, k52, 48);
  everyOption(table.small, 1030, 16, 48);
  everyOption(table.medium, 1100, 80, 144);
  for (int rows = 2; rows <= 17; ++rows)
    add(table.small, {linear({.rows = rows, .inputs = 48, .outputs = 80, .bias = true})});
  add(table.small, {linear({.rows = 5, .inputs = k1, .outputs = k1, .bias = true, .activation = Function::tanh}),
                    linear({.rows = 3, .inputs = k300, .outputs = k300, .transposed = true}), linear({9, 1040, 16}),
                    linear({.rows = 9, .inputs = 1040, .outputs = 16, .activation = Function::relu})});
  add(table.medium, {linear({.rows = 19, .inputs = k300Wide, .outputs = 8 * k300Wide, .bias = true}),
                     linear({.rows = 130, .inputs = 384, .outputs = 128, .bias = true}),
                     linear({.rows = 21, .inputs = 8 * k300, .outputs = k300, .transposed = true, .accumulate = true}),
                     linear({257, 512, 48})});
  for (const bool transposed : {false, true}) {
    add(table.small, {linearOfWholeNumbers({.rows = 13, .inputs = 48, .outputs = 80, .transposed = transposed})});
  }
  add(table.small, {linearOfLargestSums(64), linearOfNans()});
  add(table.large, {linearOfLargestSums(70'000)});
  // A GPU hands a product to CUTLASS from 150 million multiplications, and splits the depth if tiles are few.
  add(table.medium,
      {linear({.rows = 1701, .inputs = k300, .outputs = k300, .bias = true, .activation = Function::tanh})});
  everyOption(table.large, 1701, k300, k300);
  everyOption(table.large, 211, 8 * k300, k300);
  add(table.large,
      {linear({.rows = 1500, .inputs = k300Wide, .outputs = 4 * k300Wide, .bias = true}), linear({9001, 16, 1040})});

  for (const int rows : {0, 1, 7, 67}) add(table.small, {weightGradient({rows, k52, 48})});
  add(table.small,
      {weightGradient({5, k1, k1}), weightGradient({2500, 16, 32}), layer({6, k52, 48}), layer({9, k1, k52})});
  add(table.medium, {weightGradient({45, k300, 2 * k300}), weightGradient({9001, 48, 80}), layer({1100, 48, k52})});
  add(table.large, {weightGradient({4099, k300Wide, k300Wide}), weightGradient({1001, k300, 4 * k300})});
}

void addElementwise(Table& table) {
  constexpr std::array kWritings{Writing::fresh, Writing::inPlace, Writing::accumulate};
  constexpr std::array kOperands{Operand::absent, Operand::whole, Operand::oneRow, Operand::out};
  for (const int columns : {1, 48, 53}) {
    for (int i = 0; i < static_cast<int>(Function::count); ++i) {
      const auto function = static_cast<Function>(i);
      add(table.small,
          {map(function, {7, columns, kWritings[i % 2]}), mapBackward(function, {7, columns, kWritings[i % 3]})});
    }
    for (const Writing writing : kWritings) {
      add(table.small, {dropout({13, columns, writing}, 0.25F), dropout({13, columns, writing}, 0.25F, 3)});
    }
    add(table.small, {multiplyAdd({7, columns}, Operand::absent, Operand::absent),
                      multiplyAdd({7, columns, Writing::inPlace}, Operand::out, Operand::oneRow, -2)});
  }
  for (const Operand right : kOperands) {
    for (const Operand addend : kOperands) {
      add(table.small, {multiplyAdd({5, 32}, right, addend, 0.75F), multiplyAdd({5, 19}, right, addend, 0.75F)});
    }
  }
  for (const int rows : {0, 1}) {
    add(table.small, {map(Function::exp, {rows, 20}), mapBackward(Function::exp, {rows, 20}),
                      multiplyAdd({rows, 20}, Operand::oneRow, Operand::whole), dropout({rows, 20}, 0.5F, 1)});
  }
  add(table.small, {mapOverAllFloats(Function::exp), mapOverAllFloats(Function::log), mapThroughInfinities(),
                    dropout({9, 64}, 0), dropout({9, 64}, 0.9F), multiplyAdd({401, 53}, Operand::whole, Operand::out)});
  add(table.medium, {map(Function::sigmoid, {1201, 300}), mapBackward(Function::tanh, {1201, 304, Writing::inPlace}),
                     multiplyAdd({1201, 304}, Operand::oneRow, Operand::out), dropout({1201, 304}, 0.1F),
                     dropout({1201, 304, Writing::accumulate}, 0.1F, 150)});
}

void addRowOps(Table& table) {
  const Groups ragged{3, 0, 1, 0, 0, 9, 2, 0};
  for (const Extent d : kRowWidths) {
    for (const int rows : {0, 1, 13}) {
      add(table.small, {sumRows(rows, d), layerNormBackward(rows, d, rows > 1), rowDot(rows, d),
                        maxPoolForward(rows, d, true), maxPoolBackward(rows, d, false), squaredNorm(rows, d, 7)});
    }
    add(table.small,
        {gather({d, Groups::ragged(9, 1, 1)}), gather({.d = d, .groups = ragged, .weighted = true}),
         gatherBackward(d, ragged), rowDotBackward(11, d), maxPoolBackward(6, d, true), layerNormForward(5, d, 8),
         groupMaxForward(d, ragged, false), groupMaxForward(d, ragged, true), groupMaxBackward(d, ragged)});
  }
  for (int options = 0; options < 8; ++options) {
    for (const Groups& groups : {ragged, Groups::ragged(5, 1, 1)}) {
      for (const int d : {1, 32}) {
        add(table.small, {gather({.d = d,
                                  .groups = groups,
                                  .weighted = (options & 1) != 0,
                                  .targeted = (options & 2) != 0,
                                  .accumulate = (options & 4) != 0})});
      }
    }
  }
  add(table.small,
      {gather({k52, {}}), gather({k52, {0, 0}}), gather({.d = k52, .groups = {2, 700, 0, 33}, .weighted = true}),
       gather({1, {}}), gather({1, {2, 700, 0, 33}}), gatherBackward(1, ragged), groupMaxBackward(k52, {}),
       groupMaxBackward(k52, {0, 0}), groupMaxBackward(k52, {2, 700, 0, 33}, true),
       layerNormBackward(6, Extent(20, 64), false), squaredNorm(40, k52, 1), squaredNorm(3, 16, 300), groupMaxOfNans(),
       maxPoolOfNans()});
  add(table.medium,
      {sumRows(5003, k52), sumRows(301, 8 * k300), layerNormBackward(601, k300, false),
       groupMaxBackward(k300, Groups::ragged(301, 0, 9)), rowDot(1201, k300), maxPoolForward(601, k300, false),
       maxPoolBackward(601, k300, true), squaredNorm(2001, k300, 64), squaredNorm(2001, k300, 1),
       gather({.d = k300, .groups = Groups::ragged(1201, 0, 4), .sources = 500, .targeted = true, .accumulate = true}),
       gather({.d = k300, .groups = {1, 3000, 0, 2}, .sources = 500})});
}

void addHalves(Table& table) {
  for (const ProductShape& shape : {ProductShape{.rows = 7, .inputs = k52, .outputs = 80, .bias = true},
                                    ProductShape{.rows = 101, .inputs = 1040, .outputs = 48, .bias = true}}) {
    add(table.small,
        {inHalves(linear(shape), "input"), inHalves(linear(shape), "out"),
         inHalves(weightGradient(shape), "outputGradient"), inHalves(sumRows(shape.rows, shape.outputs), "values")});
  }
  add(table.medium,
      {inHalves(linear({.rows = 21, .inputs = 8 * k300, .outputs = k300, .transposed = true, .accumulate = true}),
                "input"),
       inHalves(weightGradient({1500, 48, 4 * k52}), "outputGradient")});
  for (const LstmShape& shape :
       {LstmShape{k52, {5, 3, 3, 1}}, LstmShape{.d = 16, .sequences = {4, 1}, .directions = 1, .initial = true},
        LstmShape{.d = 80, .sequences = Groups::sentences(19, 5), .initial = true}}) {
    add(table.small, {inHalves(lstmForward(shape), "gates"), inHalves(lstmBackward(shape), "gates")});
  }
  for (const int inputs : {0, 32}) {
    add(table.small,
        {inHalves(lstmForward({.d = 48, .sequences = {6, 4, 1}, .training = false, .inputs = inputs}), "gates")});
  }
  add(table.medium, {inHalves(lstmBackward({.d = k300, .sequences = {5, 2}, .directions = 1}), "gates")});
}

void addLstm(Table& table) {
  const auto both = [](std::vector<Case>& cases, const LstmShape& shape) {
    add(cases, {lstmForward(shape), lstmBackward(shape)});
  };
  // In bf16 on a GPU, multiples of 32 take the persistent kernel: in one block up to 128, or in a cluster from 64 up.
  for (const Extent d : {k1, k1Wide, Extent(16), Extent(48), k52}) {
    both(table.small, {d, {5, 3, 3, 1}});
    for (const int directions : {1, 2}) {
      both(table.small, {.d = d, .sequences = {4, 2, 1}, .directions = directions, .initial = true});
    }
    add(table.small, {lstmForward({.d = d, .sequences = {6, 4, 1}, .initial = true, .training = false})});
  }
  for (const Extent d : {Extent(32), Extent(48)}) {
    both(table.small, {d, {}});
    both(table.small, {d, {1}});
    both(table.small, {.d = d, .sequences = {1, 1, 1}, .initial = true});
    both(table.small, {.d = d, .sequences = {2}, .directions = 1});
    both(table.small, {.d = d, .sequences = Groups::sentences(19, 5), .initial = true});
    add(table.small, {lstmForward({.d = d, .sequences = {7, 2}, .saturated = true})});
    both(table.medium, {d, {150, 2}});
    for (const int count : {8, 9, 16, 33, 70})
      both(table.medium, {.d = d, .sequences = Groups::sentences(count, 7), .initial = count > 16});
  }
  add(table.small, {lstmForward({.d = k52, .sequences = {6, 4, 1}, .initial = true, .training = false, .inputs = 48}),
                    lstmForward({.d = 32, .sequences = {5}, .directions = 1, .training = false, .inputs = 16}),
                    lstmForward({.d = 32, .sequences = {5}, .directions = 1, .training = false, .inputs = 32}),
                    lstmForward({.d = 32, .sequences = {}, .training = false, .inputs = 16})});
  // A CPU projects about a hundred rows at a time, and deep inputs in several passes.
  add(table.medium,
      {lstmForward({.d = 48, .sequences = {150, 70, 2}, .training = false, .inputs = 656}),
       lstmForward(
           {.d = 16, .sequences = Groups::sentences(230, 3), .initial = true, .training = false, .inputs = 32})});
  both(table.small, {.d = 128, .sequences = {3, 1}, .initial = true});
  // Long enough to reuse every stage and mailbox of the persistent kernel, with sequences that share a cluster.
  both(table.small, {64, Groups::sentences(11, 10)});
  // A lone block of these sizes has fewer stages.
  both(table.small, {.d = 96, .sequences = {6, 4}, .directions = 1, .initial = true});
  both(table.small, {.d = 128, .sequences = {6, 3}, .directions = 1});
  add(table.small, {lstmForward({.d = 128, .sequences = {5, 2}, .training = false})});
  both(table.medium, {.d = 128, .sequences = Groups::sentences(61, 3), .initial = true});
  for (const int d : {160, 192, 224, 256, 288, 352, 416, 448, 480}) {
    both(table.large, {.d = d, .sequences = Groups::sentences(9, 4), .initial = true});
  }
  for (const Extent d : {Extent(96), Extent(128), k300, k300Wide, Extent(384), Extent(512)}) {
    both(table.medium, {.d = d, .sequences = {5, 2, 1}, .initial = d.padded != 384});
  }
  add(table.medium, {lstmForward({.d = k300Wide, .sequences = Groups::sentences(10, 3), .training = false})});
  both(table.medium, {.d = 544, .sequences = {3, 1}, .directions = 1});
  both(table.large, {k300Wide, Groups::sentences(70, 12)});
  both(table.large, {.d = k300, .sequences = Groups::sentences(21, 12), .initial = true});
  both(table.large, {k300Wide, {60}});
  both(table.large, {128, Groups::sentences(600, 6)});
  both(table.large, {.d = 512, .sequences = Groups::sentences(19, 8), .directions = 1});
}

void addSoftmaxes(Table& table) {
  const auto both = [](std::vector<Case>& cases, const AttentionShape& shape) {
    add(cases, {attentionForward(shape), attentionBackward(shape)});
  };
  for (const bool additive : {false, true}) {
    for (const Extent d : kRowWidths) both(table.small, {.d = d, .groups = {3, 0, 1, 7, 0, 2}, .additive = additive});
    both(table.small, {.d = k52, .groups = {}, .additive = additive});
    both(table.small, {.d = k52, .groups = {0, 0}, .additive = additive});
    for (const Shared shared : kSharings) {
      both(table.small, {.d = k52, .groups = {4, 2, 5, 0, 3}, .additive = additive, .shared = shared});
    }
    both(table.small, {.d = 32, .groups = {3, 0, 20}, .valueSize = k300, .additive = additive, .weightGradient = true});
    both(table.small, {.d = 80, .groups = {3, 0, 40}, .keys = 2, .valueSize = 16, .additive = additive});
    both(table.small, {.d = 16, .groups = {31, 32, 33, 130}, .additive = additive});
    both(table.medium, {.d = k52, .groups = {9, 2100, 0}, .keys = 700, .additive = additive});
    both(table.medium, {.d = k300, .groups = Groups::ragged(301, 0, 6), .keys = 200, .additive = additive});
  }
  add(table.small, {attentionForward({.d = k52, .groups = {9, 1, 40}, .extreme = true})});

  add(table.small, {logSoftmax({5, 40}, 300), logSoftmaxBackward({}), logSoftmaxBackward({0, 1, 2, 0, 1, 0}),
                    logSoftmaxBackward({5, 40}, 30), logSoftmaxBackward({15, 16, 17, 31, 32, 33, 600})});
  add(table.medium, {logSoftmaxBackward(Groups::ragged(513, 0, 50)), logSoftmaxBackward({30011, 3})});
}

// A backward case runs and compares the forward op too.
void addDenseAttention(Table& table) {
  const Groups queries{0, 7, 3, 0, 1, 32, 0}, keys{0, 12, 0, 4, 1, 17, 2};
  for (const Extent d : {k1, k52, k300}) {
    add(table.small,
        {denseAttentionBackward({.d = d, .groups = queries, .valueSize = 80, .weightGradient = true}, keys)});
  }
  for (const Shared shared : kSharings) {
    add(table.small, {denseAttentionBackward({.d = k52, .groups = {5, 0, 19}, .shared = shared}, {5, 0, 19})});
  }
  for (const Wanted wanted : {Wanted{.queries = false}, Wanted{.keys = false}, Wanted{.values = false}}) {
    add(table.small, {denseAttentionBackward({.d = 16, .groups = {3, 8}, .valueSize = 32}, {6, 2}, wanted)});
  }
  add(table.small, {denseAttentionBackward({16, {}}, {}), denseAttentionBackward({16, {3}}, {0}),
                    denseAttentionBackward({16, {0}}, {3}), denseAttentionBackward({64, {1}}, {12}),
                    denseAttentionBackward({16, {2, 3}}, {64, 81}),
                    // A row's query and key belong to different sequences.
                    denseAttentionBackward({.d = 32, .groups = {2, 9}, .shared = Shared::all}, {8, 3}),
                    denseAttentionForward({.d = k52, .groups = {9, 2}, .extreme = true}, {40, 1})});
  add(table.medium, {denseAttentionBackward({.d = 96, .groups = {150}, .valueSize = k300}, {12}),
                     denseAttentionBackward({.d = 64, .groups = {70, 45}, .shared = Shared::all}, {70, 45})});
  add(table.large, {denseAttentionBackward({.d = 128, .groups = Groups::ragged(64, 40, 260), .valueSize = k300Wide},
                                           Groups::ragged(64, 4, 20)),
                    denseAttentionBackward({.d = 128, .groups = {150}, .shared = Shared::all}, {150})});
}

void addWords(Table& table) {
  for (const Extent words : {Extent(5, 16), Extent(16), k52, Extent(65, 128), k300Wide, Extent(1040)}) {
    add(table.small, {wordLoss({7, words}, 0), wordLoss({3, words}, 0.125F), topWords({7, words}, 1),
                      topWords({3, words}, 5), topWords({3, words}, 5, true)});
  }
  add(table.small, {wordLoss({0, k52}, 0), topWords({0, k52}, 2), topWords({2, k1}, 1), topWords({2, k52}, 52, true),
                    wordLoss({9, k300, 300}, 0.125F), topWords({9, k300, 300}, 4), maskedWordLoss({7, k52}),
                    maskedWordLoss({3, k300})});
  add(table.medium, {wordLoss({67, Extent(8003, 32)}, 0.125F), topWords({67, Extent(8003, 32)}, 10)});
}

void addClues(Table& table) {
  add(table.small, {clueDistances({}, {}, 30), clueDistances({3, 0, 17, 1}, {5, 2, 12, 0}, 40),
                    clueDistances({16, 33}, {32, 7}, 700), clueDistances({150}, {9}, 400)});
  add(table.medium, {clueDistances(Groups::ragged(101, 0, 90), Groups::ragged(101, 0, 20), 900)});
}

void addUpdates(Table& table) {
  for (const Rule rule : {Rule::sgd, Rule::adam, Rule::rmsprop}) {
    for (const Extent d : kRowWidths) add(table.small, {update({rule, 7, d})});
    add(table.small, {update({rule, 0, k52}), update({.rule = rule, .rows = 0, .d = k52, .sparse = true}),
                      update({.rule = rule, .rows = 9, .d = k52, .sparse = true}),
                      update({.rule = rule, .rows = 9, .d = k52, .clip = 5}),
                      update({.rule = rule, .rows = 9, .d = k52, .clip = 50})});
    add(table.medium,
        {update({.rule = rule, .rows = 701, .d = k300, .sparse = true, .idle = rule == Rule::rmsprop, .clip = 5})});
  }
  add(table.small, {update({.rule = Rule::rmsprop, .rows = 9, .d = k52, .sparse = true, .idle = true, .clip = 5}),
                    update({.rule = Rule::rmsprop, .rows = 9, .d = k52, .idle = true}),
                    update({.rule = Rule::rmsprop, .rows = 9, .d = k52, .negativeVariance = true})});
}

// A step has 64 passages of about 150 tokens, each with a question of about 12.
void addSpanReaderTimings(std::vector<Case>& cases) {
  constexpr int kRows = 9000;
  const Groups passages = Groups::ragged(64, 100, 200), questions = Groups::ragged(64, 8, 16);
  for (const int size : {64, 96}) {
    add(cases, {lstmForward({size, Groups::sentences(64, 400)}), lstmBackward({size, Groups::sentences(64, 400)})});
  }
  // Answering one question about one paragraph.
  add(cases, {lstmForward({.d = 80, .sequences = {150}, .training = false, .inputs = 160}),
              linear({.rows = 150, .inputs = 160, .outputs = 640, .bias = true}),
              linear({.rows = 150, .inputs = 480, .outputs = 160, .bias = true, .activation = Function::relu})});
  for (const int outputs : {128, 512}) {
    add(cases, {linear({.rows = kRows, .inputs = 128, .outputs = outputs, .bias = true, .activation = Function::relu}),
                weightGradient({kRows, 128, outputs})});
  }
  for (const auto& [queries, keys] :
       {std::pair{passages, questions}, {{150}, {12}}, {{1}, {12}}, {passages, passages}}) {
    add(cases, {denseAttentionForward({128, queries}, keys), denseAttentionBackward({128, queries}, keys)});
  }
  add(cases, {map(Function::sigmoid, {kRows, 128}), multiplyAdd({kRows, 128}, Operand::absent, Operand::absent),
              multiplyAdd({kRows, 128}, Operand::absent, Operand::out),
              multiplyAdd({kRows, 128}, Operand::oneRow, Operand::oneRow), dropout({kRows, 128}, 0.1F),
              dropout({kRows, 128}, 0.1F, 150), layerNormForward(kRows, 128), layerNormBackward(kRows, 128, false),
              groupMaxForward(128, passages, true), groupMaxBackward(128, passages)});
}

}  // namespace

Table testCases() {
  Table table;
  addProducts(table);
  addElementwise(table);
  addRowOps(table);
  addLstm(table);
  addHalves(table);
  addSoftmaxes(table);
  addDenseAttention(table);
  addWords(table);
  addClues(table);
  addUpdates(table);
  return table;
}

std::vector<Case> timedCases(int alignment) {
  const Extent d{300, alignment};
  std::vector<Case> cases;
  for (const auto& pass : {lstmForward, lstmBackward}) {
    for (const int count : {1, 4, 16, 60, 600}) add(cases, {pass({d, Groups::sentences(count, 60)})});
    for (const int size : {64, 128}) {
      for (const int count : {4, 60, 600}) add(cases, {pass({size, Groups::sentences(count, 60)})});
    }
    for (const int count : {4, 60}) add(cases, {pass({512, Groups::sentences(count, 60)})});
  }
  for (const int rows : {16, 64, 256}) {
    add(cases, {linear({.rows = rows, .inputs = d, .outputs = d, .bias = true, .activation = Function::tanh}),
                linear({.rows = rows, .inputs = d, .outputs = 8 * d, .bias = true}),
                linear({.rows = rows, .inputs = 4 * d, .outputs = d, .bias = true, .activation = Function::tanh}),
                linear({.rows = rows, .inputs = 8 * d, .outputs = d, .transposed = true, .accumulate = true})});
  }
  const AttentionShape attention{.d = d, .groups = Groups::ragged(1300, 1, 5), .keys = 1000};
  const int weightRows = 4'000'000 / d.total();
  add(cases,
      {linear({.rows = 8000, .inputs = d, .outputs = 8 * d, .bias = true}),
       linear({.rows = 8000, .inputs = 8 * d, .outputs = d, .transposed = true}),
       weightGradient({8000, d, 8 * d}),
       weightGradient({8000, d, d}),
       pack(8 * d, d, Layout::recurrent),
       pack(8 * d, d, Layout::transposed),
       sumRows(8000, 8 * d),
       mapBackward(Function::tanh, {1000, d.total(), Writing::inPlace}),
       dropout({8000, d.total(), Writing::inPlace}, 0.1F),
       gather({.d = d, .groups = Groups::ragged(8000, 1, 1), .sources = 20'000}),
       gather({.d = d, .groups = Groups::ragged(2000, 1, 7), .sources = 8000, .targeted = true, .accumulate = true}),
       maxPoolForward(64, d, false),
       maxPoolBackward(64, d, false),
       attentionForward(attention),
       attentionBackward(attention),
       attentionForward({.d = d, .groups = attention.groups, .keys = attention.keys, .additive = true}),
       attentionBackward({.d = d, .groups = attention.groups, .keys = attention.keys, .additive = true}),
       rowDot(1300, d),
       clueDistances(Groups::ragged(256, 20, 100), Groups::ragged(256, 4, 16), 800),
       logSoftmaxBackward(Groups::ragged(50, 10, 42)),
       wordLoss({800, Extent(6000, alignment)}, 0.1F),
       topWords({256, Extent(6000, alignment)}, 5),
       squaredNorm(weightRows, d, 256),
       update({.rule = Rule::adam, .rows = weightRows, .d = d, .clip = 5}),
       update({.rule = Rule::rmsprop, .rows = weightRows, .d = d, .clip = 5})});
  addSpanReaderTimings(cases);
  return cases;
}

}  // namespace dynctx::test
