#include "cuda/kernels.cuh"
#include "cuda/lstm.cuh"

namespace dynctx::cuda {
namespace {

template <class Which>
void runOnBestPath(Stream& stream, const Which& op) {
  if (!tryPersistent(stream, op)) runByStep(stream, op);
}

}  // namespace

void run(Stream& stream, const LstmForward& op) {
  if (op.input) run(stream, op.projection());
  runOnBestPath(stream, op);
}

void run(Stream& stream, const LstmBackward& op) { runOnBestPath(stream, op); }

}  // namespace dynctx::cuda
