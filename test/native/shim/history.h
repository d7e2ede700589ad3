#pragma once

// Finds two accesses to one word, at least one a write, that no synchronisation orders. It goes by CUDA's rules
// rather than by the order in which the shim ran them, so it also finds races that happened to end well.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace dynctx::shim {

// The actors of a cluster are its warps and its mailboxes. A warp's time is the number of barriers that it has
// reached, and a mailbox's is its phase.
inline constexpr int kMostActors = 96;

// For each actor, the time before which its accesses are known to have happened.
struct Clock {
  std::array<uint32_t, kMostActors> times{};

  void join(const Clock& other);
};

struct Access {
  static constexpr int8_t kSeveralLanes = -1;

  uint32_t launch = 0;  // counted from 1
  uint32_t cluster = 0;
  uint32_t time = 0;
  int16_t actor = 0;
  int8_t lane = 0;
  const void* code = nullptr;
};

// What one thread may rely on.
struct Knowledge {
  uint32_t launch = 0, cluster = 0;
  int16_t actor = 0;
  int8_t lane = 0;
  uint32_t lastFinishedLaunch = 0;
  Clock clock;

  Access access(const void* code) const { return {launch, cluster, clock.times[actor], actor, lane, code}; }
  bool follows(const Access& earlier) const;
};

// The last write to each word of some memory, and the reads since.
class History {
 public:
  // Each returns the access that the new one races with, if there is one.
  std::optional<Access> read(const void* address, size_t bytes, const Knowledge& thread, const Access& access);
  std::optional<Access> write(const void* address, size_t bytes, const Knowledge& thread, const Access& access);
  void clear();

 private:
  static constexpr size_t kWordBytes = 4;
  static constexpr size_t kPageWords = 256;

  struct Word {
    Access write;
    std::vector<Access> reads;
  };

  template <class Visit>
  std::optional<Access> visit(const void* address, size_t bytes, const Knowledge& thread, Visit visit);

  std::unordered_map<uintptr_t, std::array<Word, kPageWords>> pages_;
};

}  // namespace dynctx::shim
