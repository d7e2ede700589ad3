#pragma once

// What the LSTM's two passes share: the order of their work, and its division among threads.

#include "core/cell.h"
#include "cpu/microkernel.h"
#include "cpu/rows.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Where the four gates of a vector of units lie in a row.
class GateLayout {
 public:
  GateLayout(const Tensor& gates, int size) : storage_(gates), spacing_(storage_.floats(size)) {}

  DYNCTX_INLINE Gates<Floats> read(const float* row, int unit) const {
    const float* at = row + storage_.floats(unit);
    return {storage_.read(at), storage_.read(at + spacing_), storage_.read(at + 2 * spacing_),
            storage_.read(at + 3 * spacing_)};
  }

  DYNCTX_INLINE void write(float* row, int unit, const Gates<Floats>& gates) const {
    float* at = row + storage_.floats(unit);
    storage_.write(at, gates.input);
    storage_.write(at + spacing_, gates.forget);
    storage_.write(at + 2 * spacing_, gates.candidate);
    storage_.write(at + 3 * spacing_, gates.output);
  }

  DYNCTX_INLINE void fetch(const float* row, int units) const {
    for (int gate = 0; gate < 4; ++gate) prefetch(row + gate * spacing_, storage_.floats(units));
  }

 private:
  Storage storage_;
  std::ptrdiff_t spacing_;
};

// One step of one direction, for a tile's worth of sequences and the units of one panel, or of a few from it on.
struct Patch {
  int direction, step, panel;
  Range sequences;
  int panels = 1;
};

// The most panels of a patch. They share the work of finding its rows, and their cells run side by side.
inline constexpr int kPanelsAtOnce = 8;

// The ith of `count` in a step's sweep. It finds the latest panels still cached when the weights as a whole do not fit.
DYNCTX_INLINE int toAndFro(int step, int i, int count) { return (step & 1) == 0 ? i : count - 1 - i; }

class Recurrence {
 public:
  // A step's product takes `depth` numbers of each sequence to `columns`.
  Recurrence(const Sequences& sequences, const Tensor& packed, int directions, int depth, int columns,
             Workspace& workspace)
      : offsets_(sequences.offsets),
        packed_(packed),
        directions_(directions),
        count_(sequences.count()),
        depth_(depth),
        columns_(columns),
        pool_(workspace.pool),
        carried_{workspace.carried.reserve<Word>(size_t{2} * directions * count_ * rowStride(depth / kDepthPerWord)),
                 depth / kDepthPerWord} {}

  int length(int sequence) const { return offsets_[sequence + 1] - offsets_[sequence]; }

  int token(int direction, int sequence, int step) const {
    return direction == 0 ? offsets_[sequence] + step : offsets_[sequence + 1] - 1 - step;
  }

  // Those that have this step: a prefix, since the longest come first.
  Range reaching(int step, Range sequences) const {
    while (sequences.size() > 0 && length(sequences.end - 1) <= step) --sequences.end;
    return sequences;
  }

  // The left operand of a step's product, a row for each sequence. A step reads its own and writes its neighbour's.
  Rows carried(int direction, int step) const { return carried_.from((direction * 2 + (step & 1)) * count_); }

  Panels weights(int direction) const { return Panels::in(packed_, depth_, columns_, direction); }

  // Writes the patch's product to the first rows of `sums`.
  void multiply(const Patch& patch, float (&sums)[kTileRows][kPanelWidth]) const {
    const Panels panels = weights(patch.direction);
    DYNCTX_TARGET::multiply(Tile{.left = carried(patch.direction, patch.step).from(patch.sequences.begin),
                                 .right = panels.at(patch.panel),
                                 .out = {sums[0], patch.sequences.size(), panels.width(patch.panel), kPanelWidth}});
  }

  enum class Order : uint8_t { forward, backward };

