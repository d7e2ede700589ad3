#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <thread>

#include "cases/table.h"
#include "ceilings.h"
#include "core/error.h"
#include "harness/arguments.h"
#include "harness/compare.h"
#include "harness/devices.h"
#include "harness/filter.h"
#include "harness/target.h"
#include "timing.h"
#include "work.h"

namespace dynctx::bench {
namespace {

using namespace test;  // NOLINT(google-build-using-namespace)

constexpr const char* kUsage = R"(Options:
  --backend cpu|cuda     only this backend
  --precision NAME       only fp32, bf16 or int8
  --filter PATTERN       only cases whose name matches this regular expression
  --threads COUNT        for the CPU (all)
  --kernels NAME         an instruction set on a CPU, or cluster, block or general on a GPU
  --json                 each case as a line of JSON
)";

constexpr const char* kLegend =
    R"(A time is the median of 7 samples of back-to-back calls, after a check against float64.
A share is of whichever ceiling binds, at padded sizes, and both are measured in this run:
compute by multiply-adds on registers (mma.sync for bf16 on a GPU), and bandwidth by streaming
over as many bytes as the op touches. A step is one token of the longest sequence.
)";

struct Settings {
  std::string precision, kernels;
  Filter filter;
  int threads = 1;
  bool json = false;
};

// One backend in one precision.
class Bench {
 public:
  Bench(const Device& device, const Ceilings& ceilings, const BackendOptions& options)
      : ceilings_(ceilings), options_(options), target_(device.open(options)), peak_(ceilings.flopsPerSecond(options)) {
    std::printf("  %s ceiling: %.0f GFLOP/s\n", nameOf(options.precision), peak_ / 1e9);
  }

  // int8 is not for backward passes.
  bool serves(const Fixture& fixture) const {
    const Op& op = fixture.ops.back();
    return options_.precision != Precision::int8 ||
           !(std::holds_alternative<WeightGradient>(op) || std::holds_alternative<LstmBackward>(op));
  }

  // Prints one line, and returns whether the op was right.
  bool measure(const std::string& name, const Fixture& fixture, const Reference& expected, bool json) {
    const std::string wrong = mismatches(fixture, expected, target_.run(fixture), options_.precision);
    if (!wrong.empty()) {
      std::printf("FAIL %s %s\n%s", nameOf(options_.precision), name.c_str(), wrong.c_str());
      return false;
    }
    const auto isTimed = [&](const Op& op) {
      return std::visit([&](const auto& one) { return name.starts_with(one.kName); }, op);
    };
    const Op& op = *std::find_if(target_.ops().rbegin(), target_.ops().rend(), isTimed);
    const double seconds = medianSeconds([&](int calls) {
      for (int i = 0; i < calls; ++i) target_.backend().run(op);
      target_.finish();
    });
    const Work work = workOf(op, options_.precision);
    json ? reportAsJson(name, work, seconds) : report(name, work, seconds);
    return true;
  }

 private:
  void report(const std::string& name, const Work& work, double seconds) const {
    const double bandwidth = ceilings_.bytesPerSecond(options_, work);
    const bool computeBinds = work.flops / peak_ > work.traffic() / bandwidth;
    const double rate = (computeBinds ? work.flops : work.traffic()) / seconds;
    const double ceiling = computeBinds ? peak_ : bandwidth;
    std::printf("%9.1f", seconds * 1e6);
    work.steps > 0 ? std::printf("%9.2f", seconds * 1e6 / work.steps) : std::printf("%9s", "");
    std::printf("%6.1f%% of %6.0f %-7s  %s %s\n", 100 * rate / ceiling, ceiling / 1e9,
                computeBinds ? "GFLOP/s" : "GB/s", nameOf(options_.precision), name.c_str());
  }

  void reportAsJson(const std::string& name, const Work& work, double seconds) const {
    std::printf("{\"name\":\"%s\",\"precision\":\"%s\",\"seconds\":%g,\"steps\":%d}\n", name.c_str(),
                nameOf(options_.precision), seconds, work.steps);
  }

  const Ceilings& ceilings_;
  BackendOptions options_;
  Target target_;
  double peak_;
};

const Ceilings& ceilingsOf([[maybe_unused]] const Device& device) {
#ifdef DYNCTX_CUDA
  if (device.name == "cuda") return kCudaCeilings;
#endif
  return kCpuCeilings;
}

bool measureDevice(const Device& device, const Hardware& hardware, const Settings& settings) {
  std::printf("\n%s\n", device.name.c_str());
  for (const auto& [key, value] : hardware.details) std::printf("  %s: %s\n", key.c_str(), value.c_str());
  if (device.name == "cpu") std::printf("  threads in use: %d\n", settings.threads);

  std::deque<Bench> benches;
  for (const Precision precision : kPrecisions) {
    if (settings.precision.empty() ? hardware.has(precision) : settings.precision == nameOf(precision)) {
      benches.emplace_back(device, ceilingsOf(device), BackendOptions{precision, settings.threads, settings.kernels});
    }
  }

  std::printf("\n  µs/call  µs/step  share of ceiling\n");
  bool right = true;
  for (const Case& which : timedCases(hardware.alignment)) {
    const std::string name = which.op + " " + which.details;
    if (!settings.filter.matches(name)) continue;
    Fixture fixture(Spacing::dense);
    which.build(fixture);
    Reference expected(fixture);
    expected.run();
    for (Bench& bench : benches) {
      if (!bench.serves(fixture)) continue;
      right &= bench.measure(name, fixture, expected, settings.json);
      if (!fixture.multiplies()) break;  // the precision changes nothing else
    }
  }
  return right;
}

bool run(Arguments arguments) {
  if (arguments.flag("--help")) return std::fputs(kUsage, stdout) >= 0;
  const std::string backend = arguments.value("--backend", {"cpu", "cuda"});
  const int cores = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  const Settings settings{arguments.value("--precision", {"fp32", "bf16", "int8"}), arguments.value("--kernels"),
                          Filter(arguments.value("--filter")), arguments.positive("--threads", cores),
                          arguments.flag("--json")};
  arguments.finish();

  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  std::fputs(kLegend, stdout);
  bool right = true;
  for (const Device& device : devices()) {
    if (!backend.empty() && backend != device.name) continue;
    Hardware hardware;
    try {
      hardware = device.describe();
    } catch (const Error& error) {
      if (!backend.empty()) throw;
      std::printf("\n%s is skipped: %s\n", device.name.c_str(), error.what());
      continue;
    }
    right &= measureDevice(device, hardware, settings);
  }
  return right;
}

}  // namespace
}  // namespace dynctx::bench

int main(int count, char** words) {
  try {
    return dynctx::bench::run({count, words}) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
