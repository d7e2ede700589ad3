#pragma once

// The arithmetic of `ClueDistances`, for one mention on a GPU or a vector of mentions on a CPU. `Math` supplies the
// exponential and the maximum. docs/model.md defines the features.

#include "core/ops.h"
#include "core/portable.h"

namespace dynctx {

// A clue this many tokens away counts for nothing.
inline constexpr float kFar = 96;

// Mentions of one question. All their places lie from `lowest` to `highest`.
template <class T>
struct Mentions {
  T place, roomBefore, roomAfter;
  float lowest, highest;
};

// The tokens between a mention and the nearest place of a clue on each side, up to kFar.
template <class T>
struct Gaps {
  T before, after;
};

template <class T>
DYNCTX_INLINE Gaps<T> gapsTo(const ClueDistances& op, int clue, const Mentions<T>& mentions) {
  int at = op.firstPlaces[clue];
  const int end = op.endPlaces[clue];
  for (int limit = end; at < limit;) {
    const int middle = at + (limit - at) / 2;
    const bool tooEarly = static_cast<float>(op.places[middle]) < mentions.lowest - kFar;
    at = tooEarly ? middle + 1 : at;
    limit = tooEarly ? limit : middle;
  }
  const T far = T{} + kFar;
  Gaps<T> gaps{far, far};
  T nearest = far;
  for (; at < end && static_cast<float>(op.places[at]) <= mentions.highest + kFar; ++at) {
    const T ahead = static_cast<float>(op.places[at]) - mentions.place;
    gaps.before = ahead < 0.0F ? -ahead - 1.0F : gaps.before;
    gaps.after = ahead > 0.0F && ahead - 1.0F < gaps.after ? ahead - 1.0F : gaps.after;
    nearest = ahead == 0.0F ? ahead : nearest;
  }
  // The mentioned entity is no clue to itself.
  return {nearest == 0.0F || gaps.before > kFar ? far : gaps.before, nearest == 0.0F ? far : gaps.after};
}

// exp(-gap / scale) for the scales 1, 4 and 16.
template <class Math, class T>
struct Decay {
  DYNCTX_INLINE explicit Decay(T gap)
      : by16(gap < kFar ? Math::exp(gap * (-1.0F / 16)) : T{}), by4(fourthPower(by16)), by1(fourthPower(by4)) {}

  DYNCTX_INLINE static T fourthPower(T x) { return (x * x) * (x * x); }

  T by16, by4, by1;
};

// Adds one clue's terms to the features, which are in the order of the op's output.
template <class Math, class T>
DYNCTX_INLINE void addClue(const ClueDistances& op, int clue, const Mentions<T>& mentions,
                           T (&features)[ClueDistances::kFeatures]) {
  auto& [aligned1, aligned4, aligned16, near1, nearLeft4, nearRight4, near16, opposite1, opposite4, either4, either16,
         clearSame, clearEither, entity4] = features;
  const float* about = op.clues.row(clue);
  const float offset = about[0], weight = about[1], nearWeight = about[2], isEntity = about[3];
  const bool left = offset < 0;

  const Gaps<T> gaps = gapsTo(op, clue, mentions);
  const T same = left ? gaps.before : gaps.after;
  const T misplaced = same + 1.0F - (left ? -offset : offset);
  const Decay<Math, T> shift(same < kFar ? Math::max(misplaced, -misplaced) : same);
  const Decay<Math, T> before(gaps.before), after(gaps.after);
  const T clearBefore = gaps.before < mentions.roomBefore ? before.by16 : T{};
  const T clearAfter = gaps.after < mentions.roomAfter ? after.by16 : T{};

  aligned1 += weight * shift.by1;
  aligned4 += weight * shift.by4;
  aligned16 += weight * shift.by16;
  near1 += nearWeight * shift.by1;
  nearLeft4 += (left ? nearWeight : 0.0F) * shift.by4;
  nearRight4 += (left ? 0.0F : nearWeight) * shift.by4;
  near16 += nearWeight * shift.by16;
  opposite1 += nearWeight * (left ? after.by1 : before.by1);
  opposite4 += nearWeight * (left ? after.by4 : before.by4);
  either4 += weight * Math::max(before.by4, after.by4);
  either16 += weight * Math::max(before.by16, after.by16);
  clearSame += nearWeight * (left ? clearBefore : clearAfter);
  clearEither += weight * Math::max(clearBefore, clearAfter);
  entity4 = Math::max(entity4, isEntity * Math::max(before.by4, after.by4));
}

}  // namespace dynctx
