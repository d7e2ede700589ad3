// Barriers, and the instructions that a warp performs together.

#include <algorithm>
#include <bit>

#include "cluster.h"
#include "cuda/intrinsics.cuh"

namespace dynctx::cuda {
namespace {

using shim::Cluster;
using shim::kLanes;
using Operands = shim::Warp::Operands;

struct Shuffle {
  float value;
  int mask;
  float result;
};

void shuffle(const Operands& lanes) {
  for (int lane = 0; lane < kLanes; ++lane) {
    auto* mine = static_cast<Shuffle*>(lanes[lane]);
    if (mine == nullptr) continue;
    const auto* other = static_cast<Shuffle*>(lanes[(lane ^ mine->mask) % kLanes]);
    mine->result = other != nullptr ? other->value : NAN;
  }
}

void vote(const Operands& lanes) {
  int count = 0;
  for (void* lane : lanes) count += lane != nullptr ? *static_cast<int*>(lane) : 0;
  for (void* lane : lanes) {
    if (lane != nullptr) *static_cast<int*>(lane) = count;
  }
}

struct Fragments {
  float4 sums;
  uint4 a;
  uint2 b;
};

float half(uint32_t pair, int which) { return std::bit_cast<float>(which == 0 ? pair << 16 : pair & 0xffff0000); }

// The layout is that of "Matrix Fragments for mma.m16n8k16 with floating point type" in the PTX manual.
void multiply(const Operands& lanes) {
  Cluster::current().require(std::ranges::count(lanes, nullptr) == 0, "an mma lacks some of its lanes");
  float a[16][16];
  float b[16][8];
  for (int lane = 0; lane < kLanes; ++lane) {
    const Fragments& own = *static_cast<Fragments*>(lanes[lane]);
    const int group = lane / 4;
    for (int i = 0; i < 2; ++i) {
      const int k = lane % 4 * 2 + i;
      a[group][k] = half(own.a.x, i);
      a[group + 8][k] = half(own.a.y, i);
      a[group][k + 8] = half(own.a.z, i);
      a[group + 8][k + 8] = half(own.a.w, i);
      b[k][group] = half(own.b.x, i);
      b[k + 8][group] = half(own.b.y, i);
    }
  }
  float product[16][8] = {};
  for (int k = 0; k < 16; ++k) {
    for (int row = 0; row < 16; ++row) {
      for (int column = 0; column < 8; ++column) product[row][column] += a[row][k] * b[k][column];
    }
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    float4& sums = static_cast<Fragments*>(lanes[lane])->sums;
    const int row = lane / 4;
    const int column = lane % 4 * 2;
    sums.x += product[row][column];
    sums.y += product[row][column + 1];
    sums.z += product[row + 8][column];
    sums.w += product[row + 8][column + 1];
  }
}

// Each thread leaves a barrier knowing all that any had done or known when it arrived. Shuffles, votes and mmas
// order no memory, and neither does `syncCluster`.
template <class Wait>
void exchangeKnowledge(shim::Barrier& barrier, size_t phase, Wait wait) {
  shim::Knowledge& mine = Cluster::current().thread().knowledge;
  shim::Clock& everyones = barrier.clocks[phase % 2];
  ++mine.clock.times[mine.actor];
  everyones.join(mine.clock);
  wait();
  mine.clock = everyones;
}

}  // namespace

void syncWarp() {
  shim::Thread& me = Cluster::current().thread();
  exchangeKnowledge(me.warp->barrier, me.warpSyncs++,
                    [] { Cluster::current().converge([](const Operands&) {}, nullptr, "syncWarp"); });
}

void syncBlock() {
  shim::Thread& me = Cluster::current().thread();
  exchangeKnowledge(me.block->barrier, me.blockSyncs++,
                    [&] { Cluster::current().arrive(me.block->barrier, "syncBlock"); });
}

void syncCluster() { Cluster::current().arrive(Cluster::current().barrier(), "syncCluster"); }
void awaitPreviousKernel() { Cluster::current().awaitPreviousKernel(); }

float shuffleXor(float value, int mask) {
  Shuffle operand{value, mask, 0};
  Cluster::current().converge(shuffle, &operand, "shuffleXor");
  return operand.result;
}

int countLanes(bool holds) {
  int operand = holds ? 1 : 0;
  Cluster::current().converge(vote, &operand, "countLanes");
  return operand;
}

void multiplyBf16(float4& sums, const uint4& a, const uint2& b) {
  Fragments operand{sums, a, b};
  Cluster::current().converge(multiply, &operand, "multiplyBf16");
  sums = operand.sums;
}

}  // namespace dynctx::cuda
