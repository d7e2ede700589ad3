#pragma once

#include <cstddef>

namespace dynctx::shim {

// The GPU that the runtime plays.
struct Card {
  int capability = 90;
  int compiledCapability = 90;
  size_t sharedBytes = 227 << 10;  // the most that a block can be allowed
  int multiprocessors = 16;
};

// What has run on it.
struct Launches {
  int all = 0;
  int clustered = 0;
};

// Replaces this thread's card. No backend may be open.
void insertCard(const Card& card);
// Those since the last call.
Launches takeLaunches();

}  // namespace dynctx::shim
