#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace dynctx::cpu {

// Runs numbered tasks on the calling thread and its helpers. Each thread starts on its own contiguous share, so a
// repeated job finds its data in the same caches, and then steals. A job waits for tasks, never for threads: one
// that the system has descheduled holds nobody up unless it is inside a task.
class ThreadPool {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool() { stop(); }

  int threads() const { return static_cast<int>(shares_.size()); }

  // Calls task(index, thread) for each index below `count`. Tasks must not throw.
  template <class Task>
  void run(int count, const Task& task) {
    if (count <= 1 || threads() == 1) {
      for (int index = 0; index < count; ++index) task(index, 0);
      return;
    }
    distribute(count, {&task, [](const void* erased, int index, int thread) {
                         (*static_cast<const Task*>(erased))(index, thread);
                       }});
  }

 private:
  static constexpr int kFalseSharingBytes = 128;

  struct Job {
    const void* task;
    void (*call)(const void* task, int index, int thread);
  };

  // Unclaimed tasks. The owner takes from the front and thieves from the back.
  class alignas(kFalseSharingBytes) Share {
   public:
    void assign(int begin, int end);
    bool claim(bool fromFront, int& index);

   private:
    std::atomic<uint64_t> bounds_ = 0;
  };

  // Waits by spinning briefly, then sleeping. Conditions must be read and written in sequentially consistent order.
  class alignas(kFalseSharingBytes) Signal {
   public:
    template <class Condition>
    void await(const Condition& holds, std::chrono::microseconds spinTime, void (*pause)());
    void notify();

   private:
    std::atomic<int> sleepers_ = 0;
    std::mutex mutex_;
    std::condition_variable wake_;
  };

  void distribute(int count, Job job);
  void work(int thread);
  void serve(int thread);
  void stop();

  Signal posted_, finished_;
  alignas(kFalseSharingBytes) std::atomic<int> unfinished_ = 0;
  alignas(kFalseSharingBytes) std::atomic<uint64_t> jobsPosted_ = 0;
  std::atomic<bool> stopping_ = false;
  Job job_{};
  std::vector<Share> shares_;
  std::vector<std::thread> helpers_;
};

}  // namespace dynctx::cpu
