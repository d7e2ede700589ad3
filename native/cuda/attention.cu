#include "cuda/kernels.cuh"
#include "cuda/reduce.cuh"

namespace dynctx::cuda {
namespace {

// Dense attention runs on the same kernels, which then work out its links from these ranges, and read no lists.
struct Dense {
  Indices queries, keys, links;

  __device__ __forceinline__ explicit operator bool() const { return static_cast<bool>(queries); }
};

// The sequence whose range holds a row.
__device__ __forceinline__ int sequenceOf(const Indices& offsets, int row) {
  int low = 0;
  for (int high = offsets.count - 1; high - low > 1;) {
    const int middle = (low + high) / 2;
    (offsets[middle] <= row ? low : high) = middle;
  }
  return low;
}

// A block takes one group: its warps share the links to score them, and its threads the columns to sum them.
constexpr int kWarps = 4;

struct Group {
  int index, begin, end;
  Indices members;
  int keyOfLinkZero = 0;

  __device__ __forceinline__ Group(const Attention& attention, const Dense& dense)
      : index(static_cast<int>(blockIdx.x)), members(attention.members) {
    if (!dense) {
      begin = attention.offsets[index];
      end = attention.offsets[index + 1];
      return;
    }
    const int sequence = sequenceOf(dense.queries, index);
    const int keys = dense.keys[sequence + 1] - dense.keys[sequence];
    begin = dense.links[sequence] + (index - dense.queries[sequence]) * keys;
    end = begin + keys;
    keyOfLinkZero = dense.keys[sequence] - begin;
  }

  __device__ __forceinline__ int key(int link) const { return keyOfLinkZero + members.orIdentity(link); }

  // Sets out[link] = measure(link), which a whole warp computes, and then lets one warp revise them all.
  template <class Measure, class Revise>
  __device__ __forceinline__ void forLinks(float* out, Measure measure, Revise revise) const {
    for (int link = begin + static_cast<int>(threadIdx.x / kWarp); link < end; link += kWarps) {
      const float value = measure(link);
      if (threadIdx.x % kWarp == 0) out[link] = value;
    }
    syncBlock();
    if (threadIdx.x < kWarp) revise();
    syncBlock();
  }

