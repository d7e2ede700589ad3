#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "reference/algebra.h"
#include "reference/reference.h"

namespace dynctx::test {

void Reference::apply(const WordLoss& op) {
  const Matrix logits = at(op.logits), losses = at(op.losses);
  for (int i = 0; i < logits.rows; ++i) {
    const Row words = logits[i].first(op.words);
    const double normaliser = logSumExp(words);
    losses.scalar(i) = 0;
    for (int word = 0; word < std::ssize(words); ++word) {
      const double target = double{op.smoothing} / op.words + (word == op.answers[i] ? 1.0 - op.smoothing : 0);
      if (target > 0) losses.scalar(i) -= target * (words[word] - normaliser);
      words[word] = op.scale * (std::exp(words[word] - normaliser) - target);
    }
    std::ranges::fill(logits[i].subspan(op.words), 0);
  }
}

void Reference::apply(const TopWords& op) {
  const Matrix logits = at(op.logits), choices = at(op.choices), logProbabilities = at(op.logProbabilities);
  for (int i = 0; i < logits.rows; ++i) {
    const Row words = logits[i].first(op.words);
    const double normaliser = logSumExp(words);
    std::vector<int> order(words.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](int a, int b) { return words[a] != words[b] ? words[a] > words[b] : a < b; });
    for (int place = 0; place < choices.columns; ++place) {
      choices[i][place] = order[place];
      logProbabilities[i][place] = words[order[place]] - normaliser;
    }
  }
}

}  // namespace dynctx::test
