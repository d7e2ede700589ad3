#pragma once

#include "core/clue_distances.h"
#include "cpu/rows.h"
#include "cpu/vector_math.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Each lane takes a mention.
inline void measure(const ClueDistances& op, Range rows, Range clues) {
  const float first = op.mentions.row(rows.begin)[0];
  Mentions<Floats> mentions{.place = {}, .roomBefore = {}, .roomAfter = {}, .lowest = first, .highest = first};
  for (int lane = 0; lane < rows.size(); ++lane) {
    const float* given = op.mentions.row(rows.begin + lane);
    mentions.place[lane] = given[0];
    mentions.roomBefore[lane] = given[1];
    mentions.roomAfter[lane] = given[2];
    mentions.lowest = std::min(mentions.lowest, given[0]);
    mentions.highest = std::max(mentions.highest, given[0]);
  }
  Floats features[ClueDistances::kFeatures] = {};
  for (int clue = clues.begin; clue < clues.end; ++clue) addClue<Math>(op, clue, mentions, features);
  for (int lane = 0; lane < rows.size(); ++lane) {
    float* out = op.out.row(rows.begin + lane);
    for (int feature = 0; feature < ClueDistances::kFeatures; ++feature) out[feature] = features[feature][lane];
  }
}

inline void run(const ClueDistances& op, Workspace& workspace) {
  workspace.forEach(op.questions(), kBlock * floatsIn(op.out), [&](int question) {
    const Range all = groupOf(op.mentionOffsets, question);
    for (int first = all.begin; first < all.end; first += kLanes) {
      measure(op, Range{first, all.end}.first(kLanes), groupOf(op.clueOffsets, question));
    }
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
