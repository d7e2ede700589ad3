#include "core/lanes.h"

#include <utility>

namespace dynctx {

Lanes::~Lanes() {
  drain();
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

bool Lanes::take(Program& program) {
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() >= threads_.size() && std::ssize(threads_) < owner_.lanes()) {
    // If the system refuses another, those that there are will do.
    attempt([&] { threads_.emplace_back([this, executor = owner_.openLane()] { serve(*executor); }); });
  }
  if (threads_.empty()) return false;
  jobs_.push_back({std::move(program), {}});
  posted_.notify_one();
  return true;
}

void Lanes::drain() {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [this] { return jobs_.empty(); });
}

void Lanes::serve(Executor& executor) {
  std::unique_lock lock(mutex_);
  while (true) {
    posted_.wait(lock, [this] { return closing_ || started_ < jobs_.size(); });
    if (closing_) return;
    Job& job = jobs_[started_++];
    lock.unlock();
    Outcome outcome = attempt([&] {
      executor.start(job.program);
      executor.finish();
    });
    lock.lock();
    job.outcome = std::move(outcome);
    job.done = true;
    for (; !jobs_.empty() && jobs_.front().done; --started_) {
      report_(std::move(jobs_.front().outcome));
      jobs_.pop_front();
    }
    if (jobs_.empty()) drained_.notify_one();
  }
}

}  // namespace dynctx
