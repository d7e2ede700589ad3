#pragma once

// The softmax of a list of scalars, of any length and alignment.

#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

DYNCTX_INLINE Floats noScores() { return splat(-std::numeric_limits<float>::infinity()); }

// Calls visit(first, count, exponentials) for each vector's worth of exp(score - shift). Spare lanes are zero.
template <class Visit>
DYNCTX_INLINE void forEachExponential(const float* scores, int size, float shift, const Visit& visit) {
  int first = 0;
  for (; first + kLanes <= size; first += kLanes) visit(first, kLanes, Math::exp(load(scores + first) - shift));
  if (first < size) visit(first, size - first, Math::exp(loadFirst(scores + first, size - first, noScores()) - shift));
}

DYNCTX_INLINE float highestScore(const float* scores, int size) {
  Floats peaks = noScores();
  for (int at = 0; at < size; at += kLanes) peaks = Math::max(peaks, loadFirst(scores + at, size - at, noScores()));
  return largestOfLanes(peaks);
}

// `out` may be `scores`.
inline void softmax(const float* scores, int size, float* out) {
  Floats sums{};
  Floats rest{};
  forEachExponential(scores, size, highestScore(scores, size), [&](int first, int count, Floats terms) {
    sums += terms;
    if (count == kLanes) store(out + first, terms);
    rest = terms;
  });
  const float inverse = 1.0F / sumOfLanes(sums);
  int first = 0;
  for (; first + kLanes <= size; first += kLanes) store(out + first, load(out + first) * inverse);
  if (first < size) storeFirst(out + first, size - first, rest * inverse);
}

// Takes the gradient of a softmax's weights, in two parts of which the second is optional, back to the scores as they
// were before `scale`. `out` may be the first part.
inline void softmaxBackward(const float* weights, const float* gradient, const float* moreGradient, int size,
                            float scale, float* out) {
  const auto arriving = [=](int at) {
    const Floats first = loadFirst(gradient + at, size - at);
    return moreGradient != nullptr ? first + loadFirst(moreGradient + at, size - at) : first;
  };
  Floats sums{};
  for (int at = 0; at < size; at += kLanes) sums += loadFirst(weights + at, size - at) * arriving(at);
  const float expected = sumOfLanes(sums);
  for (int at = 0; at < size; at += kLanes) {
    storeFirst(out + at, size - at, scale * loadFirst(weights + at, size - at) * (arriving(at) - expected));
  }
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
