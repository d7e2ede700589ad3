#include <algorithm>
#include <limits>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/ops.h"

namespace dynctx {
namespace {

constexpr int kAny = -1;
// A float can name each of this many things.
constexpr int kWholeFloats = 1 << 24;

// Words every complaint about one op: what it expected, and what it got.
class Checker {
 public:
  Checker(std::string_view op, std::span<const std::span<float>> lent) : op_(op), lent_(lent) {}

  template <class... Parts>
  void expect(bool holds, const Parts&... parts) const {
    if (!holds) throw Error::invalidOp(op_, ": expected ", parts...);
  }

  void shape(const char* name, const Tensor& tensor, int rows, int columns) const {
    expect(static_cast<bool>(tensor), name, ", got none");
    expect(!tensor.half, name, " in float32, got bf16");
    expect(rows == kAny || tensor.rows == rows, name, " to have ", rows, " rows, got ", tensor.rows);
    expect(columns == kAny || tensor.columns == columns, name, " to have ", columns, " columns, got ", tensor.columns);
  }

  void matrix(const char* name, const Tensor& tensor, int rows = kAny, int columns = kAny) const {
    shape(name, tensor, rows, columns);
    const bool aligned = isAligned(tensor.data);
    expect(aligned && tensor.columns > 0 && tensor.columns % kBlock == 0 && tensor.stride % kBlock == 0, name,
           " to start, span and stride by multiples of ", kBlock, ", got ", tensor.columns, " columns with stride ",
           tensor.stride, aligned ? "" : " at an odd address");
  }

  void matrixOrHalf(const char* name, Tensor tensor, int rows = kAny, int columns = kAny) const {
    tensor.half = false;
    matrix(name, tensor, rows, columns);
  }

  void like(const char* name, const Tensor& tensor, const Tensor& model) const {
    matrix(name, tensor, model.rows, model.columns);
  }

  void sameShape(const char* name, const Tensor& tensor, const Tensor& model) const {
    shape(name, tensor, model.rows, model.columns);
  }

  void packed(Tensor tensor, int rows = kAny, int columns = kAny) const {
    // A half tensor's stride counts floats, so it is checked as the float32 one with as many elements.
    if (tensor.half && tensor.stride <= tensor.columns / 2)
      tensor = {tensor.data, tensor.rows, tensor.columns, 2 * tensor.stride};
    matrix("packed", tensor, rows, columns);
    expect(tensor.stride == tensor.columns && tensor.rows > 0 && tensor.rows % kBlock == 0,
           "packed to be contiguous with a multiple of ", kBlock, " rows, got ", tensor.rows, " with stride ",
           tensor.stride);
  }

  void scalars(const char* name, const Tensor& tensor, int count = kAny) const {
    shape(name, tensor, count, 1);
    expect(tensor.stride == 1, name, " to have stride 1, got ", tensor.stride);
  }

  void indices(const char* name, const Indices& list, int count, int64_t limit) const {
    expect(static_cast<bool>(list), name, ", got none");
    expect(count == kAny || list.count == count, count, " ", name, ", got ", list.count);
    const int32_t* end = list.host + list.count;
    const int32_t* bad = std::find_if(list.host, end, [=](int index) { return index < 0 || index >= limit; });
    if (bad != end) expect(false, name, " from 0 to ", limit - 1, ", got ", *bad);
  }

  // Rows that are written: a repeat would be a race.
  void distinct(const char* name, const Indices& list, int count, int limit) const {
    indices(name, list, count, limit);
    thread_local std::vector<bool> seen;
    if (seen.size() < static_cast<size_t>(limit)) seen.resize(limit);
    int marked = 0;
    while (marked < list.count && !seen[list.host[marked]]) seen[list.host[marked++]] = true;
    for (int i = 0; i < marked; ++i) seen[list.host[i]] = false;
    if (marked < list.count) expect(false, "distinct ", name, ", got ", list.host[marked], " twice");
  }

