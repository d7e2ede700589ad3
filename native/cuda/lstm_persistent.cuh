#pragma once

// What the two persistent LSTM kernels share. A team takes one direction of up to 8 sequences from end to end.
// Each warp owns 8 units and keeps their recurrent weights in registers as bf16.
//
// A lane has two roles. For the cell it holds unit `group` of sequences 2 · `member` and the next, as the mma
// leaves them. For moving data it holds 8 units of sequence `group`. A Stage turns one into the other.

#include <algorithm>

#include "cuda/lstm_team.cuh"
#include "cuda/tile.cuh"

namespace dynctx::cuda::persistent {

inline constexpr int kUnits = kUnitsInPart / kWarpsInPart;
inline constexpr int kSequences = 8;
// What a block may have on sm_86, sm_89 and sm_120, which have the least.
inline constexpr size_t kMostSharedBytes = 99 << 10;

struct FastMath {
  __device__ __forceinline__ static float tanh(float x) { return approximateTanh(x); }
  __device__ __forceinline__ static float sigmoid(float x) { return 0.5F * approximateTanh(0.5F * x) + 0.5F; }
};

// One warp's values for one step. Planes 0 to 3 are the gates. The padding spreads both roles over all banks.
struct alignas(16) Stage {
  static constexpr int kPlanes = 7;
  static constexpr int kRow = kPlanes * kUnits + 4;
  float values[kSequences * kRow + 8];

  __device__ __forceinline__ float* row(int sequence, int plane) { return values + sequence * kRow + plane * kUnits; }

  __device__ __forceinline__ Gates<float> gates(int sequence, int unit) {
    return {row(sequence, 0)[unit], row(sequence, 1)[unit], row(sequence, 2)[unit], row(sequence, 3)[unit]};
  }

  __device__ __forceinline__ void setGates(int sequence, int unit, const Gates<float>& gates) {
    row(sequence, 0)[unit] = gates.input;
    row(sequence, 1)[unit] = gates.forget;
    row(sequence, 2)[unit] = gates.candidate;
    row(sequence, 3)[unit] = gates.output;
  }

  __device__ __forceinline__ void startFetch(int sequence, int plane, const float* from) {
    auto* to = reinterpret_cast<float4*>(row(sequence, plane));
    startCopy(to, from);
    startCopy(to + 1, from + 4);
  }

  __device__ __forceinline__ void store(int sequence, int plane, float* to) {
    const auto* from = reinterpret_cast<const float4*>(row(sequence, plane));
    const float4 low = from[0];
    const float4 high = from[1];
    reinterpret_cast<float4*>(to)[0] = low;
    reinterpret_cast<float4*>(to)[1] = high;
  }
};

// A block's shared memory. `Mail` is what the parts of a team send each other.
template <class Team, class Mail>
struct Shared {
  // Inputs are fetched several steps ahead, since a step is shorter than a trip to memory. Only a large block has
  // no room for four stages, and its steps are longer.
  static constexpr int kStages =
      std::min<int>(4, (kMostSharedBytes - sizeof(Mail) - sizeof(Team)) / (Team::kWarpsInBlock * sizeof(Stage)));
  static_assert(kStages >= 2);

  Stage stages[kStages][Team::kWarpsInBlock];
  Mail mail;
  Team team;
};

__device__ __forceinline__ uint4 roundEight(const float* values) {
  const float4 low = reinterpret_cast<const float4*>(values)[0];
  const float4 high = reinterpret_cast<const float4*>(values)[1];
  return {packBf16(low.x, low.y), packBf16(low.z, low.w), packBf16(high.x, high.y), packBf16(high.z, high.w)};
}

// A lane's part of 16 × 32 weights: eight in a row from each of two rows.
struct Fragment {
  uint4 first, second;

  __device__ __forceinline__ static Fragment load(const float* upperRow, const float* lowerRow) {
    const uint4 upper = roundEight(upperRow);
    const uint4 lower = roundEight(lowerRow);
    return {{upper.x, lower.x, upper.y, lower.y}, {upper.z, lower.z, upper.w, lower.w}};
  }
};

// Which work a thread has.
template <class Team>
struct Place : Lane {
  static constexpr bool kSharesBlock = Team::kWarpsInBlock > kWarpsInPart;
  static constexpr int kSize = Team::kParts * kUnitsInPart;

