#include <algorithm>
#include <cmath>
#include <vector>

#include "reference/algebra.h"
#include "reference/reference.h"

namespace dynctx::test {
namespace {

double sigmoid(double value) { return 1 / (1 + std::exp(-value)); }

// One direction's pass over one sequence.
struct Walk {
  int sequence, direction, size, first, length;

  int token(int step) const { return first + (direction == 0 ? step : length - 1 - step); }
  Row units(Row row) const { return row.subspan(static_cast<size_t>(direction) * size, size); }
  Row gates(Row row) const { return row.subspan(static_cast<size_t>(direction) * 4 * size, size_t{4} * size); }

  std::vector<double> initial(const Matrix& matrix) const {
    std::vector<double> values(size);
    if (matrix) std::ranges::copy(units(matrix[sequence]), values.begin());
    return values;
  }
};

template <class Lstm, class Task>
void forEachWalk(const Lstm& op, const Task& task) {
  const Indices& offsets = op.sequences.offsets;
  const double work = 1.0 * op.sequences.sources.count * op.packed.rows * op.packed.columns;
  forEach(op.sequences.count() * op.directions(), work, [&](int index) {
    const int sequence = index / op.directions();
    task(Walk{sequence, index % op.directions(), op.size(), offsets[sequence],
              offsets[sequence + 1] - offsets[sequence]});
  });
}

}  // namespace

void Reference::apply(const LstmForward& op) {
  const Matrix gates = at(op.gates), weight = at(op.packed), states = at(op.states), cells = at(op.cells);
  const int d = op.size();
  if (op.input) apply(op.projection());
  forEachWalk(op, [&](const Walk& walk) {
    std::vector<double> state = walk.initial(at(op.initialStates));
    std::vector<double> cell = walk.initial(at(op.initialCells));
    std::vector<double> active(size_t{4} * d);
    for (int step = 0; step < walk.length; ++step) {
      const int token = walk.token(step);
      const Row projected = walk.gates(gates[op.sequences.sources[token]]);
      for (int k = 0; k < 4 * d; ++k) {
        const double sum = projected[k] + dot(weight[walk.direction * 4 * d + k], state);
        active[k] = k / d == 2 ? std::tanh(sum) : sigmoid(sum);
      }
      for (int j = 0; j < d; ++j) {
        cell[j] = active[d + j] * cell[j] + active[j] * active[2 * d + j];
        state[j] = active[3 * d + j] * std::tanh(cell[j]);
      }
      std::ranges::copy(state, walk.units(states[token]).begin());
      std::ranges::copy(cell, walk.units(cells[token]).begin());
      if (op.training) std::ranges::copy(active, projected.begin());
    }
  });
}

void Reference::apply(const LstmBackward& op) {
  const Matrix gates = at(op.gates), transposed = at(op.packed), cells = at(op.cells);
  const Matrix stateGradient = at(op.stateGradient);
  const int d = op.size();
  forEachWalk(op, [&](const Walk& walk) {
    std::vector<double> initialCell = walk.initial(at(op.initialCells));
    std::vector<double> fromLater(d);
    const Row cellGradient = walk.units(at(op.cellGradient)[walk.sequence]);
    for (int step = walk.length - 1; step >= 0; --step) {
      const int token = walk.token(step);
      const Row row = walk.gates(gates[op.sequences.sources[token]]);
      const Row previous = step > 0 ? walk.units(cells[walk.token(step - 1)]) : Row(initialCell);
      for (int j = 0; j < d; ++j) {
        const double i = row[j], f = row[d + j], g = row[2 * d + j], o = row[3 * d + j];
        const double squashed = std::tanh(walk.units(cells[token])[j]);
        const double dh = walk.units(stateGradient[token])[j] + fromLater[j];
        const double dc = cellGradient[j] + dh * o * (1 - squashed * squashed);
        row[j] = dc * g * i * (1 - i);
        row[d + j] = dc * previous[j] * f * (1 - f);
        row[2 * d + j] = dc * i * (1 - g * g);
        row[3 * d + j] = dh * squashed * o * (1 - o);
        cellGradient[j] = dc * f;
      }
      for (int j = 0; j < d; ++j) fromLater[j] = dot(walk.gates(transposed[j]), row);
    }
    if (op.initialStateGradient) addScaled(walk.units(at(op.initialStateGradient)[walk.sequence]), 1, fromLater);
  });
}

}  // namespace dynctx::test
