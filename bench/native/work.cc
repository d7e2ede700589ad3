#include "work.h"

#include <initializer_list>
#include <set>

namespace dynctx::bench {
namespace {

double cells(const Tensor& tensor) { return static_cast<double>(tensor.rows) * tensor.columns; }

template <class... Tensors>
double bytes(const Tensors&... tensors) {
  return sizeof(float) * (cells(tensors) + ...);
}

// The part of a tensor that a list names.
Tensor rowsOf(Tensor tensor, const Indices& list) {
  if (list) tensor.rows = static_cast<int>(std::set(list.host, list.host + list.count).size());
  return tensor;
}

Work withOutput(Work work, const Tensor& out, bool accumulates) {
  (accumulates ? work.inPlace : work.once) += bytes(out);
  return work;
}

// An input may be the output itself.
Work elementwise(const Tensor& out, bool accumulates, std::initializer_list<Tensor> inputs) {
  Work work;
  for (const Tensor& input : inputs) {
    accumulates |= input.data == out.data;
    if (input.data != out.data) work.once += bytes(input);
  }
  return withOutput(work, out, accumulates);
}

struct Counter {
  Precision precision;

  double packedBytes(const Tensor& packed) const {
    if (precision == Precision::fp32) return bytes(packed);
    return bytes(packed) / (precision == Precision::bf16 ? 2 : 4);
  }

  template <class Lstm>
  Work recurrence(const Lstm& op, double once) const {
    const Sequences& sequences = op.sequences;
    // Without initial states, a sequence's first step has nothing to multiply.
    const int products = sequences.sources.count - (op.initialCells ? 0 : sequences.count());
    return {2.0 * products * cells(op.packed), once + packedBytes(op.packed), 0, sequences.offsets.host[1]};
  }

  static double attended(const Attention& op) {
    return bytes(op.queries, rowsOf(op.keys, op.members), rowsOf(op.values, op.members), op.weights);
  }

  // Its products are in fp32 whatever the precision, so they are not held against the ceiling for products.
  static double attended(const DenseAttention& op) { return bytes(op.queries, op.keys, op.values, op.weights); }

  Work operator()(const Pack& op) const { return {.once = bytes(op.weight) + packedBytes(op.packed)}; }
  Work operator()(const Linear& op) const {
    return withOutput({2.0 * op.input.rows * cells(op.packed), bytes(op.input) + packedBytes(op.packed)}, op.out,
                      op.accumulate);
  }
  Work operator()(const WeightGradient& op) const {
    return {2.0 * op.input.rows * cells(op.out), bytes(op.input, op.outputGradient), bytes(op.out)};
  }
  Work operator()(const SumRows& op) const { return {0, bytes(op.values), bytes(op.out)}; }
  Work operator()(const Map& op) const { return elementwise(op.out, false, {op.input}); }
  Work operator()(const MapBackward& op) const {
    return elementwise(op.gradient, op.accumulate, {op.at, op.outGradient});
  }
  Work operator()(const MultiplyAdd& op) const { return elementwise(op.out, false, {op.left, op.right, op.addend}); }
  Work operator()(const Dropout& op) const { return elementwise(op.out, op.accumulate, {op.values}); }
  Work operator()(const LayerNormForward& op) const { return elementwise(op.out, false, {op.input}); }
  Work operator()(const LayerNormBackward& op) const {
    return elementwise(op.gradient, op.accumulate, {op.out, op.outGradient});
  }
  Work operator()(const GroupMaxForward& op) const {
    return {.once = bytes(rowsOf(op.source, op.members), op.out, op.winners)};
  }
  Work operator()(const GroupMaxBackward& op) const {
    return {0, bytes(op.winners, op.outGradient), bytes(rowsOf(op.gradient, op.usedRows))};
  }
  Work operator()(const Gather& op) const {
    return withOutput({.once = bytes(rowsOf(op.source, op.members))}, rowsOf(op.out, op.targets), op.accumulate);
  }
  Work operator()(const LstmForward& op) const {
    Work work = recurrence(op, op.training ? bytes(op.states, op.cells) : bytes(op.states));
    if (!op.input) return withOutput(work, rowsOf(op.gates, op.sequences.sources), op.training);
    work.flops += 2.0 * op.states.rows * cells(op.inputPacked);
    work.once += bytes(op.input) + packedBytes(op.inputPacked);
    return work;
  }
  Work operator()(const LstmBackward& op) const {
    return withOutput(recurrence(op, bytes(op.cells, op.stateGradient)), rowsOf(op.gates, op.sequences.sources), true);
  }
  Work operator()(const MaxPoolForward& op) const { return {0, bytes(op.values, op.won), bytes(op.values)}; }
  Work operator()(const MaxPoolBackward& op) const { return {0, bytes(op.won), 2 * bytes(op.valueGradient)}; }
  Work operator()(const AttentionForward& op) const { return {.once = attended(op.attention) + bytes(op.out)}; }
  Work operator()(const AttentionBackward& op) const {
    return {0, attended(op.attention) + bytes(op.outGradient, op.vectorGradient),
            bytes(op.queryGradient, rowsOf(op.keyGradient, op.usedKeys), rowsOf(op.valueGradient, op.usedKeys))};
  }
  Work operator()(const DenseAttentionForward& op) const { return {.once = attended(op.attention) + bytes(op.out)}; }
  Work operator()(const DenseAttentionBackward& op) const {
    return {0, attended(op.attention) + bytes(op.outGradient, op.scoreGradient),
            bytes(op.queryGradient, op.keyGradient, op.valueGradient)};
  }
  Work operator()(const RowDot& op) const { return {.once = bytes(op.left, rowsOf(op.right, op.partners), op.out)}; }
  Work operator()(const LogSoftmax& op) const { return {.once = bytes(op.scores, op.out)}; }
  Work operator()(const LogSoftmaxBackward& op) const { return {0, bytes(op.out, op.outGradient), bytes(op.gradient)}; }
  Work operator()(const WordLoss& op) const { return {0, bytes(op.losses), bytes(op.logits)}; }
  Work operator()(const TopWords& op) const { return {.once = bytes(op.logits, op.choices, op.logProbabilities)}; }
  Work operator()(const ClueDistances& op) const { return {.once = bytes(op.mentions, op.clues, op.out)}; }
  Work operator()(const SquaredNorm& op) const { return {.once = bytes(op.values)}; }
  Work operator()(const Update& op) const {
    const int tensors = op.rule == Rule::sgd ? 1 : op.rule == Rule::adam ? 3 : 4;
    return {0, bytes(op.gradient), tensors * bytes(op.gradient)};
  }
};

}  // namespace

Work workOf(const Op& op, Precision precision) { return std::visit(Counter{precision}, op); }

}  // namespace dynctx::bench
