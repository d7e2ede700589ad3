#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "core/backend.h"
#include "core/outcome.h"
#include "core/program.h"

namespace dynctx {

// Runs programs in order on a thread of its own. It reports one outcome for opening the backend,
// one for each program, and one for closing, in that order. If it cannot start, each call reports its own outcome,
// and all but closing fail.
class Queue {
 public:
  struct Hooks {
    std::function<std::unique_ptr<Backend>()> open;
    std::function<void(Outcome)> report;
    std::function<void()> stopped;
  };

  explicit Queue(Hooks hooks);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  // Drops the programs that have neither started nor gone to a lane.
  ~Queue();

  void submit(Program program);
  // Frees the backend once the programs so far have run.
  void close();

 private:
  void serve();
  void reportClosed() const;
  // Without `wait`, only a program that is already there. With it, nothing means that the queue has closed.
  std::optional<Program> next(bool wait);

  Hooks hooks_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Program> waiting_;
  bool closing_ = false;
  std::optional<Error> refusal_;  // why there is no thread
  std::thread thread_;
};

}  // namespace dynctx
