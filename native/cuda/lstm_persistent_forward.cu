#include "cuda/lstm_persistent.cuh"

namespace dynctx::cuda {
namespace persistent {
namespace {

template <class Team>
struct Forward {
  // Every warp's last states as bf16, one entry a sequence and two against bank conflicts.
  using States = uint4[2][Team::kParts * kWarpsInPart][kSequences + 2];
  using Memory = Shared<Team, States>;

  __device__ __forceinline__ static void run(const LstmForward& op, int width);
};

// Each step, a warp multiplies all of the last states by its units' four gates, and sends its new states
// to every block.
template <class Team>
__device__ __forceinline__ void Forward<Team>::run(const LstmForward& op, int width) {
  constexpr int kStatePlane = 4;
  constexpr int kCellPlane = 5;
  constexpr int kParts = Team::kParts;
  constexpr int kStages = Memory::kStages;
  auto& shared = *sharedMemory<Memory>();
  const Place<Team> me(op.directions(), width);
  const Walk walk = me.walk(op.sequences, me.group, me.direction == 1);
  const int steps = me.walk(op.sequences, 0, false).length;
  const auto gatesOf = [&](int source) { return op.gates.row(source) + me.gateColumn(me.member); };
  const auto fetch = [&](int step, int source) {
    if (source >= 0) shared.stages[step % kStages][me.warp].startFetch(me.group, me.member, gatesOf(source));
    commitCopies();
  };

  Fragment weights[kParts][2];
#pragma unroll
  for (int part = 0; part < kParts; ++part) {
    const auto row = [&](int gate) {
      return op.packed.row(me.gateColumn(gate) + me.group) + part * kUnitsInPart + me.member * kUnits;
    };
    weights[part][0] = Fragment::load(row(0), row(1));
    weights[part][1] = Fragment::load(row(2), row(3));
  }
  shared.team.open();
  Sources<kStages> sources(op.sequences.sources, walk);
  awaitPreviousKernel();

#pragma unroll
  for (int ahead = 0; ahead + 1 < kStages; ++ahead) fetch(ahead, sources[ahead]);
  float cells[2] = {};
  if (op.initialStates) {
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const int slot = 2 * me.member + side;
      if (me.walk(op.sequences, slot, false).length > 0)
        cells[side] = op.initialCells.row(me.firstSequence + slot)[me.stateColumn() + me.group];
    }
    for (int owner = 4 * me.warp + me.member; walk.length > 0 && owner < kParts * kWarpsInPart;
         owner += 4 * Team::kWarpsInBlock) {
      shared.mail[1][owner][me.group] =
          roundEight(op.initialStates.row(me.firstSequence + me.group) + me.direction * op.size() + owner * kUnits);
    }
    syncBlock();
  }

  for (int step = 0; step < steps; ++step) {
    Stage& stage = shared.stages[step % kStages][me.warp];
    const bool sends = step + 1 < walk.length;
    shared.team.expect(step, countLanes(sends) / 4, kParts * kWarpsInPart);
    sources.beginStep(step);
    awaitCopies<kStages - 2>();
    syncWarp();

    // Two sums for each pair of gates halve the chain of dependent mmas.
    const Gates<float> even = stage.gates(2 * me.member, me.group);
    const Gates<float> odd = stage.gates(2 * me.member + 1, me.group);
    float4 sums[2][2] = {{{even.input, odd.input, even.forget, odd.forget}},
                         {{even.candidate, odd.candidate, even.output, odd.output}}};
    // A sequence that has ended borrows the first one's states, which costs less than a branch.
    const auto* received = &shared.mail[~step & 1][me.member];
    const int slot = step < walk.length ? me.group : 0;
    if (step > 0) shared.team.await(step - 1);
    if (step > 0 || op.initialStates) {
#pragma unroll
      for (int part = 0; part < kParts; ++part) {
        const uint4 states = received[part * kWarpsInPart][slot];
#pragma unroll
        for (int pair = 0; pair < 2; ++pair) {
          multiplyBf16(sums[pair][0], weights[part][pair].first, {states.x, states.y});
          multiplyBf16(sums[pair][1], weights[part][pair].second, {states.z, states.w});
        }
      }
    }
    const float4 upper = sums[0][0] + sums[0][1];
    const float4 lower = sums[1][0] + sums[1][1];
    Gates<float> gates[2] = {{upper.x, upper.z, lower.x, lower.z}, {upper.y, upper.w, lower.y, lower.w}};
#pragma unroll
    for (int side = 0; side < 2; ++side)
      stage.row(2 * me.member + side, kStatePlane)[me.group] = cellForward<FastMath>(gates[side], cells[side]);
    syncWarp();
    if (sends) {
      const uint4 states = roundEight(stage.row(me.group, kStatePlane));
      uint4* to = &shared.mail[step & 1][me.part * kWarpsInPart + me.warpInPart][me.group];
#pragma unroll
      for (int first = 0; first < Team::kBlocks; first += 4) {
        if (first + me.member < Team::kBlocks) shared.team.send(step, first + me.member, to, states);
      }
    }

    // The rest happens while the states travel.
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      stage.setGates(2 * me.member + side, me.group, gates[side]);
      stage.row(2 * me.member + side, kCellPlane)[me.group] = cells[side];
    }
    syncWarp();
    if (step < walk.length) {
      if (op.training) stage.store(me.group, me.member, gatesOf(sources[0]));
      float* out = me.member == 0 ? op.states.row(walk.token(step)) : op.cells.row(walk.token(step));
      if (me.member < 2) stage.store(me.group, kStatePlane + me.member, out + me.stateColumn());
    }
    fetch(step + kStages - 1, sources[kStages - 1]);
    sources.advance();
  }
}

}  // namespace
}  // namespace persistent

bool tryPersistent(Stream& stream, const LstmForward& op) {
  return persistent::launch<persistent::Forward>(stream, op);
}

}  // namespace dynctx::cuda
