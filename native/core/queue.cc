#include "core/queue.h"

#include <system_error>
#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "core/executor.h"
#include "core/lanes.h"

namespace dynctx {

Queue::Queue(Hooks hooks) : hooks_(std::move(hooks)) {
  try {
    thread_ = std::thread([this] { serve(); });
  } catch (const std::system_error& failure) {
    refusal_ = Error::device("Could not start a thread (", failure.what(),
                             "). Dispose of models that are not in use, or raise the limit on threads or memory.");
    hooks_.report({.error = refusal_});
  }
}

Queue::~Queue() {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.clear();
  }
  close();
  if (thread_.joinable()) thread_.join();
}

void Queue::submit(Program program) {
  if (refusal_) {
    hooks_.report({.error = refusal_});
    return;
  }
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(program));
  changed_.notify_one();
}

void Queue::close() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(closing_, true)) return;
  if (refusal_) reportClosed();
  changed_.notify_one();
}

void Queue::reportClosed() const {
  hooks_.report({});
  hooks_.stopped();
}

std::optional<Program> Queue::next(bool wait) {
  std::unique_lock lock(mutex_);
  if (wait) changed_.wait(lock, [this] { return closing_ || !waiting_.empty(); });
  if (waiting_.empty()) return std::nullopt;
  Program program = std::move(waiting_.front());
  waiting_.pop_front();
  return program;
}

void Queue::serve() {
  std::unique_ptr<Executor> executor;
  const Outcome opening = attempt([&] { executor = std::make_unique<Executor>(hooks_.open()); });
  hooks_.report(opening);
  std::optional<Lanes> lanes;
  if (executor) lanes.emplace(*executor, hooks_.report);
  const auto unfinished = [&] { return executor ? executor->unfinished() : 0; };
  const auto finishOldest = [&] { hooks_.report(attempt([&] { executor->finish(); })); };

  while (true) {
    const bool idle = unfinished() == 0;
    auto program = idle || executor->hasRoom() ? next(idle) : std::nullopt;
    if (program) {
      if (lanes && program->inLane && lanes->take(*program)) continue;
      if (lanes) lanes->drain();
      Outcome start = executor ? attempt([&] { executor->start(*program); }) : opening;
      if (!start.error) continue;
      while (unfinished() > 0) finishOldest();
      hooks_.report(std::move(start));
    } else if (idle) {
      break;
    } else {
      finishOldest();
    }
  }
  lanes.reset();
  executor.reset();
#ifdef __GLIBC__
  malloc_trim(0);  // or each thread's arena keeps what it freed, and every new device takes another arena
#endif
  reportClosed();
}

}  // namespace dynctx
