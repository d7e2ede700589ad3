#pragma once

// Every op in plain float64, written from the equations. It shares no arithmetic with the backends.

#include <cstddef>
#include <span>
#include <vector>

#include "core/ops.h"
#include "harness/fixture.h"

namespace dynctx::test {

using Row = std::span<double>;

struct Matrix {
  double* data = nullptr;
  int rows = 0, columns = 0, stride = 0;

  explicit operator bool() const { return data != nullptr; }
  Row operator[](int row) const {
    return {data + static_cast<std::ptrdiff_t>(row) * stride, static_cast<size_t>(columns)};
  }
  double& scalar(int row) const { return (*this)[row][0]; }
};

// A float64 copy of a fixture's buffers.
class Reference {
 public:
  explicit Reference(const Fixture& fixture);

  // The copy of any view of the fixture. An absent tensor stays absent.
  Matrix operator[](const Tensor& view) const;
  // Runs the fixture's ops on the copy.
  void run();

 private:
  void apply(const Pack& op);
  void apply(const Linear& op);
  void apply(const WeightGradient& op);
  void apply(const SumRows& op);
  void apply(const Map& op);
  void apply(const MapBackward& op);
  void apply(const MultiplyAdd& op);
  void apply(const Dropout& op);
  void apply(const LayerNormForward& op);
  void apply(const LayerNormBackward& op);
  void apply(const Gather& op);
  void apply(const GroupMaxForward& op);
  void apply(const GroupMaxBackward& op);
  void apply(const LstmForward& op);
  void apply(const LstmBackward& op);
  void apply(const MaxPoolForward& op);
  void apply(const MaxPoolBackward& op);
  void apply(const AttentionForward& op);
  void apply(const AttentionBackward& op);
  void apply(const DenseAttentionForward& op);
  void apply(const DenseAttentionBackward& op);
  void apply(const RowDot& op);
  void apply(const LogSoftmax& op);
  void apply(const LogSoftmaxBackward& op);
  void apply(const WordLoss& op);
  void apply(const TopWords& op);
  void apply(const ClueDistances& op);
  void apply(const SquaredNorm& op);
  void apply(const Update& op);

  Matrix at(const Tensor& view) const { return (*this)[view]; }

  const Fixture& fixture_;
  mutable std::vector<std::vector<double>> cells_;  // views are shallow, like Tensor
};

}  // namespace dynctx::test
