#include "core/clue_distances.h"
#include "cuda/kernels.cuh"
#include "cuda/quad.cuh"

namespace dynctx::cuda {
namespace {

// A block takes a question, and a thread a mention.
__global__ void clueDistances(ClueDistances op) {
  awaitPreviousKernel();
  const int question = static_cast<int>(blockIdx.x);
  const int first = op.mentionOffsets[question] + static_cast<int>(threadIdx.x);
  for (int row = first; row < op.mentionOffsets[question + 1]; row += static_cast<int>(blockDim.x)) {
    const float* given = op.mentions.row(row);
    const Mentions<float> mention{given[0], given[1], given[2], given[0], given[0]};
    float features[ClueDistances::kFeatures] = {};
    for (int clue = op.clueOffsets[question]; clue < op.clueOffsets[question + 1]; ++clue) {
      addClue<ExactMath>(op, clue, mention, features);
    }
#pragma unroll
    for (int feature = 0; feature < ClueDistances::kFeatures; ++feature) op.out.row(row)[feature] = features[feature];
  }
}

}  // namespace

void run(Stream& stream, const ClueDistances& op) {
  stream.launch(clueDistances, {dim3(op.questions()), dim3(4 * kWarp)}, op);
}

}  // namespace dynctx::cuda