  // Visits every patch from `firstStep` on, each step after the one before it in `order`.
  template <class Visit>
  void forEachPatch(int firstStep, Order order, const Visit& visit) const {
    if (count_ == 0) return;
    const auto forEachStep = [&](Range sequences, const auto& visitStep) {
      const int end = length(sequences.begin);
      for (int i = firstStep; i < end; ++i) {
        const int step = order == Order::forward ? i : end - 1 + firstStep - i;
        visitStep(step, reaching(step, sequences));
      }
    };
    const int panels = weights(0).count();

    if (sharesSteps()) {
      forEachStep({0, count_}, [&](int step, Range active) {
        const int tiles = ceilDiv(active.size(), kTileRows);
        pool_.run(directions_ * panels * tiles, [&](int task, int /*thread*/) {
          visit(Patch{task / tiles / panels, step, task / tiles % panels, active.part(task % tiles, tiles)});
        });
      });
      return;
    }

    forEachBundle([&](int direction, Range bundle, int /*thread*/) {
      forEachStep(bundle, [&](int step, Range active) { forEachPatchOfStep(direction, step, active, visit); });
    });
  }

  // Calls visit(direction, sequences, thread) for each bundle, which one thread takes from end to end.
  template <class Visit>
  void forEachBundle(const Visit& visit) const {
    const int bundles = bundleCount();
    pool_.run(directions_ * bundles, [&](int task, int thread) {
      const Range sequences = bundle(task % bundles, bundles);
      if (sequences.size() > 0) visit(task / bundles, sequences, thread);
    });
  }

  // A few panels at a time meet every tile, as many as the first-level cache holds. In int8 a lone tile's product is
  // shorter than the wait for its cell, so it takes more.
  template <class Visit>
  void forEachPatchOfStep(int direction, int step, Range active, const Visit& visit) const {
    constexpr int kCachedWords = 8192;
    const int panels = weights(0).count();
    const int tiles = ceilDiv(active.size(), kTileRows);
    const int cached = kCachedWords / kPanelWidth / (depth_ / kDepthPerWord);
    const int width = kQuantized && tiles == 1 ? kPanelsAtOnce : std::clamp(cached, 1, kPanelsAtOnce);
    const int strides = ceilDiv(panels, width);
    for (int i = 0; i < strides; ++i) {
      const int panel = toAndFro(step, i, strides) * width;
      for (int tile = 0; tile < tiles; ++tile) {
        visit(Patch{direction, step, panel, active.part(tile, tiles), std::min(width, panels - panel)});
      }
    }
  }

  // Whether every thread gets a bundle.
  bool fillsThreads() const { return count_ > 0 && !sharesSteps() && bundleCount() >= threadsPerDirection(); }

  int largestBundle() const {
    int largest = 0;
    for (int i = 0, bundles = bundleCount(); i < bundles; ++i) largest = std::max(largest, bundle(i, bundles).size());
    return largest;
  }

 private:
  int tokens() const { return offsets_[count_]; }
  int threadsPerDirection() const { return ceilDiv(pool_.threads(), directions_); }

  // Bundles of sequences need no synchronisation, but each streams all the weights at every step. Where they would
  // be too thin to repay that, threads divide the units of each step instead, if a step is worth a meeting.
  bool sharesSteps() const {
    constexpr int64_t kSmallestSharedWeights = kQuantized ? 1 << 18 : 1 << 16;
    const int rowsPerStep = tokens() / length(0);
    return threadsPerDirection() > 1 && rowsPerStep < 2 * kTileRows * threadsPerDirection() &&
           int64_t{depth_} * columns_ >= kSmallestSharedWeights;
  }

  int bundleCount() const {
    constexpr int kCachedSequences = 96;
    return std::min(count_, ceilDiv(count_, kCachedSequences * threadsPerDirection()) * threadsPerDirection());
  }

  // Bundles have about the same number of tokens.
  Range bundle(int index, int bundles) const {
    const auto start = [&](int at) {
      const int64_t token = int64_t{tokens()} * at / bundles;
      return static_cast<int>(std::lower_bound(offsets_.data, offsets_.data + count_, token) - offsets_.data);
    };
    return {start(index), start(index + 1)};
  }

  Indices offsets_;
  Tensor packed_;
  int directions_, count_, depth_, columns_;
  ThreadPool& pool_;
  Rows carried_;
};

}  // namespace dynctx::cpu::DYNCTX_TARGET
