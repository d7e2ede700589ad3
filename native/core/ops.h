#pragma once

// Every op that a backend runs. Groups and sequences are ragged: group g is the range
// offsets[g] … offsets[g + 1] of some list. No op reads an output unless it says "+=" or "in place".
// Tensors keep to kBlock, unless they are scalars or their op takes any shape: any width, stride and address.

#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>

#include "core/tensor.h"

// Lists an op's fields for the binding, which decodes them and tells TypeScript their order.
#define DYNCTX_OP(opName, ...)                                  \
  static constexpr std::string_view kName = opName;             \
  static constexpr std::string_view kFieldNames = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }

namespace dynctx {

enum class Layout : uint8_t { plain, transposed, recurrent, recurrentTransposed, count };

// Copies a weight into the backend's own arrangement for products, which only ops may read.
// `packed` is contiguous and has the weight's shape, swapped for the transposed layouts. It may be half.
struct Pack {
  Tensor weight, packed;
  Layout layout{};
  DYNCTX_OP("pack", weight, packed, layout)
};

enum class Function : uint8_t { identity, tanh, relu, sigmoid, exp, log, count };

// out = activation(input · Wᵀ + bias), or out += input · Wᵀ.
struct Linear {
  Tensor input;             // [n, inputs]; may be half
  Tensor packed;            // W [outputs, inputs], in the plain or transposed layout
  Tensor bias;              // optional [1, outputs]
  Tensor out;               // [n, outputs]; may be half, unless it accumulates
  Function activation{};    // identity, tanh or relu
  bool accumulate = false;  // excludes a bias and an activation
  DYNCTX_OP("linear", input, packed, bias, out, activation, accumulate)
};

// out += outputGradientᵀ · input
struct WeightGradient {
  Tensor outputGradient;  // [n, outputs]; may be half
  Tensor input;           // [n, inputs]
  Tensor out;             // [outputs, inputs]
  DYNCTX_OP("weightGradient", outputGradient, input, out)
};

// out += the sum of the rows of values
struct SumRows {
  Tensor values;  // [n, d]; may be half
  Tensor out;     // [1, d]
  DYNCTX_OP("sumRows", values, out)
};

// out = function(input), in any shape.
struct Map {
  Function function{};
  Tensor input;  // [n, d]
  Tensor out;    // may be input
  DYNCTX_OP("map", function, input, out)
};

// gradient = outGradient · the function's slope, in any shape.
struct MapBackward {
  Function function{};
  Tensor at;           // [n, d]: the forward output, but for log the forward input
  Tensor outGradient;  // [n, d]
  Tensor gradient;     // may be outGradient
  bool accumulate = false;
  DYNCTX_OP("mapBackward", function, at, outGradient, gradient, accumulate)
};

// out = scale · left · right + addend, element by element and in any shape. It also copies, pads and unpads.
struct MultiplyAdd {
  Tensor left;           // [n, d]
  Tensor right, addend;  // optional [n, d], or [1, d] for every row
  Tensor out;            // [n, d], and may be the same view as any of them
  float scale = 1;
  DYNCTX_OP("multiplyAdd", left, right, addend, out, scale)
};

// Zeroes elements by `isKept` and scales the rest, in any shape. It is its own backward pass.
struct Dropout {
  Tensor values;  // [n, d]
  Tensor out;     // may be values
  float rate = 0;
  uint32_t seed = 0;
  Indices maskRows;  // optional: the number that keys each row's mask, in place of its own
  bool accumulate = false;
  DYNCTX_OP("dropout", values, out, rate, seed, maskRows, accumulate)
};

// Gives the first `size` columns of each row mean 0 and variance 1. The rest are not read, and come out as zeros.
struct LayerNormForward {
  Tensor input;  // [n, d]
  uint32_t size = 0;
  float epsilon = 0;
  Tensor out;                // [n, d]
  Tensor inverseDeviations;  // out: n scalars, 1 / √(variance + epsilon)
  DYNCTX_OP("layerNormForward", input, size, epsilon, out, inverseDeviations)
};

struct LayerNormBackward {
  Tensor out;  // [n, d], from the forward pass
  uint32_t size = 0;
  Tensor inverseDeviations;
  Tensor outGradient, gradient;  // [n, d]
  bool accumulate = false;
  DYNCTX_OP("layerNormBackward", out, size, inverseDeviations, outGradient, gradient, accumulate)
};

// out[targets[g]] = Σ weights[i] · source[members[i]] over group g. With the groups transposed, it is
// its own backward pass: a scatter that needs no atomics.
struct Gather {
  Tensor source;    // [any, d], or scalars
  Indices offsets;  // optional: one member a group
  Indices members;
  Tensor weights;   // optional scalars, one a member: 1
  Indices targets;  // optional and distinct: out has one row a group
  Tensor out;       // [any, d], or scalars
  bool accumulate = false;
  DYNCTX_OP("gather", source, offsets, members, weights, targets, out, accumulate)

