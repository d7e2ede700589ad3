#include "cuda/lstm_persistent.cuh"

namespace dynctx::cuda {
namespace persistent {
namespace {

template <class Team>
struct Backward {
  static constexpr int kPartsInBlock = Team::kParts / Team::kBlocks;
  // In a lone block, barriers come both before and after the reading of shares, so one buffer is enough.
  static constexpr int kBuffers = Team::kBlocks > 1 ? 2 : 1;
  // For each part here, every part's share of the gradient of its states, as an mma leaves it: for two tiles of
  // 16 units and four pairs of sequences, with padding against bank conflicts.
  using Shares = float4[kBuffers][kPartsInBlock][Team::kParts][2][kSequences / 2][kUnits + 4];
  using Memory = Shared<Team, Shares>;

  __device__ __forceinline__ static void run(const LstmBackward& op, int width);
};

// Each step, a part multiplies its own units' gate gradients by their weights, and sends every part its
// share of the result to add up. That is half the traffic of sending everyone the gate gradients.
template <class Team>
__device__ __forceinline__ void Backward<Team>::run(const LstmBackward& op, int width) {
  constexpr int kStateGradientPlane = 4;
  constexpr int kCellPlane = 5;
  constexpr int kPreviousCellPlane = 6;
  constexpr int kStages = Memory::kStages;
  constexpr int kTiles = 2 * Team::kParts;
  constexpr int kOwnTiles = ceilDiv(kTiles, kWarpsInPart);
  // A lone block may have only two stages. But its `await` frees the last step's, which a cluster's does not.
  constexpr bool kFetchesEarly = Team::kBlocks == 1;
  auto& shared = *sharedMemory<Memory>();
  const Place<Team> me(op.directions(), width);
  const Walk walk = me.walk(op.sequences, me.group, me.direction == 0);
  const int lengths[2] = {me.walk(op.sequences, 2 * me.member, false).length,
                          me.walk(op.sequences, 2 * me.member + 1, false).length};
  // One step past a sequence's end yields the gradient of its initial state.
  const int extraSteps = op.initialCells ? 1 : 0;
  const int steps = me.walk(op.sequences, 0, false).length + extraSteps;
  const int pairSteps = lengths[0] + extraSteps;
  const auto gatesOf = [&](int source) { return op.gates.row(source) + me.gateColumn(me.member); };
  const auto ofSequence = [&](const Tensor& tensor, int side) -> float& {
    return tensor.row(me.firstSequence + 2 * me.member + side)[me.stateColumn() + me.group];
  };
  const auto fetch = [&](int step, int source) {
    Stage& stage = shared.stages[step % kStages][me.warp];
    const int plane = kStateGradientPlane + me.member;
    const int at = plane == kPreviousCellPlane ? step + 1 : step;
    if (source >= 0) stage.startFetch(me.group, me.member, gatesOf(source));
    if (plane <= kPreviousCellPlane && at < walk.length) {
      const float* row =
          plane == kStateGradientPlane ? op.stateGradient.row(walk.token(at)) : op.cells.row(walk.token(at));
      stage.startFetch(me.group, plane, row + me.stateColumn());
    }
    commitCopies();
  };

  Fragment weights[kOwnTiles][4];
#pragma unroll
  for (int own = 0; own < kOwnTiles; ++own) {
    const int unit = min(own * kWarpsInPart + me.warpInPart, kTiles - 1) * 2 * kUnits + me.group;
#pragma unroll
    for (int gate = 0; gate < 4; ++gate) {
      const int column = me.gateColumn(gate) + (me.member - me.warpInPart) * kUnits;
      weights[own][gate] = Fragment::load(op.packed.row(unit) + column, op.packed.row(unit + kUnits) + column);
    }
  }
  shared.team.open();
  Sources<kStages> sources(op.sequences.sources, walk);
  awaitPreviousKernel();

#pragma unroll
  for (int ahead = 0; ahead + 1 < kStages; ++ahead) fetch(ahead, sources[ahead]);
  float cellGradients[2] = {};
  float initialCells[2] = {};
#pragma unroll
  for (int side = 0; side < 2; ++side) {
    if (lengths[side] > 0) cellGradients[side] = ofSequence(op.cellGradient, side);
    if (lengths[side] > 0 && op.initialCells) initialCells[side] = ofSequence(op.initialCells, side);
  }

  for (int step = 0; step < steps; ++step) {
    Stage& stage = shared.stages[step % kStages][me.warp];
    const bool sends = step + 1 < pairSteps;
    shared.team.expect(step, countLanes(sends), kTiles);
    sources.beginStep(step);
    awaitCopies<kStages - 2>();
    syncWarp();

    Gates<float> gates[2];
    float cells[2], previousCells[2], stateGradients[2];
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const int slot = 2 * me.member + side;
      gates[side] = stage.gates(slot, me.group);
      cells[side] = stage.row(slot, kCellPlane)[me.group];
      previousCells[side] =
          step + 1 < lengths[side] ? stage.row(slot, kPreviousCellPlane)[me.group] : initialCells[side];
      stateGradients[side] = stage.row(slot, kStateGradientPlane)[me.group];
    }
    float recurrent[2] = {};
    if (step > 0) shared.team.await(step - 1);
    if (kFetchesEarly) fetch(step + kStages - 1, sources[kStages - 1]);
    if (step > 0 && step < pairSteps) {
#pragma unroll
      for (int part = 0; part < Team::kParts; ++part) {
        const float2 share =
            reinterpret_cast<const float2*>(&shared.mail[~step & (kBuffers - 1)][me.partInBlock][part]
                                                        [me.warpInPart / 2][me.member][me.group])[me.warp % 2];
        recurrent[0] += share.x;
        recurrent[1] += share.y;
      }
    }
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      stage.setGates(2 * me.member + side, me.group,
                     cellBackward<FastMath>(gates[side], previousCells[side], cells[side],
                                            stateGradients[side] + recurrent[side], cellGradients[side]));
    }
    syncBlock();

