#include <cstdio>
#include <cstdlib>

#include "core/error.h"
#include "harness/arguments.h"
#include "harness/filter.h"
#include "suites.h"

namespace dynctx::test {
namespace {

constexpr const char* kUsage = R"(Options:
  --backend cpu|cuda    only this backend's tests
  --require cuda        fail if there is no GPU, rather than skip
  --filter PATTERN      only tests whose name matches this regular expression
  --small               only small cases, for sanitizers
  --shard K --shards N  only the Kth of every N tests, for running them side by side
  --in-process          no child process and no timeout, for debuggers and compute-sanitizer
  --timeout SECONDS     how long a test may take (20)
  --verbose             name the tests that pass too
)";

Test requirement(const std::string& backend) {
  return {backend, "is available", [backend] {
            try {
              for (const Device& device : devices()) {
                if (device.name == backend) device.describe();
              }
            } catch (const Error& error) {
              throw Failure(text("  ", error.what(), "\n"));
            }
          }};
}

bool run(Arguments arguments) {
  if (arguments.flag("--help")) return std::fputs(kUsage, stdout) >= 0;
  const std::string backend = arguments.value("--backend", {"cpu", "cuda"});
  const std::string required = arguments.value("--require", {"cuda"});
  const Filter filter(arguments.value("--filter"));
  const bool small = arguments.flag("--small");
  const int shard = arguments.positive("--shard", 1);
  const int shards = arguments.positive("--shards", 1);
  const RunOptions options{arguments.flag("--verbose"), arguments.flag("--in-process"),
                           arguments.positive("--timeout", 20)};
  arguments.finish();

  Table table = testCases();
  if (small) table = {table.small, {}, {}};
  const Variants variants = listVariants(backend);
  std::vector<Test> tests;
  if (backend.empty()) {
    addCheckTests(tests, table);
    addGradientTests(tests, table);
  }
  addBackendTests(tests, variants);
  addQueueTests(tests, variants);
  addOpTests(tests, table, variants);
  std::erase_if(tests, [&](const Test& test) { return !filter.matches(test.name()); });
  int place = 0;
  std::erase_if(tests, [&](const Test&) { return place++ % shards != shard - 1; });
  if (tests.empty()) throw std::invalid_argument("no test matches");
  if (!required.empty()) tests.insert(tests.begin(), requirement(required));
  return runTests(tests, options);
}

}  // namespace
}  // namespace dynctx::test

int main(int count, char** words) {
  try {
    return dynctx::test::run({count, words}) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s; see --help\n", error.what());
    return EXIT_FAILURE;
  }
}

// Under a sanitizer, an impossible allocation must fail as it does elsewhere.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1"; }
extern "C" const char* __tsan_default_options() { return "allocator_may_return_null=1"; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
