#pragma once

// Softmaxes over a vocabulary. A row stays in the first-level cache from pass to pass.

#include "cpu/rows.h"
#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline constexpr float kImpossible = -std::numeric_limits<float>::infinity();

// One row of logits, whose padding is never used.
struct Logits {
  const float* data;
  int words;

  DYNCTX_INLINE Floats ofWords(int first, Floats values, float padding) const {
    return laneNumbers() + static_cast<uint32_t>(first) < static_cast<uint32_t>(words) ? values : splat(padding);
  }

  DYNCTX_INLINE Floats at(int first) const { return ofWords(first, load(data + first), kImpossible); }

  DYNCTX_INLINE float peak(Range range) const {
    Floats peaks = splat(kImpossible);
    for (int first = range.begin; first < range.end; first += kLanes) peaks = Math::max(peaks, at(first));
    return largestOfLanes(peaks);
  }
};

// Takes the op by value, so that its settings stay in registers across the stores.
inline void lossOfRow(const WordLoss op, int row) {
  float* values = op.logits.row(row);
  const Logits logits{values, static_cast<int>(op.words)};
  const float peak = logits.peak({0, logits.words});
  const float onAnswer = 1.0F - op.smoothing;
  const float onEach = op.smoothing / static_cast<float>(logits.words);
  const float answerLogit = values[op.answers[row]] - peak;

  Floats totals{};
  Floats logitSums{};
  for (int first = 0; first < logits.words; first += kLanes) {
    const Floats shifted = logits.at(first) - peak;
    const Floats exponentials = Math::exp(shifted);
    totals += exponentials;
    logitSums += logits.ofWords(first, shifted, 0);
    store(values + first, exponentials);
  }
  const float total = sumOfLanes(totals);
  // Without smoothing, a word may be masked with -∞.
  op.losses.data[row] = std::log(total) - onAnswer * answerLogit - (onEach > 0 ? onEach * sumOfLanes(logitSums) : 0);

  for (int first = 0; first < op.logits.columns; first += kLanes) {
    store(values + first, logits.ofWords(first, load(values + first) * (op.scale / total) - op.scale * onEach, 0));
  }
  values[op.answers[row]] -= op.scale * onAnswer;
}

inline void run(const WordLoss& op, Workspace& workspace) {
  workspace.forEach(op.logits.rows, 2 * floatsIn(op.logits), [&](int row) { lossOfRow(op, row); });
}

// An insertion sort, which skips each stretch of words that has none better than the last of the list.
inline void keepBest(const Logits& logits, int count, float* best, float* choices) {
  constexpr int kStretch = 64;
  std::fill_n(best, count, kImpossible);
  std::fill_n(choices, count, 0.0F);
  for (int first = 0; first < logits.words; first += kStretch) {
    const Range stretch = Range{first, logits.words}.first(kStretch);
    if (logits.peak(stretch) <= best[count - 1]) continue;
    for (int word = stretch.begin; word < stretch.end; ++word) {
      const float logit = logits.data[word];
      if (logit <= best[count - 1]) continue;
      int place = count - 1;
      for (; place > 0 && best[place - 1] < logit; --place) {
        best[place] = best[place - 1];
        choices[place] = choices[place - 1];
      }
      best[place] = logit;
      choices[place] = static_cast<float>(word);
    }
  }
}

inline void run(const TopWords& op, Workspace& workspace) {
  workspace.forEach(op.logits.rows, floatsIn(op.logits), [&](int row) {
    const Logits logits{op.logits.row(row), static_cast<int>(op.words)};
    float* best = op.logProbabilities.row(row);
    keepBest(logits, op.choices.columns, best, op.choices.row(row));
    const float peak = best[0];
    Floats totals{};
    for (int first = 0; first < logits.words; first += kLanes) totals += Math::exp(logits.at(first) - peak);
    const float logTotal = std::log(sumOfLanes(totals));
    for (int place = 0; place < op.choices.columns; ++place) best[place] = (best[place] - peak) - logTotal;
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
