#include <algorithm>
#include <cmath>
#include <vector>

#include "cases/cases.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

std::vector<int32_t> sortedPlaces(Fixture& f, int count, int tokens) {
  std::vector<int32_t> places = f.random.distinct(count, tokens);
  std::ranges::sort(places);
  return places;
}

}  // namespace

Case clueDistances(const Groups& mentions, const Groups& clues, int tokens) {
  const auto build = [=](Fixture& f) {
    const Tensor mentioned = f.input("mentions", mentions.total(), 3, 40);
    transform(mentioned, [](float room) { return std::ceil(std::abs(room)); });
    const std::vector<int32_t>& offsets = mentions.offsets();
    for (int question = 0; question < mentions.count(); ++question) {
      int row = offsets[question];
      for (const int place : sortedPlaces(f, offsets[question + 1] - row, tokens)) {
        mentioned.row(row++)[0] = static_cast<float>(place);
      }
    }
    const Tensor about = f.input("clues", clues.total(), 4);
    std::vector<int32_t> firsts, ends, places;
    for (int clue = 0; clue < about.rows; ++clue) {
      float* row = about.row(clue);
      row[0] = std::copysign(std::floor(std::abs(row[0]) * (clue % 5 == 0 ? 120 : 9)) + 1, row[0]);
      row[3] = row[3] > 0 ? 1 : 0;
      firsts.push_back(static_cast<int>(places.size()));
      for (const int place : sortedPlaces(f, clue * clue % 23, tokens)) places.push_back(place);
      ends.push_back(static_cast<int>(places.size()));
    }
    f.ops.emplace_back(ClueDistances{mentioned, about, f.indices("mentionOffsets", offsets),
                                     f.indices("clueOffsets", clues.offsets()), f.indices("firstPlaces", firsts),
                                     f.indices("endPlaces", ends), f.indices("places", places),
                                     f.output("out", mentions.total(), ClueDistances::kFeatures)});
  };
  return {"clueDistances", text("mentions=", mentions, " clues=", clues, " tokens=", tokens), build};
}

}  // namespace dynctx::test
