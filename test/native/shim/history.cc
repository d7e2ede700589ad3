#include "history.h"

#include <algorithm>

namespace dynctx::shim {
namespace {

// Keeps only the reads that a later write could race with while following all the others.
void remember(std::vector<Access>& reads, const Knowledge& thread, const Access& access) {
  std::erase_if(reads, [&](const Access& read) { return thread.follows(read); });
  for (Access& read : reads) {
    if (read.launch != access.launch) continue;
    if (read.cluster != access.cluster) return;
    if (read.actor != access.actor) continue;
    read.lane = Access::kSeveralLanes;
    return;
  }
  reads.push_back(access);
}

}  // namespace

void Clock::join(const Clock& other) {
  for (size_t actor = 0; actor < times.size(); ++actor) times[actor] = std::max(times[actor], other.times[actor]);
}

bool Knowledge::follows(const Access& earlier) const {
  if (earlier.launch != launch) return earlier.launch <= lastFinishedLaunch;
  if (earlier.cluster != cluster) return false;
  return (earlier.actor == actor && earlier.lane == lane) || earlier.time < clock.times[earlier.actor];
}

template <class Visit>
std::optional<Access> History::visit(const void* address, size_t bytes, const Knowledge& thread, Visit visit) {
  const auto start = reinterpret_cast<uintptr_t>(address);
  Word* page = nullptr;
  for (uintptr_t index = start / kWordBytes; index * kWordBytes < start + bytes; ++index) {
    if (page == nullptr || index % kPageWords == 0) page = pages_[index / kPageWords].data();
    Word& word = page[index % kPageWords];
    if (!thread.follows(word.write)) return word.write;
    if (const std::optional<Access> rival = visit(word)) return rival;
  }
  return {};
}

std::optional<Access> History::read(const void* address, size_t bytes, const Knowledge& thread, const Access& access) {
  return visit(address, bytes, thread, [&](Word& word) {
    remember(word.reads, thread, access);
    return std::optional<Access>();
  });
}

std::optional<Access> History::write(const void* address, size_t bytes, const Knowledge& thread, const Access& access) {
  return visit(address, bytes, thread, [&](Word& word) -> std::optional<Access> {
    for (const Access& read : word.reads) {
      if (!thread.follows(read)) return read;
    }
    word.reads.clear();
    word.write = access;
    return {};
  });
}

void History::clear() { pages_.clear(); }

}  // namespace dynctx::shim