  DYNCTX_INLINE int groups() const { return offsets ? offsets.count - 1 : members.count; }
  DYNCTX_INLINE float weight(int member) const { return weights ? weights.data[member] : 1.0F; }
};

// out[g] = the largest of source[members[i]] over group g, column by column. A tie goes to the first,
// and a NaN beats every number.
struct GroupMaxForward {
  Tensor source;    // [any, d]
  Indices offsets;  // ranges of links; an empty group gives zeros
  Indices members;  // each link's row of source
  Tensor out;       // [groups, d]
  Tensor winners;   // optional, out [groups, d]: whole numbers, the link i that won, or -1 in an empty group
  DYNCTX_OP("groupMaxForward", source, offsets, members, out, winners)
};

// gradient[a link's row] += outGradient[its group], in the columns that the link won.
struct GroupMaxBackward {
  Tensor winners;
  // The links grouped by row: the distinct rows in use, their ranges, and each entry's link and group.
  Indices usedRows, rowOffsets, rowLinks, rowGroups;
  Tensor outGradient;  // [groups, d]
  Tensor gradient;     // [any, d]
  DYNCTX_OP("groupMaxBackward", winners, usedRows, rowOffsets, rowLinks, rowGroups, outGradient, gradient)
};

// The shape of an LSTM's work. Direction 1, if there is one, reads each sequence from its end.
struct Sequences {
  Indices offsets;  // ranges of tokens: none empty, longest first
  Indices sources;  // each token's row of `gates`

  DYNCTX_INLINE int count() const { return offsets.count - 1; }
};

// Runs D directions of an LSTM of size d over ragged sequences. Outside training it can project the `input` too,
// a little at a time so that the result stays in a cache. `gates` is then only room to work in.
struct LstmForward {
  Sequences sequences;
  Tensor gates;           // [any, D·4d]: the projected inputs, in the order i, f, g, o for each direction; may be half
  Tensor packed;          // [D·4d, d], in the recurrent layout
  Tensor initialStates;   // optional [sequences, D·d]: zeros
  Tensor initialCells;    // likewise, and present together
  Tensor states;          // out [tokens, D·d]
  Tensor cells;           // out [tokens, D·d]; outside training, only where a direction ends
  bool training = false;  // leaves the activated gates in `gates`, so sources must be distinct
  Tensor input, inputPacked, bias;  // optional: of the `Linear` whose output is `gates`; the input is never half
  DYNCTX_OP("lstmForward", sequences.offsets, sequences.sources, gates, packed, initialStates, initialCells, states,
            cells, training, input, inputPacked, bias)

  Linear projection() const { return {input, inputPacked, bias, gates}; }
  DYNCTX_INLINE int size() const { return packed.columns; }
  DYNCTX_INLINE int directions() const { return packed.rows / (4 * size()); }
};

struct LstmBackward {
  Sequences sequences;
  Tensor gates;                 // in place: from the activated gates to the projected inputs' gradient; may be half
  Tensor packed;                // [d, D·4d], in the transposed recurrent layout
  Tensor initialCells;          // optional [sequences, D·d]
  Tensor cells, stateGradient;  // [tokens, D·d]
  Tensor cellGradient;          // in place [sequences, D·d]: from the last cell's gradient to the initial cell's
  Tensor initialStateGradient;  // += [sequences, D·d], present together with initialCells
  DYNCTX_OP("lstmBackward", sequences.offsets, sequences.sources, gates, packed, initialCells, cells, stateGradient,
            cellGradient, initialStateGradient)

