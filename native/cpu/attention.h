#pragma once

#include "cpu/rows.h"
#include "cpu/softmax.h"

namespace dynctx::cpu::DYNCTX_TARGET {

inline float score(const Attention& op, const float* key, const float* query) {
  if (!op.vector) return dot(key, query, op.keys.columns);
  Floats sum{};
  for (int column = 0; column < op.keys.columns; column += kLanes) {
    sum += load(op.vector.data + column) * Math::tanh(load(key + column) + load(query + column));
  }
  return sumOfLanes(sum);
}

// A score is symmetric in its key and its query, so this serves both: it adds the gradient of `own`, and
// optionally the vector's.
inline void addScoreGradient(const Attention& op, float scoreGradient, const float* own, const float* other,
                             float* ownGradient, float* vectorGradient = nullptr) {
  if (!op.vector) {
    addScaled(ownGradient, scoreGradient, other, op.keys.columns);
    return;
  }
  for (int column = 0; column < op.keys.columns; column += kLanes) {
    const Floats squashed = Math::tanh(load(own + column) + load(other + column));
    addTo(ownGradient + column, scoreGradient * load(op.vector.data + column) * (1.0F - squashed * squashed));
    if (vectorGradient != nullptr) addTo(vectorGradient + column, scoreGradient * squashed);
  }
}

inline int64_t floatsIn(const Attention& op) {
  return int64_t{op.members.count} * (op.keys.columns + op.values.columns);
}

inline void run(const AttentionForward& op, Workspace& workspace) {
  const Attention& attention = op.attention;
  workspace.forEach(op.out.rows, floatsIn(attention), [&](int group) {
    const Range links = groupOf(attention.offsets, group);
    float* out = op.out.row(group);
    clear(out, op.out.columns);
    if (links.size() == 0) return;

    float* weights = attention.weights.data + links.begin;
    const int32_t* members = attention.members.data + links.begin;
    for (int i = 0; i < links.size(); ++i) {
      weights[i] = attention.scale * score(attention, attention.keys.row(members[i]), attention.queries.row(group));
    }
    softmax(weights, links.size(), weights);
    for (int i = 0; i < links.size(); ++i) addScaled(out, weights[i], attention.values.row(members[i]), op.out.columns);
  });
}

inline void backwardToQuery(const AttentionBackward& op, int group) {
  const Attention& attention = op.attention;
  const Range links = groupOf(attention.offsets, group);
  float* gradients = op.scoreGradient.data;
  for (int link = links.begin; link < links.end; ++link) {
    gradients[link] =
        dot(op.outGradient.row(group), attention.values.row(attention.members[link]), attention.values.columns);
  }
  softmaxBackward(attention.weights.data + links.begin, gradients + links.begin,
                  op.weightGradient ? op.weightGradient.data + links.begin : nullptr, links.size(), attention.scale,
                  gradients + links.begin);

  float* vectorGradient = attention.vector ? op.vectorGradient.row(group) : nullptr;
  if (vectorGradient != nullptr) clear(vectorGradient, attention.keys.columns);
  for (int link = links.begin; link < links.end; ++link) {
    addScoreGradient(attention, gradients[link], attention.queries.row(group),
                     attention.keys.row(attention.members[link]), op.queryGradient.row(group), vectorGradient);
  }
}

inline void backwardToKey(const AttentionBackward& op, int usedKey) {
  const Attention& attention = op.attention;
  const int key = op.usedKeys[usedKey];
  const Range entries = groupOf(op.keyOffsets, usedKey);
  for (int entry = entries.begin; entry < entries.end; ++entry) {
    const int link = op.keyLinks[entry];
    const int group = op.keyGroups[entry];
    addScoreGradient(attention, op.scoreGradient.data[link], attention.keys.row(key), attention.queries.row(group),
                     op.keyGradient.row(key));
    addScaled(op.valueGradient.row(key), attention.weights.data[link], op.outGradient.row(group),
              attention.values.columns);
  }
}

// Two passes, so that each row of a gradient has one writer.
inline void run(const AttentionBackward& op, Workspace& workspace) {
  workspace.forEach(op.outGradient.rows, floatsIn(op.attention), [&](int group) { backwardToQuery(op, group); });
  workspace.forEach(op.usedKeys.count, floatsIn(op.attention), [&](int usedKey) { backwardToKey(op, usedKey); });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
