// Softmaxes over a vocabulary. A block takes one row.

#include "cuda/kernels.cuh"
#include "cuda/reduce.cuh"

namespace dynctx::cuda {
namespace {

constexpr int kThreads = 256;

Launch overRows(const Tensor& logits) { return {dim3(logits.rows), dim3(kThreads), kBlockReduceBytes}; }

// Calls visit(word) for this thread's share of the words, in rising order.
template <class Visit>
__device__ __forceinline__ void forMyWords(int words, Visit visit) {
#pragma unroll 4
  for (int word = static_cast<int>(threadIdx.x); word < words; word += kThreads) visit(word);
}

__device__ __forceinline__ float totalOf(const float* logits, int words, float peak) {
  float total = 0;
  forMyWords(words, [&](int word) { total += expf(logits[word] - peak); });
  return blockSum(total);
}

__global__ void __launch_bounds__(kThreads) wordLoss(WordLoss op) {
  const int row = static_cast<int>(blockIdx.x);
  const int words = static_cast<int>(op.words);
  const int answer = op.answers[row];
  const float onAnswer = 1.0F - op.smoothing;
  const float onEach = op.smoothing / static_cast<float>(words);
  awaitPreviousKernel();
  float* logits = op.logits.row(row);

  float peak = -INFINITY;
  forMyWords(words, [&](int word) { peak = fmaxf(peak, logits[word]); });
  peak = blockMax(peak);
  const float total = totalOf(logits, words, peak);

  float expectedLogit = 0;
  forMyWords(op.logits.columns, [&](int word) {
    float gradient = 0;
    if (word < words) {
      const float shifted = logits[word] - peak;
      const float target = word == answer ? onAnswer + onEach : onEach;
      if (target > 0) expectedLogit += target * shifted;  // a masked word has -∞
      gradient = op.scale * (expf(shifted) / total - target);
    }
    logits[word] = gradient;
  });
  expectedLogit = blockSum(expectedLogit);
  if (threadIdx.x == 0) op.losses.data[row] = logf(total) - expectedLogit;
}

struct Choice {
  float logit;
  int word;
};

// This thread's best word among those that rank after `taken`.
__device__ __forceinline__ Choice myBestAfter(const float* logits, int words, Choice taken) {
  Choice best{-INFINITY, words - 1};
  forMyWords(words, [&](int word) {
    const float logit = logits[word];
    const bool left = logit < taken.logit || (logit == taken.logit && word > taken.word);
    if (left && logit > best.logit) best = {logit, word};
  });
  return best;
}

// Each round takes the best of the threads' offers, and only the thread that won looks at its words again.
__global__ void __launch_bounds__(kThreads) topWords(TopWords op) {
  const int row = static_cast<int>(blockIdx.x);
  const int words = static_cast<int>(op.words);
  awaitPreviousKernel();
  const float* logits = op.logits.row(row);

  Choice offer = myBestAfter(logits, words, {INFINITY, -1});
  const float peak = blockMax(offer.logit);
  const float logTotal = logf(totalOf(logits, words, peak));
  for (int place = 0; place < op.choices.columns; ++place) {
    const float logit = place == 0 ? peak : blockMax(offer.logit);
    const float word = fabsf(blockMax(offer.logit == logit ? -static_cast<float>(offer.word) : -INFINITY));
    if (threadIdx.x == 0) {
      op.choices.row(row)[place] = word;
      op.logProbabilities.row(row)[place] = (logit - peak) - logTotal;
    }
    const bool won = offer.word == static_cast<int>(word) && offer.logit == logit;
    if (won && place + 1 < op.choices.columns) offer = myBestAfter(logits, words, offer);
  }
}

}  // namespace

void run(Stream& stream, const WordLoss& op) { stream.launch(wordLoss, overRows(op.logits), op); }

void run(Stream& stream, const TopWords& op) { stream.launch(topWords, overRows(op.logits), op); }

}  // namespace dynctx::cuda