  DYNCTX_INLINE int size() const { return packed.rows; }
  DYNCTX_INLINE int directions() const { return packed.columns / (4 * size()); }
};

// state[rows[i]] = max(state[rows[i]], values[i]), in place. A tie goes to the state, and a NaN beats every number.
struct MaxPoolForward {
  Tensor state;   // [any, d]
  Indices rows;   // distinct
  Tensor values;  // [rows, d]
  Tensor won;     // out [rows, d / 16]: a whole number whose bit b says that the value won column 16j + b
  DYNCTX_OP("maxPoolForward", state, rows, values, won)
};

// Where the value won, moves the state's gradient to it: += there, and zero in the state.
struct MaxPoolBackward {
  Tensor stateGradient;
  Indices rows;
  Tensor valueGradient, won;
  DYNCTX_OP("maxPoolBackward", stateGradient, rows, valueGradient, won)
};

// Each query attends to its own group of keys, which is the mask. A link is one entry of `members`.
// Its score is scale times vector · tanh(key + query), or times key · query without a vector.
struct Attention {
  Tensor queries;   // [groups, d]
  Tensor keys;      // [keys, d]
  Tensor values;    // [keys, e]
  Tensor vector;    // optional [1, d]
  Indices offsets;  // ranges of links; an empty group gives zeros
  Indices members;  // each link's key
  Tensor weights;   // scalars, one a link: the softmax, written going forward
  float scale = 1;
};

// out[g] = Σ weights[i] · values[members[i]]
struct AttentionForward {
  Attention attention;
  Tensor out;  // [groups, e]
  DYNCTX_OP("attentionForward", attention.queries, attention.keys, attention.values, attention.vector,
            attention.offsets, attention.members, attention.weights, attention.scale, out)
};

struct AttentionBackward {
  Attention attention;
  // The links again, grouped by key: the distinct keys in use, their ranges, and each entry's link and group.
  Indices usedKeys, keyOffsets, keyLinks, keyGroups;
  Tensor outGradient;     // [groups, e]
  Tensor weightGradient;  // optional scalars, one a link: what arrives at the weights themselves
  Tensor scoreGradient;   // out: scalars, one a link, for the scores before scaling
  Tensor queryGradient, keyGradient, valueGradient;  // +=, and any of them may be the same tensor
  Tensor vectorGradient;  // out [groups, d], each group's share; present together with the vector
  DYNCTX_OP("attentionBackward", attention.queries, attention.keys, attention.values, attention.vector,
            attention.offsets, attention.members, attention.weights, attention.scale, usedKeys, keyOffsets, keyLinks,
            keyGroups, outGradient, weightGradient, scoreGradient, queryGradient, keyGradient, valueGradient,
            vectorGradient)
};

// Each query attends to every key of its sequence, with the score scale · key · query. It is always in fp32.
struct DenseAttention {
  Tensor queries;                    // [queries, d]
  Tensor keys;                       // [keys, d]
  Tensor values;                     // [keys, e]
  Indices queryOffsets, keyOffsets;  // each sequence's ranges, which may be empty; no keys give zeros
  Indices weightOffsets;             // each sequence's range of weights: its queries times its keys
  float scale = 1;
  Tensor weights;  // scalars, query by query: the softmax, written going forward

