// Asynchronous writes to shared memory. Each spoils its destination at once and lands only when it is awaited,
// so a read that comes too late for the old value, or too early for the new one, gets NaN.

#include <algorithm>
#include <cstring>
#include <utility>

#include "accesses.h"
#include "cluster.h"
#include "cuda/intrinsics.cuh"

namespace dynctx::shim {
namespace {

template <class T>
size_t sharedOffset(const T* pointer) {
  Cluster& cluster = Cluster::current();
  const size_t offset = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(sharedMemory());
  const size_t size = cluster.kernel().sharedBytes;
  cluster.require(offset < size && offset + sizeof(T) <= size, "an address is outside shared memory");
  cluster.require(offset % sizeof(T) == 0, "an address in shared memory is misaligned");
  return offset;
}

Parcel dispatch(void* to, const void* value) {
  Parcel parcel{to, {}};
  std::memcpy(&parcel.value, value, sizeof(parcel.value));
  std::memset(to, kUndefined, sizeof(parcel.value));
  return parcel;
}

void land(const Parcel& parcel) { std::memcpy(parcel.to, &parcel.value, sizeof(parcel.value)); }

MailboxState& stateOf(Block& block, const cuda::Mailbox* mailbox) {
  const auto found = block.mailboxes.find(sharedOffset(mailbox));
  Cluster::current().require(found != block.mailboxes.end(), "a mailbox is not open");
  return found->second;
}

Block& ownBlock() { return *Cluster::current().thread().block; }

void endPhaseIfComplete(MailboxState& state) {
  if (!state.expecting || state.missingBytes != 0) return;
  state.expecting = false;
  state.complete = state.parcels.size();
  ++state.phase;
  Cluster::current().wake(state.waiters);
}

}  // namespace

void* sharedMemory() { return ownBlock().shared.get(); }

void awaitCopies(size_t pending) {
  Thread& thread = Cluster::current().thread();
  std::erase_if(thread.copies, [&](const Copy& copy) {
    if (copy.batch + pending >= thread.committedBatches) return false;
    Cluster::current().require(std::memcmp(copy.from, &copy.parcel.value, sizeof(uint4)) == 0,
                               "the source of a copy changed while it was on its way");
    noteRead(copy.from, sizeof(uint4), copy.code);
    noteWrite(copy.parcel.to, sizeof(uint4), copy.code);
    land(copy.parcel);
    return true;
  });
}

}  // namespace dynctx::shim

namespace dynctx::cuda {

using shim::Cluster;
using shim::MailboxState;

void startCopy(float4* to, const float* from) {
  Cluster& cluster = Cluster::current();
  shim::sharedOffset(to);
  cluster.require(reinterpret_cast<uintptr_t>(from) % sizeof(float4) == 0, "the source of a copy is misaligned");
  shim::Thread& me = cluster.thread();
  me.copies.push_back({shim::dispatch(to, from), from, me.committedBatches, __builtin_return_address(0)});
  shim::noteRead(from, sizeof(uint4), me.copies.back().code);
  // No barrier puts another thread after this write. Awaiting the copy gives it its true time.
  shim::Access access = me.knowledge.access(me.copies.back().code);
  access.time = UINT32_MAX;
  shim::noteAsynchronousWrite(*me.block, to, sizeof(uint4), access);
}

void commitCopies() { ++Cluster::current().thread().committedBatches; }

void openMailbox(Mailbox* mailbox) {
  MailboxState& state = shim::ownBlock().mailboxes[shim::sharedOffset(mailbox)] = {};
  state.actor = Cluster::current().newActor();
}

void expectBytes(Mailbox* mailbox, int bytes) {
  MailboxState& state = shim::stateOf(shim::ownBlock(), mailbox);
  Cluster::current().require(!state.expecting, "expectBytes was called twice in one phase");
  Cluster::current().require(bytes >= 0 && bytes < 1 << 20, "a mailbox cannot count that many bytes");
  state.expecting = true;
  state.missingBytes += bytes;
  shim::endPhaseIfComplete(state);
}

void awaitMail(Mailbox* mailbox, int parity) {
  MailboxState& state = shim::stateOf(shim::ownBlock(), mailbox);
  while (state.phase % 2 == parity) Cluster::current().wait(state.waiters, "awaitMail");
  Cluster::current().thread().knowledge.clock.join(state.clocks[parity]);
  const auto end = state.parcels.begin() + static_cast<std::ptrdiff_t>(std::exchange(state.complete, 0));
  std::for_each(state.parcels.begin(), end, shim::land);
  state.parcels.erase(state.parcels.begin(), end);
}

void send(int rank, uint4* to, const uint4& value, Mailbox* mailbox) {
  Cluster& cluster = Cluster::current();
  cluster.require(static_cast<size_t>(rank) < cluster.blocks().size(), "mail is sent outside the cluster");
  shim::Block& receiver = cluster.blocks()[rank];
  cluster.require(receiver.barrier.members > 0, "mail is sent to a block that has exited");
  MailboxState& state = shim::stateOf(receiver, mailbox);
  std::byte* destination = receiver.shared.get() + shim::sharedOffset(to);

  // The write is the mailbox's, so only a thread that awaits this phase comes after it, and not the sender.
  const shim::Knowledge& sender = cluster.thread().knowledge;
  shim::Access access = sender.access(__builtin_return_address(0));
  access.actor = state.actor;
  access.time = state.phase;
  shim::noteAsynchronousWrite(receiver, destination, sizeof(value), access);
  shim::Clock& clock = state.clocks[state.phase % 2];
  clock.join(sender.clock);
  clock.times[state.actor] = state.phase + 1;

  state.parcels.push_back(shim::dispatch(destination, &value));
  state.missingBytes -= sizeof(value);
  shim::endPhaseIfComplete(state);
}

}  // namespace dynctx::cuda