  // Returns the number of groups.
  int offsets(const char* name, const Indices& list, int total, int shortest = 0) const {
    indices(name, list, kAny, total + 1);
    expect(list.count > 0 && list.host[0] == 0 && list.host[list.count - 1] == total, name, " to run from 0 to ",
           total);
    for (int i = 1; i < list.count; ++i) {
      const int length = list.host[i] - list.host[i - 1];
      expect(length >= shortest, "groups of at least ", shortest, " in ", name, ", got ", length);
    }
    return list.count - 1;
  }

  void offsetsOf(int groups, const char* name, const Indices& list, int total) const {
    expect(offsets(name, list, total) == groups, groups + 1, " ", name, ", got ", list.count);
  }

  void together(const char* names, bool first, bool second) const {
    expect(first == second, "both or neither of ", names);
  }

  void operator()(const Pack& op) const {
    matrix("weight", op.weight);
    const bool swapped = op.layout == Layout::transposed || op.layout == Layout::recurrentTransposed;
    packed(op.packed, swapped ? op.weight.columns : op.weight.rows, swapped ? op.weight.rows : op.weight.columns);
    if (op.layout == Layout::recurrent || op.layout == Layout::recurrentTransposed) {
      recurrent(op.weight.rows, op.weight.columns);
    }
  }

  void operator()(const Linear& op) const {
    packed(op.packed);
    matrixOrHalf("input", op.input, kAny, op.packed.columns);
    matrixOrHalf("out", op.out, op.input.rows, op.packed.rows);
    expect(!op.accumulate || !op.out.half, "out in float32 with accumulate, got bf16");
    if (op.bias) matrix("bias", op.bias, 1, op.packed.rows);
    const bool plain = op.activation == Function::identity;
    expect(plain || op.activation == Function::tanh || op.activation == Function::relu,
           "identity, tanh or relu as the activation");
    expect(!op.accumulate || (!op.bias && plain), "neither bias nor activation with accumulate");
  }

  void operator()(const WeightGradient& op) const {
    matrix("input", op.input);
    matrixOrHalf("outputGradient", op.outputGradient, op.input.rows);
    matrix("out", op.out, op.outputGradient.columns, op.input.columns);
  }

  void operator()(const SumRows& op) const {
    matrixOrHalf("values", op.values);
    matrix("out", op.out, 1, op.values.columns);
  }

  void operator()(const Map& op) const {
    shape("input", op.input, kAny, kAny);
    sameShape("out", op.out, op.input);
  }

  void operator()(const MapBackward& op) const {
    shape("at", op.at, kAny, kAny);
    sameShape("outGradient", op.outGradient, op.at);
    sameShape("gradient", op.gradient, op.at);
  }

  void operator()(const MultiplyAdd& op) const {
    shape("left", op.left, kAny, kAny);
    if (op.right) shape("right", op.right, op.right.rows == 1 ? 1 : op.left.rows, op.left.columns);
    if (op.addend) shape("addend", op.addend, op.addend.rows == 1 ? 1 : op.left.rows, op.left.columns);
    sameShape("out", op.out, op.left);
  }

  void operator()(const Dropout& op) const {
    shape("values", op.values, kAny, kAny);
    sameShape("out", op.out, op.values);
    expect(op.rate >= 0 && op.rate < 1, "a rate from 0 to below 1, got ", op.rate);
    if (op.maskRows) indices("maskRows", op.maskRows, op.values.rows, int64_t{std::numeric_limits<int>::max()} + 1);
  }

  void operator()(const LayerNormForward& op) const {
    layerNorm(op.out, op.size, op.inverseDeviations);
    like("input", op.input, op.out);
    expect(op.epsilon >= 0, "an epsilon of at least 0, got ", op.epsilon);
  }

  void operator()(const LayerNormBackward& op) const {
    layerNorm(op.out, op.size, op.inverseDeviations);
    like("outGradient", op.outGradient, op.out);
    like("gradient", op.gradient, op.out);
  }