  template <class Visit>
  __device__ __forceinline__ static void forColumns(int columns, Visit visit) {
    for (int column = static_cast<int>(4 * threadIdx.x); column < columns; column += 4 * kWarps * kWarp) visit(column);
  }
};

__device__ __forceinline__ float4 hidden(const Attention& attention, int key, int group, int column) {
  return each([](float k, float q) { return tanhf(k + q); }, float4(quad(attention.keys, key, column)),
              float4(quad(attention.queries, group, column)));
}

// The slope of an additive score in its key, and equally in its query.
__device__ __forceinline__ float4 slope(const Attention& attention, const float4& hidden, int column) {
  return each([](float v, float h) { return v * (1.0F - h * h); }, float4(quad(attention.vector, 0, column)), hidden);
}

__global__ void attentionForward(AttentionForward op, Dense dense) {
  const Attention& attention = op.attention;
  const Group group(attention, dense);
  float* weights = attention.weights.data;
  awaitPreviousKernel();
  const auto score = [&](int link) {
    const int key = group.key(link);
    if (!attention.vector) return attention.scale * warpDot(attention.keys, key, attention.queries, group.index);
    return attention.scale * warpSum(0, attention.keys.columns / 4, [&](int i) {
             return dot(quad(attention.vector, 0, 4 * i), hidden(attention, key, group.index, 4 * i));
           });
  };
  group.forLinks(weights, score, [&] {
    const Normalizer logSoftmax(weights, group.begin, group.end);
    forLanes(group.begin, group.end, [&](int link) { weights[link] = expf(logSoftmax(weights[link])); });
  });
  Group::forColumns(op.out.columns, [&](int column) {
    quad(op.out, group.index, column) = splitSum(group.begin, group.end, [&](int link) {
      return weights[link] * quad(attention.values, group.key(link), column);
    });
  });
}

__global__ void backwardByGroup(AttentionBackward op, Dense dense) {
  const Attention& attention = op.attention;
  const Group group(attention, dense);
  const float* weights = attention.weights.data;
  float* gradients = op.scoreGradient.data;
  awaitPreviousKernel();
  const auto weightGradient = [&](int link) {
    const float fromOut = warpDot(attention.values, group.key(link), op.outGradient, group.index);
    return op.weightGradient ? fromOut + op.weightGradient.data[link] : fromOut;
  };
  group.forLinks(gradients, weightGradient, [&] {
    const float mean = warpSum(group.begin, group.end, [&](int link) { return weights[link] * gradients[link]; });
    forLanes(group.begin, group.end,
             [&](int link) { gradients[link] = attention.scale * weights[link] * (gradients[link] - mean); });
  });
  if (!op.queryGradient) return;
  Group::forColumns(attention.queries.columns, [&](int column) {
    float4 vectorShare{};
    quad(op.queryGradient, group.index, column) += splitSum(group.begin, group.end, [&](int link) {
      const int key = group.key(link);
      if (!attention.vector) return gradients[link] * quad(attention.keys, key, column);
      const float4 activated = hidden(attention, key, group.index, column);
      vectorShare += gradients[link] * activated;
      return gradients[link] * slope(attention, activated, column);
    });
    if (attention.vector) quad(op.vectorGradient, group.index, column) = vectorShare;
  });
}

// One thread adds to the same columns of both gradients, so they may be one tensor.
__global__ void backwardByKey(AttentionBackward op, Dense dense, int keys, int columns) {
  const Attention& attention = op.attention;
  GroupQuad mine(op.keyOffsets, keys, columns);
  const int key = op.usedKeys.orIdentity(mine.group);
  const int column = mine.column;
  int firstLink = 0;
  int linksPerQuery = 0;
  if (dense) {
    const int sequence = sequenceOf(dense.keys, key);
    mine.begin = dense.queries[sequence];
    mine.end = dense.queries[sequence + 1];
    firstLink = dense.links[sequence] + (key - dense.keys[sequence]);
    linksPerQuery = dense.keys[sequence + 1] - dense.keys[sequence];
  }
  awaitPreviousKernel();

  const auto addOverLinks = [&](const Tensor& gradient, auto term) {
    if (!gradient) return;
    const bool inside = column < gradient.columns;
    const float4 sum = splitSum(mine.begin, mine.end, [&](int i) {
      const int link = dense ? firstLink + (i - mine.begin) * linksPerQuery : op.keyLinks[i];
      return inside ? term(link, op.keyGroups.orIdentity(i)) : float4{};
    });
    if (mine.writes && inside) quad(gradient, key, column) += sum;
  };
  addOverLinks(op.keyGradient, [&](int link, int group) {
    return op.scoreGradient.data[link] * (attention.vector
                                              ? slope(attention, hidden(attention, key, group, column), column)
                                              : quad(attention.queries, group, column));
  });
  addOverLinks(op.valueGradient,
               [&](int link, int group) { return attention.weights.data[link] * quad(op.outGradient, group, column); });
}

Launch overGroups(const Attention& attention) { return {dim3(attention.queries.rows), dim3(kWarps * kWarp)}; }

int widest(const Attention& attention) { return std::max(attention.keys.columns, attention.values.columns); }

Attention withoutLists(const DenseAttention& op) {
  return {op.queries, op.keys, op.values, {}, {}, {}, op.weights, op.scale};
}

Dense rangesOf(const DenseAttention& op) { return {op.queryOffsets, op.keyOffsets, op.weightOffsets}; }

}  // namespace

void run(Stream& stream, const AttentionForward& op) {
  stream.launch(attentionForward, overGroups(op.attention), op, Dense{});
}

void run(Stream& stream, const AttentionBackward& op) {
  const int keys = op.usedKeys.count;
  const int columns = widest(op.attention);
  stream.launch(backwardByGroup, overGroups(op.attention), op, Dense{});
  stream.launch(backwardByKey, GroupQuad::launch(op.keyOffsets, keys, columns), op, Dense{}, keys, columns);
}

void run(Stream& stream, const DenseAttentionForward& op) {
  const AttentionForward linked{withoutLists(op.attention), op.out};
  stream.launch(attentionForward, overGroups(linked.attention), linked, rangesOf(op.attention));
}

void run(Stream& stream, const DenseAttentionBackward& op) {
  // A fixed number, so that a sequence's sums do not depend on the lengths of the others.
  constexpr int kSplits = 8;
  AttentionBackward linked;
  linked.attention = withoutLists(op.attention);
  linked.outGradient = op.outGradient;
  linked.weightGradient = op.weightGradient;
  linked.scoreGradient = op.scoreGradient;
  linked.queryGradient = op.queryGradient;
  linked.keyGradient = op.keyGradient;
  linked.valueGradient = op.valueGradient;
  const Dense dense = rangesOf(op.attention);
  const int keys = op.attention.keys.rows;
  const int columns = widest(linked.attention);
  stream.launch(backwardByGroup, overGroups(linked.attention), linked, dense);
  stream.launch(backwardByKey, GroupQuad::launch(keys, columns, kSplits), linked, dense, keys, columns);
}

}  // namespace dynctx::cuda
