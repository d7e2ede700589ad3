#pragma once

// What differs between processors, apart from the width of their vectors.

#include <cstdint>
#include <string>

namespace dynctx::cpu {

// Each is true only if the operating system also saves the registers.
struct Features {
  bool avx2 = false;  // with FMA
  bool avx512 = false;
  bool avx512Bf16 = false;
  bool avx512Vnni = false;
  bool neonDotProduct = false;
};

Features detectFeatures();

// Empty where the processor does not tell.
std::string processorName();

// Tells the core that this thread is spinning.
void relax();

// Treats denormals as zero on this thread while it lives. Decaying gradients produce them, and they can cost a
// hundred cycles each.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  uint64_t saved_;
};

}  // namespace dynctx::cpu
