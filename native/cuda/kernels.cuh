#pragma once

#include "core/ops.h"
#include "cuda/stream.cuh"

namespace dynctx::cuda {

void run(Stream& stream, const Pack& op);
void run(Stream& stream, const Linear& op);
void run(Stream& stream, const WeightGradient& op);
void run(Stream& stream, const SumRows& op);
void run(Stream& stream, const Map& op);
void run(Stream& stream, const MapBackward& op);
void run(Stream& stream, const MultiplyAdd& op);
void run(Stream& stream, const Dropout& op);
void run(Stream& stream, const LayerNormForward& op);
void run(Stream& stream, const LayerNormBackward& op);
void run(Stream& stream, const Gather& op);
void run(Stream& stream, const GroupMaxForward& op);
void run(Stream& stream, const GroupMaxBackward& op);
void run(Stream& stream, const LstmForward& op);
void run(Stream& stream, const LstmBackward& op);
void run(Stream& stream, const MaxPoolForward& op);
void run(Stream& stream, const MaxPoolBackward& op);
void run(Stream& stream, const AttentionForward& op);
void run(Stream& stream, const AttentionBackward& op);
void run(Stream& stream, const DenseAttentionForward& op);
void run(Stream& stream, const DenseAttentionBackward& op);
void run(Stream& stream, const RowDot& op);
void run(Stream& stream, const LogSoftmax& op);
void run(Stream& stream, const LogSoftmaxBackward& op);
void run(Stream& stream, const WordLoss& op);
void run(Stream& stream, const TopWords& op);
void run(Stream& stream, const ClueDistances& op);
void run(Stream& stream, const SquaredNorm& op);
void run(Stream& stream, const Update& op);

}  // namespace dynctx::cuda
