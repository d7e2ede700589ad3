#pragma once

// Every load and store of the running thread comes here, and a race ends the launch.

#include <cstddef>

#include "cluster.h"

namespace dynctx::shim {

void noteRead(const void* address, size_t bytes, const void* code);
void noteWrite(const void* address, size_t bytes, const void* code);
// A write into a block of the cluster that `access` describes, since it is not the thread's own.
void noteMail(Block& receiver, const void* address, size_t bytes, const Access& access);

}  // namespace dynctx::shim
