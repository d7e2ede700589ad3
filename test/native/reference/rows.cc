#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/algebra.h"
#include "reference/reference.h"

namespace dynctx::test {

void Reference::apply(const LayerNormForward& op) {
  const Matrix input = at(op.input), out = at(op.out), inverses = at(op.inverseDeviations);
  for (int i = 0; i < out.rows; ++i) {
    std::vector<double> centred(input[i].begin(), input[i].begin() + op.size);
    const double mean = std::accumulate(centred.begin(), centred.end(), 0.0) / op.size;
    for (double& value : centred) value -= mean;
    inverses.scalar(i) = 1 / std::sqrt(dot(centred, centred) / op.size + op.epsilon);
    std::ranges::fill(out[i], 0);
    addScaled(out[i].first(op.size), inverses.scalar(i), centred);
  }
}

void Reference::apply(const LayerNormBackward& op) {
  const Matrix out = at(op.out), inverses = at(op.inverseDeviations);
  const Matrix outGradient = at(op.outGradient), gradient = at(op.gradient);
  for (int i = 0; i < out.rows; ++i) {
    const Row arriving = outGradient[i].first(op.size);
    const double sum = std::accumulate(arriving.begin(), arriving.end(), 0.0);
    const double along = dot(arriving, out[i]);
    if (!op.accumulate) std::ranges::fill(gradient[i], 0);
    for (size_t j = 0; j < op.size; ++j) {
      gradient[i][j] += inverses.scalar(i) * (arriving[j] - (sum + along * out[i][j]) / op.size);
    }
  }
}

void Reference::apply(const Gather& op) {
  const Matrix source = at(op.source), weights = at(op.weights), out = at(op.out);
  for (int group = 0; group < op.groups(); ++group) {
    const Row sum = out[op.targets.orIdentity(group)];
    if (!op.accumulate) std::ranges::fill(sum, 0);
    for (int i = op.offsets.orIdentity(group); i < op.offsets.orIdentity(group + 1); ++i) {
      addScaled(sum, weights ? weights.scalar(i) : 1, source[op.members[i]]);
    }
  }
}

void Reference::apply(const GroupMaxForward& op) {
  const Matrix source = at(op.source), out = at(op.out), winners = at(op.winners);
  for (int group = 0; group < out.rows; ++group) {
    for (int j = 0; j < out.columns; ++j) {
      int winner = -1;
      for (int link = op.offsets[group]; link < op.offsets[group + 1]; ++link) {
        if (winner < 0 || isAbove(source[op.members[link]][j], source[op.members[winner]][j])) winner = link;
      }
      out[group][j] = winner < 0 ? 0 : source[op.members[winner]][j];
      if (winners) winners[group][j] = winner;
    }
  }
}

void Reference::apply(const GroupMaxBackward& op) {
  const Matrix winners = at(op.winners), outGradient = at(op.outGradient), gradient = at(op.gradient);
  std::vector<int> rowOfLink(op.rowLinks.count);
  for (int used = 0; used < op.usedRows.count; ++used) {
    for (int i = op.rowOffsets[used]; i < op.rowOffsets[used + 1]; ++i) rowOfLink[op.rowLinks[i]] = op.usedRows[used];
  }
  for (int group = 0; group < winners.rows; ++group) {
    for (int j = 0; j < winners.columns; ++j) {
      if (winners[group][j] >= 0) gradient[rowOfLink[static_cast<int>(winners[group][j])]][j] += outGradient[group][j];
    }
  }
}

void Reference::apply(const MaxPoolForward& op) {
  const Matrix state = at(op.state), values = at(op.values), won = at(op.won);
  for (int i = 0; i < values.rows; ++i) {
    std::ranges::fill(won[i], 0);
    for (int j = 0; j < values.columns; ++j) {
      if (!isAbove(values[i][j], state[op.rows[i]][j])) continue;
      state[op.rows[i]][j] = values[i][j];
      won[i][j / kBlock] += 1 << j % kBlock;
    }
  }
}

void Reference::apply(const MaxPoolBackward& op) {
  const Matrix stateGradient = at(op.stateGradient), valueGradient = at(op.valueGradient), won = at(op.won);
  for (int i = 0; i < valueGradient.rows; ++i) {
    for (int j = 0; j < valueGradient.columns; ++j) {
      if ((static_cast<int>(won[i][j / kBlock]) >> j % kBlock & 1) == 0) continue;
      valueGradient[i][j] += stateGradient[op.rows[i]][j];
      stateGradient[op.rows[i]][j] = 0;
    }
  }
}

void Reference::apply(const RowDot& op) {
  const Matrix left = at(op.left), right = at(op.right), out = at(op.out);
  for (int i = 0; i < left.rows; ++i) out.scalar(i) = dot(left[i], right[op.partners[i]]);
}

}  // namespace dynctx::test
