#include <algorithm>
#include <array>
#include <cmath>

#include "reference/algebra.h"
#include "reference/reference.h"

namespace dynctx::test {
namespace {

constexpr double kNowhere = 1e9;

double decay(double gap, double scale) { return gap < 96 ? std::exp(-gap / scale) : 0; }

// The tokens between a place and the clue's nearest on one side. With side 0 it is negative if the clue stands there.
double gapOf(const ClueDistances& op, int clue, double place, int side) {
  double gap = kNowhere;
  for (int at = op.firstPlaces[clue]; at < op.endPlaces[clue]; ++at) {
    const double ahead = op.places[at] - place;
    if (side == 0 || side * ahead > 0) gap = std::min(gap, std::abs(ahead) - 1);
  }
  return gap;
}

}  // namespace

void Reference::apply(const ClueDistances& op) {
  const Matrix mentions = at(op.mentions), clues = at(op.clues), out = at(op.out);
  for (int question = 0; question < op.questions(); ++question) {
    for (int row = op.mentionOffsets[question]; row < op.mentionOffsets[question + 1]; ++row) {
      std::ranges::fill(out[row], 0);
      for (int clue = op.clueOffsets[question]; clue < op.clueOffsets[question + 1]; ++clue) {
        const auto gap = [&](int side) { return gapOf(op, clue, mentions[row][0], side); };
        if (gap(0) < 0) continue;
        const auto clear = [&](int side) { return gap(side) < mentions[row][side < 0 ? 1 : 2] ? gap(side) : kNowhere; };
        const double offset = clues[clue][0], weight = clues[clue][1], near = clues[clue][2];
        const int side = offset < 0 ? -1 : 1;
        const double shift = gap(side) < 96 ? std::abs(gap(side) + 1 - std::abs(offset)) : kNowhere;
        std::array terms{weight * decay(shift, 1),
                         weight * decay(shift, 4),
                         weight * decay(shift, 16),
                         near * decay(shift, 1),
                         side < 0 ? near * decay(shift, 4) : 0,
                         side > 0 ? near * decay(shift, 4) : 0,
                         near * decay(shift, 16),
                         near * decay(gap(-side), 1),
                         near * decay(gap(-side), 4),
                         weight * decay(gap(0), 4),
                         weight * decay(gap(0), 16),
                         near * decay(clear(side), 16),
                         weight * decay(std::min(clear(-1), clear(1)), 16)};
        addScaled(out[row].first(terms.size()), 1, terms);
        if (clues[clue][3] != 0) out[row].back() = std::max(out[row].back(), decay(gap(0), 4));
      }
    }
  }
}

}  // namespace dynctx::test
