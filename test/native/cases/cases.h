#pragma once

// The kinds of case. Each makes a fixture with the op that it is named after, the last of which is timed.

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "cases/groups.h"
#include "harness/fixture.h"

namespace dynctx::test {

struct Case {
  std::string op;
  std::string details;
  std::function<void(Fixture&)> build;
  bool hasGradient = false;  // the fixture lists seeds and derivatives
  bool hasHalves = false;
};

// The same with one operand stored in bf16.
inline Case inHalves(const Case& which, const char* operand) {
  const auto build = [=](Fixture& f) {
    which.build(f);
    f.halve(operand);
  };
  return {.op = which.op, .details = which.details + " half " + operand, .build = build, .hasHalves = true};
}

// Names an option of a case, if it is on.
inline const char* when(bool on, const char* words) { return on ? words : ""; }

inline const char* nameOf(Function function) {
  constexpr std::array kNames{"identity", "tanh", "relu", "sigmoid", "exp", "log"};
  return kNames.at(static_cast<size_t>(function));
}

struct ProductShape {
  int rows;
  Extent inputs, outputs;
  bool transposed = false, bias = false;
  Function activation{};
  bool accumulate = false;
};
// Only for timing: what it writes is opaque, so the cases that use it check it.
// The scale of a weight that keeps a product about as large as its input.
float unitGain(Extent inputs);

Case pack(Extent rows, Extent columns, Layout layout);
Case linear(const ProductShape& shape);
// Operands that even 8 bits hold exactly, up to the extreme codes, with another scale in each row and each output.
Case linearOfWholeNumbers(const ProductShape& shape);
// Every product is as large as codes can make it, and of one sign.
Case linearOfLargestSums(int inputs);
// A NaN in a row of the input, and one in an output's weights.
Case linearOfNans();
Case weightGradient(const ProductShape& shape);
// A layer with bias and tanh, and its whole backward pass.
Case layer(const ProductShape& shape);
Case sumRows(int rows, Extent d);

// Where an op puts its result: in a tensor of its own, over its input, or added to what is there.
enum class Writing : uint8_t { fresh, inPlace, accumulate };
struct ElementShape {
  int rows, columns;
  Writing writing{};
};
Case map(Function function, const ElementShape& shape);
Case mapBackward(Function function, const ElementShape& shape);
// Exp or log, from the smallest floats to the largest, with each result held to its own size.
Case mapOverAllFloats(Function function);
Case mapThroughInfinities();
enum class Operand : uint8_t { absent, whole, oneRow, out };
Case multiplyAdd(const ElementShape& shape, Operand right, Operand addend, float scale = 1);
// Runs of `sharing` rows have the same mask; with 0, rows go without a list.
Case dropout(const ElementShape& shape, float rate, int sharing = 0);

Case layerNormForward(int rows, Extent d, float mean = 0);
Case layerNormBackward(int rows, Extent d, bool accumulate);

struct GatherShape {
  Extent d;
  Groups groups;  // all of size 1 go without offsets
  int sources = 23;
  bool weighted = false, targeted = false, accumulate = false;
};
Case gather(const GatherShape& shape);
Case gatherBackward(Extent d, const Groups& groups);
Case groupMaxForward(Extent d, const Groups& groups, bool winners);
Case groupMaxBackward(Extent d, const Groups& groups, bool ties = false);
Case maxPoolForward(int rows, Extent d, bool ties);
Case maxPoolBackward(int rows, Extent d, bool ties);
Case groupMaxOfNans();
Case maxPoolOfNans();
Case rowDot(int rows, Extent d);
Case rowDotBackward(int rows, Extent d);

struct LstmShape {
  Extent d;
  Groups sequences;
  int directions = 2;
  bool initial = false;
  bool training = true;  // otherwise sources repeat
  bool saturated = false;
  int inputs = 0;  // if not 0, the op projects them itself; tokens share the narrowest
};
Case lstmForward(const LstmShape& shape);
Case lstmBackward(const LstmShape& shape);

// Which of an attention's queries, keys and values are one tensor, with one gradient.
enum class Shared : uint8_t { nothing, keysAndValues, queriesAndKeys, all };
struct AttentionShape {
  Extent d;
  Groups groups;  // of links; for dense attention, each sequence's queries
  int keys = 19;
  Extent valueSize = d;
  bool additive = false;
  Shared shared{};
  bool extreme = false;  // scores whose exponentials overflow
  bool weightGradient = false;
};
Case attentionForward(const AttentionShape& shape);
Case attentionBackward(const AttentionShape& shape);
struct Wanted {
  bool queries = true, keys = true, values = true;
};
Case denseAttentionForward(const AttentionShape& shape, const Groups& keys);
Case denseAttentionBackward(const AttentionShape& shape, const Groups& keys, Wanted wanted = {});
Case logSoftmax(const Groups& groups, float spread = 3);
Case logSoftmaxBackward(const Groups& groups, float spread = 3);

struct WordsShape {
  int rows;
  Extent words;
  float spread = 3;
};
Case wordLoss(const WordsShape& shape, float smoothing);
// Every third word is masked with -∞, unless it is the answer.
Case maskedWordLoss(const WordsShape& shape);
Case topWords(const WordsShape& shape, int count, bool ties = false);

// Each question has a group of both, in a passage of these many tokens.
Case clueDistances(const Groups& mentions, const Groups& clues, int tokens);

struct UpdateShape {
  Rule rule;
  int rows;
  Extent d;
  bool sparse = false, idle = false;
  float clip = 0;  // none
  bool negativeVariance = false;
};
Case squaredNorm(int rows, Extent d, int partials);
Case update(const UpdateShape& shape);

}  // namespace dynctx::test
