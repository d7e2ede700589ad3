#include "cpu/thread_pool.h"

#include <chrono>
#include <exception>

#include "core/error.h"
#include "core/portable.h"
#include "cpu/processor.h"

namespace dynctx::cpu {
namespace {

// The caller keeps its core while it spins, so it spins for no more than the cost of a sleep and a wake.
constexpr std::chrono::microseconds kCallerSpinTime{60};
// A helper gives way while it spins, and so can afford to wait while JavaScript builds the next small step.
constexpr std::chrono::microseconds kHelperSpinTime{400};

}  // namespace

void ThreadPool::Share::assign(int begin, int end) {
  bounds_.store(static_cast<uint64_t>(end) << 32 | static_cast<uint64_t>(begin), std::memory_order_release);
}

bool ThreadPool::Share::claim(bool fromFront, int& index) {
  uint64_t bounds = bounds_.load(std::memory_order_relaxed);
  for (;;) {
    const auto begin = static_cast<int>(bounds & UINT32_MAX);
    const auto end = static_cast<int>(bounds >> 32);
    if (begin == end) return false;
    index = fromFront ? begin : end - 1;
    const uint64_t rest = fromFront ? bounds + 1 : bounds - (uint64_t{1} << 32);
    if (bounds_.compare_exchange_weak(bounds, rest, std::memory_order_acquire, std::memory_order_relaxed)) return true;
  }
}

template <class Condition>
void ThreadPool::Signal::await(const Condition& holds, std::chrono::microseconds spinTime, void (*pause)()) {
  const auto deadline = std::chrono::steady_clock::now() + spinTime;
  do {
    if (holds()) return;
    pause();
  } while (std::chrono::steady_clock::now() < deadline);

  std::unique_lock lock(mutex_);
  ++sleepers_;
  wake_.wait(lock, holds);
  --sleepers_;
}

void ThreadPool::Signal::notify() {
  if (sleepers_ == 0) return;
  // Passing through the lock ensures that nobody is between testing the condition and falling asleep.
  std::unique_lock{mutex_}.unlock();
  wake_.notify_all();
}

ThreadPool::ThreadPool(int threads) : shares_(threads) {
  helpers_.reserve(threads - 1);
  try {
    for (int thread = 1; thread < threads; ++thread) helpers_.emplace_back([this, thread] { serve(thread); });
  } catch (const std::exception& failure) {
    stop();
    throw Error::device("could not start ", threads, " threads (", failure.what(), "); ask for fewer");
  }
}

void ThreadPool::distribute(int count, Job job) {
  job_ = job;
  unfinished_.store(count, std::memory_order_relaxed);
  const auto boundary = [&](int64_t thread) { return static_cast<int>(ceilDiv<int64_t>(count * thread, threads())); };
  for (int thread = 0; thread < threads(); ++thread) shares_[thread].assign(boundary(thread), boundary(thread + 1));
  ++jobsPosted_;
  posted_.notify();
  work(0);
  finished_.await([this] { return unfinished_ == 0; }, kCallerSpinTime, relax);
}

void ThreadPool::work(int thread) {
  int done = 0;
  for (int offset = 0; offset < threads(); ++offset) {
    Share& share = shares_[(thread + offset) % threads()];
    // Only a claim makes `job_` safe to read: the job cannot end before the task is reported.
    for (int index = 0; share.claim(offset == 0, index); ++done) job_.call(job_.task, index, thread);
  }
  if (done > 0 && unfinished_.fetch_sub(done) == done) finished_.notify();
}

void ThreadPool::serve(int thread) {
  const FlushDenormals flush;
  for (uint64_t seen = 0; !stopping_;) {
    // An idle helper gives way to any thread that wants its core. The caller keeps its own, since every job starts
    // there.
    posted_.await([&] { return jobsPosted_ != seen || stopping_; }, kHelperSpinTime, [] { std::this_thread::yield(); });
    seen = jobsPosted_;
    work(thread);
  }
}

void ThreadPool::stop() {
  stopping_ = true;
  posted_.notify();
  for (std::thread& helper : helpers_) helper.join();
}

}  // namespace dynctx::cpu
