#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "reference/algebra.h"
#include "reference/reference.h"

namespace dynctx::test {
namespace {

double score(Row query, Row key, const Matrix& vector) {
  if (!vector) return dot(key, query);
  double sum = 0;
  for (size_t j = 0; j < key.size(); ++j) sum += vector[0][j] * std::tanh(key[j] + query[j]);
  return sum;
}

// Dense attention with its links spelled out.
class Links {
 public:
  explicit Links(const DenseAttention& dense) : dense_(dense) {
    for (int i = 0; i < dense.sequences(); ++i) {
      for (int query = dense.queryOffsets[i]; query < dense.queryOffsets[i + 1]; ++query) {
        for (int key = dense.keyOffsets[i]; key < dense.keyOffsets[i + 1]; ++key) members_.push_back(key);
        offsets_.push_back(static_cast<int32_t>(members_.size()));
      }
    }
  }

  Attention attention() const {
    return {dense_.queries,    dense_.keys,       dense_.values,  {},
            {offsets_.data()}, {members_.data()}, dense_.weights, dense_.scale};
  }

 private:
  DenseAttention dense_;
  std::vector<int32_t> offsets_{0}, members_;
};

}  // namespace

void Reference::apply(const AttentionForward& op) {
  const auto& [offsets, members] = std::tie(op.attention.offsets, op.attention.members);
  const Matrix queries = at(op.attention.queries), keys = at(op.attention.keys), values = at(op.attention.values);
  const Matrix vector = at(op.attention.vector), weights = at(op.attention.weights), out = at(op.out);
  for (int group = 0; group < queries.rows; ++group) {
    std::ranges::fill(out[group], 0);
    const int first = offsets[group], end = offsets[group + 1];
    if (first == end) continue;
    std::vector<double> scores;
    for (int link = first; link < end; ++link) {
      scores.push_back(op.attention.scale * score(queries[group], keys[members[link]], vector));
    }
    const double normaliser = logSumExp(scores);
    for (int link = first; link < end; ++link) {
      weights.scalar(link) = std::exp(scores[link - first] - normaliser);
      addScaled(out[group], weights.scalar(link), values[members[link]]);
    }
  }
}

// Scatters link by link, so it does not rely on the lists by key.
void Reference::apply(const AttentionBackward& op) {
  const auto& [offsets, members] = std::tie(op.attention.offsets, op.attention.members);
  const Matrix queries = at(op.attention.queries), keys = at(op.attention.keys), values = at(op.attention.values);
  const Matrix vector = at(op.attention.vector), weights = at(op.attention.weights);
  const Matrix outGradient = at(op.outGradient), scoreGradient = at(op.scoreGradient);
  const Matrix queryGradient = at(op.queryGradient), keyGradient = at(op.keyGradient);
  const Matrix valueGradient = at(op.valueGradient), vectorGradient = at(op.vectorGradient);
  const Matrix weightGradient = at(op.weightGradient);
  for (int group = 0; group < queries.rows; ++group) {
    if (vector) std::ranges::fill(vectorGradient[group], 0);
    const auto arriving = [&](int link) {
      return dot(outGradient[group], values[members[link]]) + (weightGradient ? weightGradient.scalar(link) : 0);
    };
    double mean = 0;
    for (int link = offsets[group]; link < offsets[group + 1]; ++link) mean += weights.scalar(link) * arriving(link);
    for (int link = offsets[group]; link < offsets[group + 1]; ++link) {
      const int key = members[link];
      const double gradient = op.attention.scale * weights.scalar(link) * (arriving(link) - mean);
      scoreGradient.scalar(link) = gradient;
      if (valueGradient) addScaled(valueGradient[key], weights.scalar(link), outGradient[group]);
      if (!vector) {
        if (queryGradient) addScaled(queryGradient[group], gradient, keys[key]);
        if (keyGradient) addScaled(keyGradient[key], gradient, queries[group]);
        continue;
      }
      for (int j = 0; j < keys.columns; ++j) {
        const double hidden = std::tanh(keys[key][j] + queries[group][j]);
        const double inner = gradient * vector[0][j] * (1 - hidden * hidden);
        queryGradient[group][j] += inner;
        keyGradient[key][j] += inner;
        vectorGradient[group][j] += gradient * hidden;
      }
    }
  }
}

void Reference::apply(const DenseAttentionForward& op) {
  apply(AttentionForward{Links(op.attention).attention(), op.out});
}

void Reference::apply(const DenseAttentionBackward& op) {
  apply(AttentionBackward{Links(op.attention).attention(),
                          {},
                          {},
                          {},
                          {},
                          op.outGradient,
                          op.weightGradient,
                          op.scoreGradient,
                          op.queryGradient,
                          op.keyGradient,
                          op.valueGradient,
                          {}});
}

void Reference::apply(const LogSoftmax& op) {
  const Matrix scores = at(op.scores), out = at(op.out);
  for (int group = 0; group + 1 < op.offsets.count; ++group) {
    const int first = op.offsets[group], end = op.offsets[group + 1];
    if (first == end) continue;
    const double normaliser = logSumExp({scores.data + first, scores.data + end});
    for (int i = first; i < end; ++i) out.scalar(i) = scores.scalar(i) - normaliser;
  }
}

void Reference::apply(const LogSoftmaxBackward& op) {
  const Matrix out = at(op.out), outGradient = at(op.outGradient), gradient = at(op.gradient);
  for (int group = 0; group + 1 < op.offsets.count; ++group) {
    const int first = op.offsets[group], end = op.offsets[group + 1];
    const double total = std::accumulate(outGradient.data + first, outGradient.data + end, 0.0);
    for (int i = first; i < end; ++i) gradient.scalar(i) += outGradient.scalar(i) - std::exp(out.scalar(i)) * total;
  }
}

}  // namespace dynctx::test
