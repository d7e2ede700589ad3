#pragma once

// Compiles every op for the target that the including file describes:
//
//   DYNCTX_TARGET     its namespace
//   DYNCTX_FEATURES   the instructions it may use beyond the baseline, if any
//   DYNCTX_LANES      floats in a vector
//   DYNCTX_TILE_ROWS  rows of four vectors that its registers can accumulate
//   DYNCTX_BF16       defined if products round their operands to bf16
//   DYNCTX_INT8       defined if they round them to 8 bits; such a target has only the ops of `isQuantized`
//
// The features are switched on by pragma, not by compiler flag, and only after the headers that targets share. The
// linker keeps one copy of each inline function, and so that copy runs anywhere. Kernels must take such headers
// from this list.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
#include <variant>

#include "core/ops.h"
#include "cpu/targets.h"
#include "cpu/workspace.h"

#define DYNCTX_PRAGMA_TEXT(...) _Pragma(#__VA_ARGS__)
#define DYNCTX_PRAGMA(...) DYNCTX_PRAGMA_TEXT(__VA_ARGS__)

#if defined(DYNCTX_FEATURES) && defined(__clang__)
DYNCTX_PRAGMA(clang attribute push(__attribute__((target(DYNCTX_FEATURES))), apply_to = function))
#elif defined(DYNCTX_FEATURES)
#pragma GCC push_options
DYNCTX_PRAGMA(GCC target(DYNCTX_FEATURES))
#endif

#include "cpu/linear.h"
#include "cpu/lstm_forward.h"
#include "cpu/pack.h"

#ifndef DYNCTX_INT8
#include "cpu/attention.h"
#include "cpu/clue_distances.h"
#include "cpu/dense_attention.h"
#include "cpu/elementwise.h"
#include "cpu/gather.h"
#include "cpu/group_max.h"
#include "cpu/layer_norm.h"
#include "cpu/log_softmax.h"
#include "cpu/lstm_backward.h"
#include "cpu/max_pool.h"
#include "cpu/reduce.h"
#include "cpu/update.h"
#include "cpu/weight_gradient.h"
#include "cpu/words.h"
#endif

#if defined(DYNCTX_FEATURES) && defined(__clang__)
#pragma clang attribute pop
#elif defined(DYNCTX_FEATURES)
#pragma GCC pop_options
#endif

// NOLINTNEXTLINE(misc-definitions-in-headers): one file includes this for each namespace.
void dynctx::cpu::DYNCTX_TARGET::dispatch(const Op& op, Workspace& workspace) {
#ifdef DYNCTX_INT8
  if (const auto* pack = std::get_if<Pack>(&op)) run(*pack, workspace);
  if (const auto* linear = std::get_if<Linear>(&op)) run(*linear, workspace);
  if (const auto* lstm = std::get_if<LstmForward>(&op)) run(*lstm, workspace);
#else
  std::visit([&](const auto& which) { run(which, workspace); }, op);
#endif
}
