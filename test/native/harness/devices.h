#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/backend.h"

namespace dynctx::test {

struct Device {
  std::string name;
  Hardware (*describe)();
  std::unique_ptr<Backend> (*open)(const BackendOptions&);
  bool emulated = false;
};

// The backends of this executable. Listing them touches no hardware.
std::vector<Device> devices();

}  // namespace dynctx::test
