#include "variant.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "core/error.h"
#include "harness/runner.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

std::vector<std::string> kernelFamilies(const Device& device) {
  if (device.name == "cuda") return {"", "block", "general"};
  std::string names = device.describe().details.at("instructionSets");
  std::ranges::replace(names, ',', ' ');
  std::istringstream words(names);
  return {std::istream_iterator<std::string>(words), {}};
}

// A CPU opens at no cost, and only it knows which instruction sets have which precision.
bool exists(const Device& device, Precision precision, const std::string& kernels) {
  if (device.name == "cuda")
    return precision == Precision::bf16 || (precision == Precision::fp32 && kernels != "block");
  try {
    device.open({precision, 1, kernels});
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string Variant::name() const {
  return text(device.name, kernels.empty() ? "" : "/", kernels, "/", nameOf(precision));
}

Target& Variant::target(int threads) const {
  if (const auto open = targets_.find(threads); open != targets_.end()) return open->second;
  Hardware hardware;
  try {
    hardware = device.describe();
  } catch (const Error& error) {
    throw Skip(text(device.name, ": ", error.what()));
  }
  if (!hardware.has(precision)) throw Skip(text(device.name, ": this hardware has no ", nameOf(precision)));
  return targets_.try_emplace(threads, device.open({precision, threads, kernels})).first->second;
}

Variants listVariants(const std::string& backend) {
  Variants variants;
  for (const Device& device : devices()) {
    if (!backend.empty() && backend != device.name) continue;
    for (const std::string& kernels : kernelFamilies(device)) {
      for (const Precision precision : kPrecisions) {
        if (exists(device, precision, kernels)) variants.emplace_back(device, precision, kernels);
      }
    }
  }
  return variants;
}

}  // namespace dynctx::test
