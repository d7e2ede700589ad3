#pragma once

#include <vector>

#include "cases/cases.h"

namespace dynctx::test {

struct Table {
  std::vector<Case> small;   // quick enough for sanitizers and finite differences
  std::vector<Case> medium;  // quick enough for the host shim
  std::vector<Case> large;
};

Table testCases();
// The models' real sizes, for a backend with this alignment.
std::vector<Case> timedCases(int alignment);

}  // namespace dynctx::test
