#include "accesses.h"

#include <dlfcn.h>

#include "harness/text.h"

namespace dynctx::shim {
namespace {

// An address for `addr2line -Cie PROGRAM`.
const void* inProgram(const void* code) {
  Dl_info program{};
  dladdr(code, &program);
  return static_cast<const char*>(code) - reinterpret_cast<uintptr_t>(program.dli_fbase) - 1;
}

void forbid(const std::optional<Access>& rival, const char* kind, const Access& access) {
  if (!rival) return;
  const char* whose = rival->launch != access.launch ? "kernel" : rival->cluster != access.cluster ? "block" : "thread";
  const std::string problem = test::text("the ", kind, " at ", inProgram(access.code), " races with another ", whose,
                                         "'s access at ", inProgram(rival->code));
  Cluster::current().require(false, problem.c_str());
}

// Null for the host's code, which shares files with the kernels, and for a thread's stack and parameters.
History* historyOf(const void* address) {
  if (!Cluster::isRunning()) return nullptr;
  Cluster& cluster = Cluster::current();
  Thread& thread = cluster.thread();
  const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(thread.block->shared.get());
  if (offset < cluster.kernel().sharedBytes) return &thread.block->history;
  return cluster.kernel().memory->historyOf(address);
}

template <auto kRecord>
void note(const char* kind, const void* address, size_t bytes, const void* code) {
  History* history = historyOf(address);
  if (history == nullptr) return;
  const Knowledge& thread = Cluster::current().thread().knowledge;
  const Access access = thread.access(code);
  forbid((history->*kRecord)(address, bytes, thread, access), kind, access);
}

}  // namespace

void noteRead(const void* address, size_t bytes, const void* code) {
  note<&History::read>("read", address, bytes, code);
}

void noteWrite(const void* address, size_t bytes, const void* code) {
  note<&History::write>("write", address, bytes, code);
}

void noteAsynchronousWrite(Block& block, const void* address, size_t bytes, const Access& access) {
  forbid(block.history.write(address, bytes, Cluster::current().thread().knowledge, access), "asynchronous write",
         access);
}

}  // namespace dynctx::shim