    float4 sums[kOwnTiles] = {};
#pragma unroll
    for (int gate = 0; gate < 4; ++gate) {
      const int owner = me.partInBlock * kWarpsInPart + me.member;
      const uint4 gradients =
          roundEight(shared.stages[step % kStages][owner].row(step < walk.length ? me.group : 0, gate));
#pragma unroll
      for (int own = 0; own < kOwnTiles; ++own)
        multiplyBf16(sums[own], weights[own][gate].first, {gradients.x, gradients.y});
#pragma unroll
      for (int own = 0; own < kOwnTiles; ++own)
        multiplyBf16(sums[own], weights[own][gate].second, {gradients.z, gradients.w});
    }
#pragma unroll
    for (int own = 0; own < kOwnTiles; ++own) {
      const int tile = own * kWarpsInPart + me.warpInPart;
      auto& shares = shared.mail[step & (kBuffers - 1)][tile / 2 % kPartsInBlock];
      auto* to = reinterpret_cast<uint4*>(&shares[me.part][me.warp % 2][me.member][me.group]);
      if (sends && tile < kTiles)
        shared.team.send(step, tile / 2 / kPartsInBlock, to, reinterpret_cast<const uint4&>(sums[own]));
    }

    // The rest happens while the shares travel.
    if (step < walk.length) stage.store(me.group, me.member, gatesOf(sources[0]));
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      if (step + 1 == lengths[side]) ofSequence(op.cellGradient, side) = cellGradients[side];
      if (op.initialCells && step > 0 && step == lengths[side])
        ofSequence(op.initialStateGradient, side) += recurrent[side];
    }
    if (!kFetchesEarly) fetch(step + kStages - 1, sources[kStages - 1]);
    sources.advance();
  }
}

}  // namespace
}  // namespace persistent

bool tryPersistent(Stream& stream, const LstmBackward& op) {
  return persistent::launch<persistent::Backward>(stream, op);
}

}  // namespace dynctx::cuda
