#include "fiber.h"

#include <sys/mman.h>

#include <new>

#ifdef DYNCTX_ASAN
#include <sanitizer/common_interface_defs.h>
#endif

#ifdef __x86_64__
// swapcontext would make a system call at every switch.
extern "C" void dynctxSwapStacks(void** from, void* to);
asm(R"(
  .pushsection .text
  .globl dynctxSwapStacks
dynctxSwapStacks:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  ret
  .popsection
)");
#endif

namespace dynctx::shim {
namespace {

constexpr size_t kStackBytes = size_t{256} << 10;
constexpr size_t kGuardBytes = size_t{64} << 10;

thread_local Fiber* leaving = nullptr;
thread_local Fiber* entering = nullptr;

}  // namespace

Fiber::Fiber(void (*entry)()) : entry_(entry), stackBytes_(kStackBytes) {
  void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  mprotect(stack, kGuardBytes, PROT_NONE);
  stack_ = stack;
#ifdef __x86_64__
  // Stacks that all ended alike would compete for the same sets of the cache.
  thread_local size_t stagger = 0;
  stagger = (stagger + 832) % 32768;
  void** top = reinterpret_cast<void**>(static_cast<char*>(stack) + kStackBytes - stagger);
  top[-2] = reinterpret_cast<void*>(start);  // above it a null return address, and below it six registers
  context_ = top - 8;
#else
  getcontext(&context_);
  context_.uc_stack.ss_sp = stack;
  context_.uc_stack.ss_size = kStackBytes;
  makecontext(&context_, start, 0);
#endif
}

Fiber::~Fiber() {
  if (entry_ != nullptr) munmap(const_cast<void*>(stack_), kStackBytes);
}

void Fiber::switchTo(Fiber& next) {
  leaving = this;
  entering = &next;
#ifdef DYNCTX_ASAN
  __sanitizer_start_switch_fiber(&sanitizerState_, next.stack_, next.stackBytes_);
#endif
#ifdef __x86_64__
  dynctxSwapStacks(&context_, next.context_);
#else
  swapcontext(&context_, &next.context_);
#endif
  arrive();
}

void Fiber::start() {
  entering->arrive();
  entering->entry_();
}

void Fiber::arrive() {
#ifdef DYNCTX_ASAN
  __sanitizer_finish_switch_fiber(sanitizerState_, &leaving->stack_, &leaving->stackBytes_);
#endif
}

}  // namespace dynctx::shim
