#pragma once

// Every load and store of the running thread comes here, and a race ends the launch.

#include <cstddef>

#include "cluster.h"

namespace dynctx::shim {

void noteRead(const void* address, size_t bytes, const void* code);
void noteWrite(const void* address, size_t bytes, const void* code);
// A write to a block's shared memory that lands later, at the time that `access` gives.
void noteAsynchronousWrite(Block& block, const void* address, size_t bytes, const Access& access);

}  // namespace dynctx::shim
