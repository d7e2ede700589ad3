#include "cases/table.h"

#include <array>

namespace dynctx::test {
namespace {

// Odd sizes, padded to a CPU's alignment of 16 and to a GPU's of 32.
constexpr Extent k1{1, 16}, k1Wide{1, 32}, k52{52, 16}, k300{300, 16}, k300Wide{300, 32};
constexpr std::array<Extent, 5> kRowWidths{k1, 48, k52, k300, 1040};

void add(std::vector<Case>& cases, std::initializer_list<Case> more) { cases.insert(cases.end(), more); }

void addProducts(Table& table) {
  const auto everyOption = [](std::vector<Case>& cases, int rows, Extent inputs, Extent outputs) {
    add(cases,
        {linear({rows, inputs, outputs}), linear({.rows = rows, .inputs = inputs, .outputs = outputs, .bias = true}),
         linear({.rows = rows, .inputs = inputs, .outputs = outputs, .tanh = true}),
         linear({.rows = rows, .inputs = inputs, .outputs = outputs, .bias = true, .tanh = true}),
         linear({.rows = rows, .inputs = inputs, .outputs = outputs, .transposed = true, .accumulate = true})});
  };
  for (const int rows : {0, 1, 7, 33}) everyOption(table.small, rows, k52, 48);
  everyOption(table.small, 1030, 16, 48);
  everyOption(table.medium, 1100, 80, 144);
  for (int rows = 2; rows <= 17; ++rows)
    add(table.small, {linear({.rows = rows, .inputs = 48, .outputs = 80, .bias = true})});
  add(table.small, {linear({.rows = 5, .inputs = k1, .outputs = k1, .bias = true, .tanh = true}),
                    linear({.rows = 3, .inputs = k300, .outputs = k300, .transposed = true}), linear({9, 1040, 16})});
  add(table.medium, {linear({.rows = 19, .inputs = k300Wide, .outputs = 8 * k300Wide, .bias = true}),
                     linear({.rows = 130, .inputs = 384, .outputs = 128, .bias = true}),
                     linear({.rows = 21, .inputs = 8 * k300, .outputs = k300, .transposed = true, .accumulate = true}),
                     linear({257, 512, 48})});
  // A GPU hands a product to CUTLASS from 150 million multiplications, and splits the depth if tiles are few.
  add(table.medium, {linear({.rows = 1701, .inputs = k300, .outputs = k300, .bias = true, .tanh = true})});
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

void addRowOps(Table& table) {
  const Groups ragged{3, 0, 1, 0, 0, 9, 2, 0};
  for (const Extent d : kRowWidths) {
    for (const int rows : {0, 1, 13}) {
      add(table.small, {sumRows(rows, d), tanhBackward(rows, d), dropout(rows, d, 0.25F), rowDot(rows, d),
                        maxPoolForward(rows, d, true), maxPoolBackward(rows, d, false), squaredNorm(rows, d, 7)});
    }
    add(table.small, {gather({d, Groups::ragged(9, 1, 1)}), gather({.d = d, .groups = ragged, .weighted = true}),
                      gatherBackward(d, ragged), rowDotBackward(11, d), maxPoolBackward(6, d, true)});
  }
  for (int options = 0; options < 8; ++options) {
    for (const Groups& groups : {ragged, Groups::ragged(5, 1, 1)}) {
      add(table.small, {gather({.d = 32,
                                .groups = groups,
                                .weighted = (options & 1) != 0,
                                .targeted = (options & 2) != 0,
                                .accumulate = (options & 4) != 0})});
    }
  }
  add(table.small,
      {gather({k52, {}}), gather({k52, {0, 0}}), gather({.d = k52, .groups = {2, 700, 0, 33}, .weighted = true}),
       dropout(9, k52, 0), dropout(9, k52, 0.9F), squaredNorm(40, k52, 1), squaredNorm(3, 16, 300)});
  add(table.medium,
      {sumRows(5003, k52), sumRows(301, 8 * k300), tanhBackward(1201, k300), dropout(1201, k300, 0.1F),
       rowDot(1201, k300), maxPoolForward(601, k300, false), maxPoolBackward(601, k300, true),
       squaredNorm(2001, k300, 64), squaredNorm(2001, k300, 1),
       gather({.d = k300, .groups = Groups::ragged(1201, 0, 4), .sources = 500, .targeted = true, .accumulate = true}),
       gather({.d = k300, .groups = {1, 3000, 0, 2}, .sources = 500})});
}

void addLstm(Table& table) {
  const auto both = [](std::vector<Case>& cases, const LstmShape& shape) {
    add(cases, {lstmForward(shape), lstmBackward(shape)});
  };
  // Multiples of 32 from 64 up take the persistent kernel in bf16 on a GPU.
  for (const Extent d : {k1, k1Wide, Extent(16), Extent(48), k52}) {
    both(table.small, {d, {5, 3, 3, 1}});
    both(table.small, {.d = d, .sequences = {4, 2, 1}, .directions = 1, .initial = true});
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
  both(table.small, {.d = 128, .sequences = {3, 1}, .initial = true});
  // Long enough to reuse every stage and mailbox of the persistent kernel, with sequences that share a cluster.
  both(table.small, {64, Groups::sentences(11, 10)});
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
    both(table.small, {.d = k52, .groups = {4, 2, 5}, .additive = additive, .keysAreValues = true});
    both(table.small, {.d = 16, .groups = {31, 32, 33, 130}, .additive = additive});
    both(table.medium, {.d = k52, .groups = {9, 2100, 0}, .keys = 700, .additive = additive});
    both(table.medium, {.d = k300, .groups = Groups::ragged(301, 0, 6), .keys = 200, .additive = additive});
  }
  add(table.small, {attentionForward({.d = k52, .groups = {9, 1, 40}, .extreme = true})});

  for (const bool answers : {false, true}) {
    add(table.small, {crossEntropy({}, answers), crossEntropy({1, 2, 1}, answers), crossEntropy({5, 40}, answers, 300),
                      crossEntropy({15, 16, 17, 31, 32, 33, 600}, answers)});
    add(table.medium, {crossEntropy(Groups::ragged(513, 1, 50), answers), crossEntropy({30011, 3}, answers)});
  }
}

void addWords(Table& table) {
  for (const Extent words : {Extent(5, 16), Extent(16), k52, Extent(65, 128), k300Wide, Extent(1040)}) {
    add(table.small, {wordLoss({7, words}, 0), wordLoss({3, words}, 0.125F), topWords({7, words}, 1),
                      topWords({3, words}, 5), topWords({3, words}, 5, true)});
  }
  add(table.small, {wordLoss({0, k52}, 0), topWords({0, k52}, 2), topWords({2, k1}, 1), topWords({2, k52}, 52, true),
                    wordLoss({9, k300, 300}, 0.125F), topWords({9, k300, 300}, 4)});
  add(table.medium, {wordLoss({67, Extent(8003, 32)}, 0.125F), topWords({67, Extent(8003, 32)}, 10)});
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

}  // namespace

Table testCases() {
  Table table;
  addProducts(table);
  addRowOps(table);
  addLstm(table);
  addSoftmaxes(table);
  addWords(table);
  addUpdates(table);
  return table;
}

std::vector<Case> timedCases(int alignment) {
  const Extent d{300, alignment};
  std::vector<Case> cases;
  for (const auto& pass : {lstmForward, lstmBackward}) {
    for (const int count : {1, 4, 16, 60, 600}) add(cases, {pass({d, Groups::sentences(count, 60)})});
    for (const int size : {128, 512}) {
      for (const int count : {4, 60}) add(cases, {pass({size, Groups::sentences(count, 60)})});
    }
  }
  for (const int rows : {16, 64, 256}) {
    add(cases, {linear({.rows = rows, .inputs = d, .outputs = d, .bias = true, .tanh = true}),
                linear({.rows = rows, .inputs = d, .outputs = 8 * d, .bias = true}),
                linear({.rows = rows, .inputs = 4 * d, .outputs = d, .bias = true, .tanh = true}),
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
       tanhBackward(1000, d),
       dropout(8000, d, 0.1F),
       gather({.d = d, .groups = Groups::ragged(8000, 1, 1), .sources = 20'000}),
       gather({.d = d, .groups = Groups::ragged(2000, 1, 7), .sources = 8000, .targeted = true, .accumulate = true}),
       maxPoolForward(64, d, false),
       maxPoolBackward(64, d, false),
       attentionForward(attention),
       attentionBackward(attention),
       attentionForward({.d = d, .groups = attention.groups, .keys = attention.keys, .additive = true}),
       attentionBackward({.d = d, .groups = attention.groups, .keys = attention.keys, .additive = true}),
       rowDot(1300, d),
       crossEntropy(Groups::ragged(50, 10, 42), true),
       wordLoss({800, Extent(6000, alignment)}, 0.1F),
       topWords({256, Extent(6000, alignment)}, 5),
       squaredNorm(weightRows, d, 256),
       update({.rule = Rule::adam, .rows = weightRows, .d = d, .clip = 5}),
       update({.rule = Rule::rmsprop, .rows = weightRows, .d = d, .clip = 5})});
  return cases;
}

}  // namespace dynctx::test
