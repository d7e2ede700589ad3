#pragma once

// Each file of targets/ compiles the kernels for one instruction set, in a namespace of its own.

#include <variant>

#include "core/ops.h"
#include "cpu/workspace.h"

namespace dynctx::cpu {

using Kernels = void(const Op& op, Workspace& workspace);

// Whether the int8 targets have this op. They leave the others to an fp32 target, with the weights that those read.
inline bool isQuantized(const Op& op) {
  if (const auto* pack = std::get_if<Pack>(&op)) return pack->layout != Layout::recurrentTransposed;
  return std::holds_alternative<Linear>(op) || std::holds_alternative<LstmForward>(op);
}

namespace avx512_int8 {
Kernels dispatch;
}
namespace avx2_int8 {
Kernels dispatch;
}
namespace neon_int8 {
Kernels dispatch;
}
namespace avx512_bf16 {
Kernels dispatch;
}
namespace avx512 {
Kernels dispatch;
}
namespace avx2 {
Kernels dispatch;
}
namespace baseline {
Kernels dispatch;
}

}  // namespace dynctx::cpu
