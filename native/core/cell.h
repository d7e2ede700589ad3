#pragma once

// The LSTM cell, for a float on a GPU or a vector of floats on a CPU. `Math` supplies tanh and sigmoid.

#include "core/portable.h"

namespace dynctx {

template <class T>
struct Gates {
  T input, forget, candidate, output;
};

template <class Math, class T>
DYNCTX_INLINE Gates<T> activated(const Gates<T>& gates) {
  return {Math::sigmoid(gates.input), Math::sigmoid(gates.forget), Math::tanh(gates.candidate),
          Math::sigmoid(gates.output)};
}

// Takes the activated gates, advances `cell` in place, and returns the state.
template <class Math, class T>
DYNCTX_INLINE T advanceCell(const Gates<T>& gates, T& cell) {
  cell = gates.forget * cell + gates.input * gates.candidate;
  return gates.output * Math::tanh(cell);
}

// Both in one, leaving `gates` activated.
template <class Math, class T>
DYNCTX_INLINE T cellForward(Gates<T>& gates, T& cell) {
  gates = activated<Math>(gates);
  return advanceCell<Math>(gates, cell);
}

// Takes the activated gates and returns their gradient before activation. `cellGradient` comes from the
// next step and leaves for the previous one.
template <class Math, class T>
DYNCTX_INLINE Gates<T> cellBackward(const Gates<T>& gates, T previousCell, T cell, T stateGradient, T& cellGradient) {
  const T squashed = Math::tanh(cell);
  const T total = cellGradient + stateGradient * (gates.output * (1.0F - squashed * squashed));
  cellGradient = total * gates.forget;
  return {total * (gates.candidate * gates.input * (1.0F - gates.input)),
          total * (previousCell * gates.forget * (1.0F - gates.forget)),
          total * (gates.input * (1.0F - gates.candidate * gates.candidate)),
          stateGradient * (squashed * gates.output * (1.0F - gates.output))};
}

}  // namespace dynctx