  void operator()(const Gather& op) const {
    const bool ofScalars = op.source.columns == 1;
    ofScalars ? scalars("source", op.source) : matrix("source", op.source);
    indices("members", op.members, kAny, op.source.rows);
    if (op.offsets) offsets("offsets", op.offsets, op.members.count);
    if (op.weights) scalars("weights", op.weights, op.members.count);
    const int rows = op.targets ? kAny : op.groups();
    ofScalars ? scalars("out", op.out, rows) : matrix("out", op.out, rows, op.source.columns);
    if (op.targets) distinct("targets", op.targets, op.groups(), op.out.rows);
  }

  void operator()(const GroupMaxForward& op) const {
    matrix("source", op.source);
    indices("members", op.members, kAny, op.source.rows);
    matrix("out", op.out, offsets("offsets", op.offsets, op.members.count), op.source.columns);
    if (op.winners) winners(op.winners, op.out, op.members.count);
  }

  void operator()(const GroupMaxBackward& op) const {
    const int links = op.rowLinks.count;
    matrix("outGradient", op.outGradient);
    winners(op.winners, op.outGradient, links);
    matrix("gradient", op.gradient, kAny, op.outGradient.columns);
    indices("rowLinks", op.rowLinks, links, links);
    indices("rowGroups", op.rowGroups, links, op.outGradient.rows);
    distinct("usedRows", op.usedRows, offsets("rowOffsets", op.rowOffsets, links), op.gradient.rows);
  }

  void operator()(const LstmForward& op) const {
    packed(op.packed);
    const int width = recurrent(op.packed.rows, op.size());
    sequences(op.sequences, op.gates, width, op.training);
    matrix("states", op.states, op.sequences.sources.count, width);
    like("cells", op.cells, op.states);
    if (op.input) {
      expect(!op.training, "an input to project only outside training");
      matrix("input", op.input);
      (*this)(op.projection());
    }
    together("initialStates and initialCells", static_cast<bool>(op.initialStates), static_cast<bool>(op.initialCells));
    if (!op.initialStates) return;
    matrix("initialStates", op.initialStates, op.sequences.count(), width);
    like("initialCells", op.initialCells, op.initialStates);
  }

  void operator()(const LstmBackward& op) const {
    packed(op.packed);
    const int width = recurrent(op.packed.columns, op.size());
    sequences(op.sequences, op.gates, width, true);
    matrix("cells", op.cells, op.sequences.sources.count, width);
    like("stateGradient", op.stateGradient, op.cells);
    matrix("cellGradient", op.cellGradient, op.sequences.count(), width);
    together("initialCells and initialStateGradient", static_cast<bool>(op.initialCells),
             static_cast<bool>(op.initialStateGradient));
    if (!op.initialCells) return;
    like("initialCells", op.initialCells, op.cellGradient);
    like("initialStateGradient", op.initialStateGradient, op.cellGradient);
  }

  void operator()(const MaxPoolForward& op) const { maxPool(op.state, op.rows, op.values, op.won); }
  void operator()(const MaxPoolBackward& op) const { maxPool(op.stateGradient, op.rows, op.valueGradient, op.won); }

  void operator()(const AttentionForward& op) const {
    attention(op.attention);
    matrix("out", op.out, op.attention.queries.rows, op.attention.values.columns);
  }

  void operator()(const AttentionBackward& op) const {
    const Attention& forward = op.attention;
    const int links = forward.members.count;
    attention(forward);
    distinct("usedKeys", op.usedKeys, offsets("keyOffsets", op.keyOffsets, links), forward.keys.rows);
    indices("keyLinks", op.keyLinks, links, links);
    indices("keyGroups", op.keyGroups, links, forward.queries.rows);
    softmaxGradients(op);
    like("queryGradient", op.queryGradient, forward.queries);
    like("keyGradient", op.keyGradient, forward.keys);
    like("valueGradient", op.valueGradient, forward.values);
    together("vector and vectorGradient", static_cast<bool>(forward.vector), static_cast<bool>(op.vectorGradient));
    if (forward.vector) like("vectorGradient", op.vectorGradient, forward.queries);
  }

  void operator()(const DenseAttentionForward& op) const {
    attention(op.attention);
    matrix("out", op.out, op.attention.queries.rows, op.attention.values.columns);
  }

