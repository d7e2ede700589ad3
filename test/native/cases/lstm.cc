#include <cmath>

#include "cases/cases.h"
#include "harness/text.h"

namespace dynctx::test {
namespace {

std::string describe(const LstmShape& shape) {
  return text("d=", shape.d, " sequences=", shape.sequences, when(shape.directions == 1, " one-way"),
              when(shape.initial, " initial"), when(!shape.training, " answering"), when(shape.saturated, " saturated"),
              when(shape.inputs > 0, text(" inputs=", shape.inputs).c_str()));
}

Tensor recurrentWeight(Fixture& f, const LstmShape& shape) {
  return f.input("weight", 4 * shape.directions * shape.d, shape.d, std::sqrt(3.0F / static_cast<float>(shape.d.size)));
}

// Outside training they are the only cells that count.
void copyLastCells(Fixture& f, const LstmForward& op, Extent d) {
  const Indices& offsets = op.sequences.offsets;
  for (int direction = 0; direction < op.directions(); ++direction) {
    std::vector<int32_t> ends(op.sequences.count());
    for (int i = 0; i < op.sequences.count(); ++i) ends[i] = direction == 0 ? offsets[i + 1] - 1 : offsets[i];
    const Tensor cells{op.cells.data + std::ptrdiff_t{direction} * op.size(), op.cells.rows, op.size(),
                       op.cells.stride};
    f.ops.emplace_back(
        Gather{cells, {}, f.indices("ends", ends), {}, {}, f.output("lastCells", op.sequences.count(), d)});
  }
}

LstmForward addForward(Fixture& f, const LstmShape& shape, const Tensor& weight) {
  const int tokens = shape.sequences.total();
  const int rows = shape.training || shape.inputs > kBlock ? tokens + 3 : tokens / 2 + 1;
  const Extent width = shape.directions * shape.d;
  const float scale = shape.saturated ? 200 : 2;

  LstmForward op;
  op.sequences = {
      f.indices("offsets", shape.sequences.offsets()),
      f.indices("sources", shape.training ? f.random.distinct(tokens, rows) : f.random.draws(tokens, rows))};
  if (shape.inputs > 0) {
    op.input = f.input("input", rows, shape.inputs);
    op.inputPacked = f.pack(f.input("inputWeight", 4 * width, shape.inputs, unitGain(shape.inputs)), Layout::plain);
    op.bias = f.input("bias", 1, 4 * width);
    op.gates = f.output("gates", rows, 4 * width, Role::opaque);
  } else {
    op.gates = shape.training ? f.inPlace("gates", rows, 4 * width, scale) : f.input("gates", rows, 4 * width, scale);
  }
  op.packed = f.pack(weight, Layout::recurrent);
  if (shape.initial) {
    op.initialStates = f.input("initialStates", shape.sequences.count(), width);
    op.initialCells = f.input("initialCells", shape.sequences.count(), width);
  }
  op.states = f.output("states", tokens, width);
  op.cells = f.output("cells", tokens, width, shape.training ? Role::result : Role::opaque);
  op.training = shape.training;
  f.ops.emplace_back(op);
  if (!shape.training) copyLastCells(f, op, shape.d);
  return op;
}

// `cellGradient` belongs to the cell that each direction reaches last.
void seedLastCells(Fixture& f, const LstmBackward& op) {
  const auto units = [&](const Tensor& tensor, int row, int direction) {
    return Tensor{tensor.row(row) + static_cast<std::ptrdiff_t>(direction) * op.size(), 1, op.size(), tensor.stride};
  };
  for (int sequence = 0; sequence < op.sequences.count(); ++sequence) {
    for (int direction = 0; direction < op.directions(); ++direction) {
      const int last = direction == 0 ? op.sequences.offsets[sequence + 1] - 1 : op.sequences.offsets[sequence];
      f.seeds.push_back({units(op.cells, last, direction), units(op.cellGradient, sequence, direction)});
    }
  }
}

}  // namespace

Case lstmForward(const LstmShape& shape) {
  return {"lstmForward", describe(shape), [=](Fixture& f) { addForward(f, shape, recurrentWeight(f, shape)); }};
}

Case lstmBackward(const LstmShape& shape) {
  const auto build = [=](Fixture& f) {
    const Tensor weight = recurrentWeight(f, shape);
    const LstmForward forward = addForward(f, shape, weight);
    const Extent width = shape.directions * shape.d;
    const int count = shape.sequences.count();
    const LstmBackward op{forward.sequences,
                          forward.gates,
                          f.pack(weight, Layout::recurrentTransposed),
                          forward.initialCells,
                          forward.cells,
                          f.input("stateGradient", forward.states.rows, width),
                          f.inPlace("cellGradient", count, width),
                          shape.initial ? f.inPlace("initialStateGradient", count, width, 0.1F) : Tensor{}};
    f.ops.emplace_back(op);

    f.seeds = {{forward.states, op.stateGradient}};
    seedLastCells(f, op);
    for (int token = 0; token < forward.states.rows; token += 1 + forward.states.rows / 8) {
      const Tensor row{op.gates.row(op.sequences.sources[token]), 1, op.gates.columns, op.gates.stride};
      f.derivatives.push_back({row, row});
    }
    if (!shape.initial) return;
    f.derivatives.push_back({forward.initialStates, op.initialStateGradient, true});
    f.derivatives.push_back({forward.initialCells, op.cellGradient});
  };
  return {"lstmBackward", describe(shape), build, shape.sequences.count() > 0};
}

}  // namespace dynctx::test