  DYNCTX_INLINE int sequences() const { return queryOffsets.count - 1; }
};

struct DenseAttentionForward {
  DenseAttention attention;
  Tensor out;  // [queries, e]
  DYNCTX_OP("denseAttentionForward", attention.queries, attention.keys, attention.values, attention.queryOffsets,
            attention.keyOffsets, attention.weightOffsets, attention.scale, attention.weights, out)
};

struct DenseAttentionBackward {
  DenseAttention attention;
  Tensor outGradient;                                // [queries, e]
  Tensor weightGradient;                             // optional, like weights: what arrives at the weights themselves
  Tensor scoreGradient;                              // out, like weights: for the scores before scaling
  Tensor queryGradient, keyGradient, valueGradient;  // each optional; +=, and any of them may be the same tensor
  DYNCTX_OP("denseAttentionBackward", attention.queries, attention.keys, attention.values, attention.queryOffsets,
            attention.keyOffsets, attention.weightOffsets, attention.scale, attention.weights, outGradient,
            weightGradient, scoreGradient, queryGradient, keyGradient, valueGradient)
};

// out[i] = left[i] · right[partners[i]]. Its backward pass is two weighted gathers.
struct RowDot {
  Tensor left, right;  // [n, d], [any, d]
  Indices partners;
  Tensor out;  // n scalars
  DYNCTX_OP("rowDot", left, right, partners, out)
};

// out = the log-softmax of each group of scores.
struct LogSoftmax {
  Tensor scores;    // scalars
  Indices offsets;  // groups may be empty
  Tensor out;       // scalars
  DYNCTX_OP("logSoftmax", scores, offsets, out)
};

// gradient += outGradient - exp(out) · the group's sum of outGradient
struct LogSoftmaxBackward {
  Tensor out;  // scalars, from the forward pass
  Indices offsets;
  Tensor outGradient, gradient;  // scalars
  DYNCTX_OP("logSoftmaxBackward", out, offsets, outGradient, gradient)
};

// The cross-entropy of each row's softmax over a vocabulary. The target has `smoothing` spread evenly over all words,
// and the rest on the answer.
struct WordLoss {
  Tensor logits;       // in place [n, padded words]: becomes the gradient of scale times the summed losses
  uint32_t words = 0;  // the columns beyond are padding, whose gradient is zero
  Indices answers;
  Tensor losses;  // out: n scalars
  float smoothing = 0, scale = 1;
  DYNCTX_OP("wordLoss", logits, words, answers, losses, smoothing, scale)
};

// Each row's k likeliest words, the best first, with their log-softmax. A tie goes to the lower word.
struct TopWords {
  Tensor logits;  // [n, padded words]
  uint32_t words = 0;
  Tensor choices;           // out [n, k]: whole numbers
  Tensor logProbabilities;  // out [n, k]
  DYNCTX_OP("topWords", logits, words, choices, logProbabilities)
};

// How near each mention of an entity the clues of its question stand: the fourteen match features that
// core/clue_distances.h sums. All tensors take any shape, and places are whole numbers below 2²⁴.
struct ClueDistances {
  static constexpr int kFeatures = 14;

  Tensor mentions;  // [n, 3]: its place, and how far the nearest rivals are before and after it
  Tensor clues;     // [any, 4]: its offset from the blank, its weight, its near weight, and 1 for an entity
  Indices mentionOffsets, clueOffsets;     // each question's ranges
  Indices firstPlaces, endPlaces, places;  // each clue's range of `places`, in which they ascend
  Tensor out;                              // [n, kFeatures]
  DYNCTX_OP("clueDistances", mentions, clues, mentionOffsets, clueOffsets, firstPlaces, endPlaces, places, out)

  DYNCTX_INLINE int questions() const { return mentionOffsets.count - 1; }
};

// Fills `partials` with numbers whose sum is the sum of squares. How they divide it is the backend's choice.
struct SquaredNorm {
  Tensor values;    // [n, d]
  Tensor partials;  // at least one scalar
  DYNCTX_OP("squaredNorm", values, partials)
};

enum class Rule : uint8_t { sgd, adam, rmsprop, count };

// One optimiser step in place, by the equations of core/update_rule.h.
struct Update {
  Rule rule{};
  Tensor weights;
  Tensor mean, square;  // shaped like weights; for Adam and RMSProp
  Tensor move;          // likewise; for RMSProp
  Indices rows;         // optional and distinct: the rows of weights that `gradient` holds
  Tensor gradient;      // [rows, d]
  Tensor idle;          // optional [rows, 3], for RMSProp: each row's `Idle`
  Tensor partials;      // optional scalars from squaredNorm: clips the gradient so that their norm is at most `clip`
  float clip = 0, rate = 0, meanDecay = 0, squareDecay = 0, momentum = 0, epsilon = 0;
  DYNCTX_OP("update", rule, weights, mean, square, move, rows, gradient, idle, partials, clip, rate, meanDecay,
            squareDecay, momentum, epsilon)
};

using Op = std::variant<Pack, Linear, WeightGradient, SumRows, Map, MapBackward, MultiplyAdd, Dropout, LayerNormForward,
                        LayerNormBackward, Gather, GroupMaxForward, GroupMaxBackward, LstmForward, LstmBackward,
                        MaxPoolForward, MaxPoolBackward, AttentionForward, AttentionBackward, DenseAttentionForward,
                        DenseAttentionBackward, RowDot, LogSoftmax, LogSoftmaxBackward, WordLoss, TopWords,
                        ClueDistances, SquaredNorm, Update>;

// Throws unless every shape and index is such that a kernel stays inside its tensors. Memory that is `lent` may start
// at any address, which a CPU does not mind, so alignment within it counts from its start.
void check(const Op& op, std::span<const std::span<float>> lent = {});

}  // namespace dynctx