  int partInBlock = kSharesBlock ? warp / kWarpsInPart : 0;
  int warpInPart = warp - partInBlock * kWarpsInPart;
  int part = static_cast<int>(blockIdx.x % Team::kBlocks) + partInBlock;
  int firstUnit = part * kUnitsInPart + warpInPart * kUnits;
  int direction, firstSequence, width;

  __device__ __forceinline__ Place(int directions, int width) : width(width) {
    const int team = static_cast<int>(blockIdx.x / Team::kBlocks);
    direction = team % directions;
    firstSequence = team / directions * width;
  }

  __device__ __forceinline__ Walk walk(const Sequences& sequences, int slot, bool fromEnd) const {
    return slot < width ? Walk(sequences, firstSequence + slot, fromEnd) : Walk();
  }

  // The warp's first column of the states, and of one gate.
  __device__ __forceinline__ int stateColumn() const { return direction * kSize + firstUnit; }
  __device__ __forceinline__ int gateColumn(int gate) const { return (4 * direction + gate) * kSize + firstUnit; }
};

// A lane's rows of the gates for this step and the next few, or -1 past its sequence's end.
template <int kStages>
class Sources {
 public:
  __device__ __forceinline__ Sources(const Indices& all, const Walk& walk) : all_(all), walk_(walk) {
#pragma unroll
    for (int ahead = 0; ahead < kStages; ++ahead) rows_[ahead] = load(ahead);
  }

  __device__ __forceinline__ int operator[](int ahead) const { return rows_[ahead]; }

  // The load that `advance` needs starts a step early, so that nothing waits for it.
  __device__ __forceinline__ void beginStep(int step) { later_ = load(step + kStages); }
  __device__ __forceinline__ void advance() {
#pragma unroll
    for (int ahead = 0; ahead < kStages; ++ahead) rows_[ahead] = ahead + 1 < kStages ? rows_[ahead + 1] : later_;
  }

 private:
  __device__ __forceinline__ int load(int step) const { return step < walk_.length ? all_[walk_.token(step)] : -1; }

  const Indices& all_;
  const Walk& walk_;
  int rows_[kStages];
  int later_ = -1;
};

// `Pass<Team>` has the `Memory` of a block, and `run`, which takes the op and the sequences a team.
template <template <class> class Pass, class Team, class Which>
__global__ void __launch_bounds__(Team::kWarpsInBlock* kWarp, 1) kernel(Which op, int width) {
  if constexpr (kCompiledCapability >= Team::kCapability) Pass<Team>::run(op, width);
}

template <template <class> class Pass, class Team, class Which>
bool tryTeam(Stream& stream, const Which& op) {
  if (op.size() != Team::kParts * kUnitsInPart || stream.capability < Team::kCapability) return false;
  // The fewer sequences a team has, the less it moves a step. So they spread out while there are idle multiprocessors.
  const int room = std::max(1, Team::teamsAtOnce(stream.multiprocessors) / op.directions());
  const int width = std::clamp(ceilDiv(op.sequences.count(), room), 1, kSequences);
  const int teams = ceilDiv(op.sequences.count(), width) * op.directions();
  const Launch shape{dim3(teams * Team::kBlocks), dim3(Team::kWarpsInBlock * kWarp),
                     sizeof(typename Pass<Team>::Memory), Team::kBlocks > 1 ? Team::kBlocks : 0};
  if (!stream.admits(kernel<Pass, Team, Which>, shape)) return false;
  stream.launch(kernel<Pass, Team, Which>, shape, op, width);
  return true;
}

template <template <class> class Pass, template <int> class Team, int... kParts, class Which>
bool tryTeams(Stream& stream, const Which& op) {
  return (tryTeam<Pass, Team<kParts>>(stream, op) || ...);
}

// A cluster comes first, since it spreads a step's work over several multiprocessors.
template <template <class> class Pass, class Which>
bool launch(Stream& stream, const Which& op) {
  return stream.precision == Precision::bf16 &&
         (tryTeams<Pass, Cluster, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12>(stream, op) ||
          tryTeams<Pass, Block, 1, 2, 3, 4>(stream, op));
}

}  // namespace dynctx::cuda::persistent
