#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "core/executor.h"
#include "core/outcome.h"

namespace dynctx {

// Runs several programs at once, each on one thread from end to end. Unlike threads that share each op, none waits
// for another that has lost its core. The programs only read the owner's lasting buffers, and the owner must rest
// until `drain` returns.
class Lanes {
 public:
  // Outcomes are reported in the order of the programs, from any thread.
  Lanes(const Executor& owner, std::function<void(Outcome)> report) : owner_(owner), report_(std::move(report)) {}
  Lanes(const Lanes&) = delete;
  Lanes& operator=(const Lanes&) = delete;
  // Lets the programs finish.
  ~Lanes();

  // Takes the program, unless there is no lane. Lanes are opened as they are needed.
  bool take(Program& program);
  void drain();

 private:
  struct Job {
    Program program;
    Outcome outcome;
    bool done = false;
  };

  void serve(Executor& executor);

  const Executor& owner_;
  std::function<void(Outcome)> report_;
  std::mutex mutex_;
  std::condition_variable posted_, drained_;
  std::deque<Job> jobs_;  // until they are reported
  size_t started_ = 0;    // of them
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace dynctx
