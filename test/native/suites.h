#pragma once

#include <vector>

#include "cases/table.h"
#include "harness/runner.h"
#include "variant.h"

namespace dynctx::test {

// Every case on every variant, against the float64 reference.
void addOpTests(std::vector<Test>& tests, const Table& table, const Variants& variants);
// The reference's backward passes, against finite differences of its forward ones.
void addGradientTests(std::vector<Test>& tests, const Table& table);
// What core/check.cc refuses, and in which words.
void addCheckTests(std::vector<Test>& tests, const Table& table);
// Memory, transfers and marks.
void addBackendTests(std::vector<Test>& tests, const Variants& variants);
// The order of programs, which the thread sanitizer also watches.
void addQueueTests(std::vector<Test>& tests, const Variants& variants);

}  // namespace dynctx::test
