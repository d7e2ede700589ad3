#include <memory>
#include <utility>

#include "harness/compare.h"
#include "harness/text.h"
#include "suites.h"

namespace dynctx::test {
namespace {

const Fixture& built(Fixture& fixture, const Case& which) {
  which.build(fixture);
  return fixture;
}

struct Solved {
  Fixture fixture;
  Reference expected;

  Solved(const Case& which, Spacing spacing) : fixture(spacing), expected(built(fixture, which)) { expected.run(); }
};

// The variants of a case run one after another, so keeping the last case solves each once.
const Solved& solve(const Case& which, Spacing spacing) {
  static std::pair<const Case*, Spacing> key;
  static std::unique_ptr<Solved> solved;
  if (key != std::pair(&which, spacing)) solved = std::make_unique<Solved>(which, spacing);
  key = {&which, spacing};
  return *solved;
}

// In int8 the other ops are those of fp32, and in the block family those of the general one.
bool hasOwnKernels(const Variant& variant, const Case& which) {
  if (which.hasHalves) return variant.device.name == "cpu" && variant.precision == Precision::bf16;
  if (variant.precision == Precision::int8) return which.op == "linear" || which.op == "lstmForward";
  return variant.kernels != "block" || which.op.starts_with("lstm");
}

void compare(const Case& which, Spacing spacing, const Variant& variant) {
  Target& target = variant.target();
  const auto& [fixture, expected] = solve(which, spacing);
  const std::span<const float> image = target.run(fixture);
  std::string report = mismatches(fixture, expected, image, variant.precision);

  const std::vector<float> first(image.begin(), image.end());
  report += differences(fixture, first, variant.target(variant.device.name == "cpu" ? 3 : 1).run(fixture));
  if (!report.empty()) throw Failure(report);
}

}  // namespace

void addOpTests(std::vector<Test>& tests, const Table& table, const Variants& variants) {
  const auto add = [&](const Case& which, Spacing spacing, bool large) {
    for (const Variant& variant : variants) {
      if (!hasOwnKernels(variant, which)) continue;
      const auto body = [&which, &variant, spacing, large] {
        if (large && variant.device.emulated) throw Skip("cuda: large cases need a GPU");
        compare(which, spacing, variant);
      };
      tests.push_back({text(variant.name(), " ", which.op),
                       text(which.details, when(spacing == Spacing::sliced, " sliced")), body});
    }
  };
  for (const Case& which : table.small) {
    for (const Spacing spacing : {Spacing::dense, Spacing::sliced}) add(which, spacing, false);
  }
  for (const Case& which : table.medium) add(which, Spacing::sliced, false);
  for (const Case& which : table.large) add(which, Spacing::sliced, true);
}

}  // namespace dynctx::test
