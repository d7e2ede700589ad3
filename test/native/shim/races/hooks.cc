// The kernels are compiled for the thread sanitizer, and these take the place of its library, which knows nothing
// of warps, mailboxes or launches that overlap.

#include "accesses.h"

#define DYNCTX_HOOKS(name, bytes, ...)                                           \
  extern "C" void __tsan_read##name(void* address __VA_OPT__(, ) __VA_ARGS__) {  \
    dynctx::shim::noteRead(address, bytes, __builtin_return_address(0));         \
  }                                                                              \
  extern "C" void __tsan_write##name(void* address __VA_OPT__(, ) __VA_ARGS__) { \
    dynctx::shim::noteWrite(address, bytes, __builtin_return_address(0));        \
  }
DYNCTX_HOOKS(1, 1)
DYNCTX_HOOKS(2, 2)
DYNCTX_HOOKS(4, 4)
DYNCTX_HOOKS(8, 8)
DYNCTX_HOOKS(16, 16)
DYNCTX_HOOKS(_range, bytes, size_t bytes)

extern "C" void __tsan_init() {}
extern "C" void __tsan_vptr_update(void** /*pointer*/, void* /*value*/) {}
extern "C" char __tsan_atomic8_load(const volatile char* address, int /*order*/) { return *address; }
