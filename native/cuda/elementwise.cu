// Ops that work element by element, on tensors of any shape.

#include "core/dropout_mask.h"
#include "core/functions.h"
#include "cuda/kernels.cuh"
#include "cuda/quad.cuh"

namespace dynctx::cuda {
namespace {

// Sets each element of `out` to compute(row, column, inputs...), in which an absent input reads as zero.
template <int kWidth, class Compute, class... Tensors>
__device__ __forceinline__ void computeElements(const Tensor& out, Compute compute, const Tensors&... inputs) {
  using Part = Columns<kWidth>;
  awaitPreviousKernel();
  forEachQuad<kWidth>(out, [&](int row, int column) {
    const auto write = [&](const auto... parts) {
      Part result;
#pragma unroll
      for (int i = 0; i < kWidth; ++i) result.at[i] = compute(row, column + i, parts.at[i]...);
      Part::of(out, row, column) = result;
    };
    write((inputs ? Part::of(inputs, row, column) : Part{})...);
  });
}

template <int kWidth>
__global__ void map(Map op) {
  const auto compute = [&](int, int, float x) { return evaluate<ExactMath>(op.function, x); };
  computeElements<kWidth>(op.out, compute, op.input);
}

template <int kWidth>
__global__ void mapBackward(MapBackward op) {
  const auto compute = [&](int, int, float at, float outGradient, float before) {
    return before + inputGradient(op.function, at, outGradient);
  };
  computeElements<kWidth>(op.gradient, compute, op.at, op.outGradient, op.accumulate ? op.gradient : Tensor{});
}

template <int kWidth>
__global__ void multiplyAdd(MultiplyAdd op) {
  const auto compute = [&](int, int, float left, float right, float addend) {
    return op.scale * left * (op.right ? right : 1.0F) + addend;
  };
  computeElements<kWidth>(op.out, compute, op.left, op.right.repeated(), op.addend.repeated());
}

template <int kWidth>
__global__ void dropout(Dropout op) {
  const float scale = 1.0F / (1.0F - op.rate);
  const auto compute = [&](int row, uint32_t column, float value, float before) {
    const uint32_t key = dropoutRowKey(op.seed, op.maskRows.orIdentity(row));
    return before + (isKept(key, column, op.rate) ? scale * value : 0.0F);
  };
  computeElements<kWidth>(op.out, compute, op.values, op.accumulate ? op.out : Tensor{});
}

bool fitsQuads(const Tensor& tensor) {
  return reinterpret_cast<uintptr_t>(tensor.data) % sizeof(float4) == 0 && tensor.columns % 4 == 0 &&
         tensor.stride % 4 == 0;
}

template <class Kind, class... Tensors>
void launchWidest(Stream& stream, const Kind& op, void (*byQuads)(Kind), void (*byFloats)(Kind), const Tensor& out,
                  const Tensors&... inputs) {
  (fitsQuads(out) && ... && fitsQuads(inputs)) ? stream.launch(byQuads, overQuads(stream, out), op)
                                               : stream.launch(byFloats, overQuads<1>(stream, out), op);
}

}  // namespace

void run(Stream& stream, const Map& op) { launchWidest(stream, op, map<4>, map<1>, op.out, op.input); }

void run(Stream& stream, const MapBackward& op) {
  launchWidest(stream, op, mapBackward<4>, mapBackward<1>, op.gradient, op.at, op.outGradient);
}

void run(Stream& stream, const MultiplyAdd& op) {
  launchWidest(stream, op, multiplyAdd<4>, multiplyAdd<1>, op.out, op.left, op.right, op.addend);
}

void run(Stream& stream, const Dropout& op) { launchWidest(stream, op, dropout<4>, dropout<1>, op.out, op.values); }

}  // namespace dynctx::cuda
