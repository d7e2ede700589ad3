#include <cmath>
#include <limits>

#include "cases/cases.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

std::string describe(const WordsShape& shape) {
  return text("rows=", shape.rows, " words=", shape.words, " spread=", shape.spread);
}

}  // namespace

Case wordLoss(const WordsShape& shape, float smoothing) {
  const auto build = [=](Fixture& f) {
    const WordLoss op{f.inPlace("logits", shape.rows, shape.words, shape.spread),
                      static_cast<uint32_t>(shape.words.size),
                      f.indices("answers", f.random.draws(shape.rows, shape.words.size)),
                      f.output("losses", shape.rows, 1),
                      smoothing,
                      0.375F};
    f.ops.emplace_back(op);
    const Tensor lossGradient = f.input("lossGradient", shape.rows, 1);
    transform(lossGradient, [&](float /*value*/) { return op.scale; });
    f.seeds = {{op.losses, lossGradient}};
    f.derivatives = {{op.logits, op.logits}};
  };
  return {"wordLoss", text(describe(shape), " smoothing=", smoothing), build, shape.rows > 0};
}

Case maskedWordLoss(const WordsShape& shape) {
  const auto build = [=](Fixture& f) {
    wordLoss(shape, 0).build(f);
    const WordLoss& op = std::get<WordLoss>(f.ops.back());
    for (int row = 0; row < shape.rows; ++row) {
      for (int word = row % 3; word < shape.words.size; word += 3) {
        if (word != op.answers[row]) op.logits.row(row)[word] = -std::numeric_limits<float>::infinity();
      }
    }
  };
  return {"wordLoss", text(describe(shape), " masked"), build};
}

Case topWords(const WordsShape& shape, int count, bool ties) {
  const auto build = [=](Fixture& f) {
    const Tensor logits = f.input("logits", shape.rows, shape.words, shape.spread);
    // Every word is below the padding's zeros, which must not win.
    transform(logits,
              [&](float value) { return value == 0 ? 0 : (ties ? std::round(value) : value) - 2 * shape.spread; });
    f.ops.emplace_back(TopWords{logits, static_cast<uint32_t>(shape.words.size), f.output("choices", shape.rows, count),
                                f.output("logProbabilities", shape.rows, count)});
  };
  return {"topWords", text(describe(shape), " count=", count, when(ties, " ties")), build};
}

}  // namespace dynctx::test
