#include <array>
#include <bit>
#include <future>
#include <vector>

#include "core/queue.h"
#include "harness/text.h"
#include "suites.h"

namespace dynctx::test {
namespace {

constexpr int kPrograms = 200, kReadsAfterWrite = 9;

struct Operands {
  std::array<int32_t, 2> input{};  // one constant, and room for the indices
  float output = -1;
};

// Every tenth program writes its number to a lasting float, and the others read that in lanes.
Program programOf(int number, Operands& operands) {
  const std::vector<double> lasting{kFirstLasting, 0, 1, 1, 1, 0};
  operands.input = {std::bit_cast<int32_t>(static_cast<float>(number)), 0};
  Program program;
  program.constantFloats = 1;
  program.input = operands.input;
  program.reads = lasting;
  program.output = {&operands.output, 1};
  program.inLane = number % (kReadsAfterWrite + 1) > 0;
  if (number == 0) program.allocations = {kFirstLasting, 1};
  if (!program.inLane) program.writes = {kConstants, 0, 1, 1, 1, 0, kFirstLasting, 0, 1, 1, 1, 0};
  return program;
}

void keepsOrderAcrossLanes(const Device& device) {
  std::vector<Operands> operands(kPrograms);
  std::vector<float> seen;  // in each program's output when it is reported
  std::promise<void> stopped;
  const std::future<void> stopping = stopped.get_future();
  int reports = 0;
  const auto report = [&](const Outcome& outcome) {
    const int program = reports++ - 1;  // the first is for opening, and the last for closing
    if (program >= 0 && program < kPrograms) seen.push_back(outcome.error ? -1 : operands[program].output);
  };
  Queue queue({.open = [&] { return device.open({.precision = Precision::fp32, .threads = 3, .kernels = ""}); },
               .report = report,
               .stopped = [&] { stopped.set_value(); }});
  for (int number = 0; number < kPrograms; ++number) queue.submit(programOf(number, operands[number]));
  queue.close();
  stopping.wait();

  for (int number = 0; number < kPrograms; ++number) {
    const int written = number - number % (kReadsAfterWrite + 1);
    if (seen.at(number) == static_cast<float>(written)) continue;
    throw Failure(text("  program ", number, " read ", seen[number], " after ", written, " was written\n"));
  }
}

}  // namespace

void addQueueTests(std::vector<Test>& tests, const Variants& variants) {
  for (const Variant& variant : variants) {
    if (variant.device.name != "cpu") continue;
    tests.push_back({"cpu queue", "keeps order across lanes", [&variant] { keepsOrderAcrossLanes(variant.device); }});
    return;
  }
}

}  // namespace dynctx::test
