// Tests which LSTM each generation of cards gets, and that it is right within that card's limits.

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "card.h"
#include "cases/cases.h"
#include "core/error.h"
#include "harness/compare.h"
#include "harness/runner.h"
#include "harness/target.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

constexpr shim::Card kTuring{75, 75, 64 << 10};
constexpr shim::Card kAda{89, 80, 99 << 10};
constexpr shim::Card kHopper;
constexpr shim::Card kHopperBuiltForTuring{.compiledCapability = 75};
constexpr shim::Card kHopperWithoutRoomForClusters{.multiprocessors = 1};
constexpr shim::Card kBlackwell{120, 90, 99 << 10};

constexpr std::array kSizes{32, 64, 128, 160};

struct Choice {
  const char* name;
  shim::Card card;
  const char* kernels;
  std::array<const char*, kSizes.size()> lstms;
  Precision precision = Precision::bf16;
};

constexpr Choice kChoices[] = {
    {"sm_75", kTuring, "", {"general", "general", "general", "general"}, Precision::fp32},
    {"sm_89", kAda, "", {"block", "block", "block", "general"}},
    {"sm_89 in fp32", kAda, "", {"general", "general", "general", "general"}, Precision::fp32},
    {"sm_90", kHopper, "", {"block", "cluster", "cluster", "cluster"}},
    {"sm_90 forced to block", kHopper, "block", {"block", "block", "block", "general"}},
    {"sm_90 forced to general", kHopper, "general", {"general", "general", "general", "general"}},
    {"sm_90 without room for clusters", kHopperWithoutRoomForClusters, "", {"block", "block", "block", "general"}},
    {"sm_120", kBlackwell, "", {"block", "cluster", "cluster", "cluster"}},
};

void expectEqual(const std::string& found, const std::string& expected) {
  if (found != expected) throw Failure(text("  found \"", found, "\", expected \"", expected, "\"\n"));
}

void runsItsLstm(const Choice& choice, const Case& which, const char* lstm) {
  shim::insertCard(choice.card);
  Target target(cuda::open({choice.precision, 1, choice.kernels}));
  Fixture fixture(Spacing::dense);
  which.build(fixture);
  Reference expected(fixture);
  expected.run();
  expectEqual(mismatches(fixture, expected, target.run(fixture), choice.precision), "");

  shim::takeLaunches();
  target.backend().run(target.ops().back());
  target.finish();
  const auto [all, clustered] = shim::takeLaunches();
  expectEqual(all > 1 ? "general" : clustered > 0 ? "cluster" : "block", lstm);
}

// So many sequences that every slot of a team is in use.
void blockEqualsCluster(int size) {
  shim::insertCard({.multiprocessors = 4});
  Fixture fixture(Spacing::dense);
  lstmBackward({.d = size, .sequences = Groups::sentences(15, 6), .initial = true}).build(fixture);
  Target block(cuda::open({Precision::bf16, 1, "block"}));
  Target cluster(cuda::open({Precision::bf16, 1, "cluster"}));
  expectEqual(differences(fixture, block.run(fixture), cluster.run(fixture)), "");
}

bool opens(const BackendOptions& options) {
  try {
    cuda::open(options);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void opensWhatItDescribes(const shim::Card& card, const std::string& kernels, bool hasBf16) {
  shim::insertCard(card);
  const Hardware hardware = cuda::describe();
  expectEqual(hardware.details.at("kernels"), kernels);
  if (hardware.hasBf16 != hasBf16 || opens({Precision::bf16, 1, ""}) != hasBf16) throw Failure("  bf16 is wrong\n");
  for (const char* family : {"cluster", "block", "general", "other"}) {
    if (opens({Precision::fp32, 1, family}) != (kernels.find(family) != std::string::npos))
      throw Failure(text("  ", family, " is wrong\n"));
  }
}

std::vector<Test> cardTests() {
  std::vector<Test> tests{
      {"sm_75", "opens what it describes", [] { opensWhatItDescribes(kTuring, "general", false); }},
      {"sm_89", "opens what it describes", [] { opensWhatItDescribes(kAda, "block,general", true); }},
      {"sm_90", "opens what it describes", [] { opensWhatItDescribes(kHopper, "cluster,block,general", true); }},
      {"sm_90", "opens what it describes, when built for sm_75",
       [] { opensWhatItDescribes(kHopperBuiltForTuring, "general", false); }},
  };
  for (const Choice& choice : kChoices) {
    for (size_t at = 0; at < kSizes.size(); ++at) {
      for (const auto& pass : {lstmForward, lstmBackward}) {
        const Case which = pass({.d = kSizes[at], .sequences = {2}, .directions = 1});
        tests.push_back({choice.name, text(which.op, " ", which.details),
                         [&choice, which, at] { runsItsLstm(choice, which, choice.lstms[at]); }});
      }
    }
  }
  for (const int size : {64, 96, 128})
    tests.push_back({"a block gives a cluster's bits", text("d=", size), [size] { blockEqualsCluster(size); }});
  return tests;
}

}  // namespace
}  // namespace dynctx::test

int main() {
  return dynctx::test::runTests(dynctx::test::cardTests(), {.timeoutSeconds = 20}) ? EXIT_SUCCESS : EXIT_FAILURE;
}
