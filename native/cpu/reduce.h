#pragma once

#include "cpu/rows.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Threads divide the columns, which leaves each sum's order alone.
inline void run(const SumRows& op, Workspace& workspace) {
  constexpr int kRowsAtOnce = 8;
  const Tensor values = op.values;
  const int tasks = std::min({workspace.tasksFor(floatsIn(values)), workspace.pool.threads(), values.columns / kBlock});
  workspace.pool.run(tasks, [&, values](int task, int /*thread*/) {
    const Range columns = Range{0, values.columns}.part(task, tasks, kBlock);
    for (int first = 0; first < values.rows; first += kRowsAtOnce) {
      const int end = std::min(first + kRowsAtOnce, values.rows);
      for (int column = columns.begin; column < columns.end; column += kLanes) {
        Floats sum{};
        for (int row = first; row < end; ++row) sum += Storage(values).read(addressOf(values, row, column));
        addTo(op.out.data + column, sum);
      }
    }
  });
}

inline void run(const RowDot& op, Workspace& workspace) {
  workspace.forEach(op.left.rows, floatsIn(op.left), [&](int row) {
    op.out.data[row] = dot(op.left.row(row), op.right.row(op.partners[row]), op.left.columns);
  });
}

inline void run(const SquaredNorm& op, Workspace& workspace) {
  workspace.forEach(op.partials.rows, floatsIn(op.values), [&](int partial) {
    const Range rows = Range{0, op.values.rows}.part(partial, op.partials.rows);
    double sum = 0;
    for (int row = rows.begin; row < rows.end; ++row) {
      sum += dot(op.values.row(row), op.values.row(row), op.values.columns);
    }
    op.partials.data[partial] = static_cast<float>(sum);
  });
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