  void operator()(const DenseAttentionBackward& op) const {
    attention(op.attention);
    softmaxGradients(op);
    if (op.queryGradient) like("queryGradient", op.queryGradient, op.attention.queries);
    if (op.keyGradient) like("keyGradient", op.keyGradient, op.attention.keys);
    if (op.valueGradient) like("valueGradient", op.valueGradient, op.attention.values);
  }

  void operator()(const RowDot& op) const {
    matrix("left", op.left);
    matrix("right", op.right, kAny, op.left.columns);
    indices("partners", op.partners, op.left.rows, op.right.rows);
    scalars("out", op.out, op.left.rows);
  }

  void operator()(const LogSoftmax& op) const {
    scalars("scores", op.scores);
    offsets("offsets", op.offsets, op.scores.rows);
    scalars("out", op.out, op.scores.rows);
  }

  void operator()(const LogSoftmaxBackward& op) const {
    scalars("out", op.out);
    offsets("offsets", op.offsets, op.out.rows);
    scalars("outGradient", op.outGradient, op.out.rows);
    scalars("gradient", op.gradient, op.out.rows);
  }

  void operator()(const WordLoss& op) const {
    indices("answers", op.answers, op.logits.rows, vocabulary(op.logits, op.words));
    scalars("losses", op.losses, op.logits.rows);
    expect(op.smoothing >= 0 && op.smoothing < 1, "smoothing from 0 to below 1, got ", op.smoothing);
  }

  void operator()(const TopWords& op) const {
    const int words = vocabulary(op.logits, op.words);
    shape("choices", op.choices, op.logits.rows, kAny);
    const int count = op.choices.columns;
    expect(count > 0 && count <= words, "1 to ", words, " choices a row, got ", count);
    shape("logProbabilities", op.logProbabilities, op.logits.rows, count);
  }

  void operator()(const ClueDistances& op) const {
    shape("mentions", op.mentions, kAny, 3);
    shape("clues", op.clues, kAny, 4);
    shape("out", op.out, op.mentions.rows, ClueDistances::kFeatures);
    const int questions = offsets("mentionOffsets", op.mentionOffsets, op.mentions.rows);
    offsetsOf(questions, "clueOffsets", op.clueOffsets, op.clues.rows);
    indices("places", op.places, kAny, kWholeFloats);
    indices("firstPlaces", op.firstPlaces, op.clues.rows, int64_t{op.places.count} + 1);
    indices("endPlaces", op.endPlaces, op.clues.rows, int64_t{op.places.count} + 1);
  }

  void operator()(const SquaredNorm& op) const {
    matrix("values", op.values);
    scalars("partials", op.partials);
    expect(op.partials.rows > 0, "at least one partial, got none");
  }

  void operator()(const Update& op) const {
    matrix("weights", op.weights);
    matrix("gradient", op.gradient, op.rows ? op.rows.count : op.weights.rows, op.weights.columns);
    if (op.rows) distinct("rows", op.rows, kAny, op.weights.rows);
    if (op.partials) scalars("partials", op.partials);
    expect(!op.idle || op.rule == Rule::rmsprop, "idle only with RMSProp");
    if (op.idle) shape("idle", op.idle, op.gradient.rows, 3);
    if (op.rule == Rule::sgd) return;
    like("mean", op.mean, op.weights);
    like("square", op.square, op.weights);
    if (op.rule == Rule::rmsprop) like("move", op.move, op.weights);
  }

 private:
  bool isAligned(const float* data) const {
    auto address = reinterpret_cast<uintptr_t>(data);
    for (const std::span<float> memory : lent_) {
      const uintptr_t offset = reinterpret_cast<uintptr_t>(data) - reinterpret_cast<uintptr_t>(memory.data());
      if (offset < memory.size_bytes()) address = offset;
    }
    return address % (kBlock * sizeof(float)) == 0;
  }

  // Returns the width of the states.
  int recurrent(int gates, int size) const {
    expect(gates % 4 == 0 && (gates / 4 == size || gates / 4 == int64_t{2} * size), "4 or 8 times ", size,
           " recurrent rows, got ", gates);
    return gates / 4;
  }

  void sequences(const Sequences& list, const Tensor& gates, int width, bool written) const {
    matrixOrHalf("gates", gates, kAny, 4 * width);
    written ? distinct("sources", list.sources, kAny, gates.rows) : indices("sources", list.sources, kAny, gates.rows);
    const int count = offsets("offsets", list.offsets, list.sources.count, 1);
    const int32_t* at = list.offsets.host;
    for (int i = 1; i < count; ++i) {
      expect(at[i + 1] - at[i] <= at[i] - at[i - 1], "the longest sequence first, got length ", at[i + 1] - at[i],
             " after ", at[i] - at[i - 1]);
    }
  }

  void layerNorm(const Tensor& out, uint32_t size, const Tensor& inverseDeviations) const {
    matrix("out", out);
    expect(size > 0 && size <= static_cast<uint32_t>(out.columns), "a size from 1 to ", out.columns, ", got ", size);
    scalars("inverseDeviations", inverseDeviations, out.rows);
  }

  void winners(const Tensor& tensor, const Tensor& model, int links) const {
    like("winners", tensor, model);
    expect(links <= kWholeFloats, "at most ", kWholeFloats, " links with winners, got ", links);
  }

  void maxPool(const Tensor& state, const Indices& rows, const Tensor& values, const Tensor& won) const {
    matrix("the state", state);
    matrix("the values", values, kAny, state.columns);
    distinct("rows", rows, values.rows, state.rows);
    shape("won", won, values.rows, values.columns / kBlock);
  }

  // Returns the number of words, each of which a float can name.
  int vocabulary(const Tensor& logits, uint32_t words) const {
    matrix("logits", logits);
    const auto most = static_cast<uint32_t>(std::min(logits.columns, kWholeFloats));
    expect(words > 0 && words <= most, "1 to ", most, " words, got ", words);
    return static_cast<int>(words);
  }

  void attention(const Attention& op) const {
    matrix("keys", op.keys);
    matrix("values", op.values, op.keys.rows);
    indices("members", op.members, kAny, op.keys.rows);
    matrix("queries", op.queries, offsets("offsets", op.offsets, op.members.count), op.keys.columns);
    if (op.vector) matrix("vector", op.vector, 1, op.keys.columns);
    scalars("weights", op.weights, op.members.count);
  }

  void attention(const DenseAttention& op) const {
    matrix("keys", op.keys);
    matrix("values", op.values, op.keys.rows);
    matrix("queries", op.queries, kAny, op.keys.columns);
    scalars("weights", op.weights);
    const int sequences = offsets("queryOffsets", op.queryOffsets, op.queries.rows);
    offsetsOf(sequences, "keyOffsets", op.keyOffsets, op.keys.rows);
    offsetsOf(sequences, "weightOffsets", op.weightOffsets, op.weights.rows);
    for (int i = 0; i < sequences; ++i) {
      const auto length = [i](const Indices& list) { return int64_t{list.host[i + 1] - list.host[i]}; };
      const int64_t links = length(op.queryOffsets) * length(op.keyOffsets);
      expect(length(op.weightOffsets) == links, links, " weights for sequence ", i, ", got ", length(op.weightOffsets));
    }
  }

  // What both kinds of attention take back through their softmax.
  template <class Backward>
  void softmaxGradients(const Backward& op) const {
    matrix("outGradient", op.outGradient, op.attention.queries.rows, op.attention.values.columns);
    if (op.weightGradient) scalars("weightGradient", op.weightGradient, op.attention.weights.rows);
    scalars("scoreGradient", op.scoreGradient, op.attention.weights.rows);
  }

  std::string_view op_;
  std::span<const std::span<float>> lent_;
};

}  // namespace

void check(const Op& op, std::span<const std::span<float>> lent) {
  std::visit([=](const auto& which) { Checker(which.kName, lent)(which); }, op);
}

}  // namespace dynctx
