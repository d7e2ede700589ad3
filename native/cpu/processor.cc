#include "cpu/processor.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <xmmintrin.h>

#include <array>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace dynctx::cpu {

#ifdef __x86_64__

namespace {

constexpr uint64_t kFlushBits = 0x8040;  // MXCSR: flush to zero, denormals are zero
uint64_t floatControl() { return _mm_getcsr(); }
void setFloatControl(uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }

struct Registers {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

// All zeros for a leaf that the processor lacks.
Registers identify(unsigned leaf, unsigned subleaf = 0) {
  Registers result;
  __get_cpuid_count(leaf, subleaf, &result.eax, &result.ebx, &result.ecx, &result.edx);
  return result;
}

bool hasAll(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

}  // namespace

Features detectFeatures() {
  constexpr unsigned kYmmState = 0x06;
  constexpr unsigned kZmmState = 0xe0;
  if (!hasAll(identify(1).ecx, bit_OSXSAVE | bit_AVX | bit_FMA)) return {};
  unsigned savedState = 0;
  asm volatile("xgetbv" : "=a"(savedState) : "c"(0) : "edx");

  const unsigned extended = identify(7).ebx;
  Features features;
  features.avx2 = hasAll(savedState, kYmmState) && hasAll(extended, bit_AVX2);
  features.avx512 = features.avx2 && hasAll(savedState, kZmmState) &&
                    hasAll(extended, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
  features.avx512Bf16 = features.avx512 && hasAll(identify(7, 1).eax, bit_AVX512BF16);
  features.avx512Vnni = features.avx512 && hasAll(identify(7).ecx, bit_AVX512VNNI);
  return features;
}

std::string processorName() {
  const std::array brand{identify(0x80000002), identify(0x80000003), identify(0x80000004), Registers{}};
  std::string name(reinterpret_cast<const char*>(brand.data()));
  name.erase(name.find_last_not_of(' ') + 1);
  return name.erase(0, name.find_first_not_of(' '));
}

void relax() { _mm_pause(); }

#else

namespace {

#ifdef __aarch64__
constexpr uint64_t kFlushBits = 1 << 24;  // FPCR: flush to zero
uint64_t floatControl() {
  uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void setFloatControl(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#else
constexpr uint64_t kFlushBits = 0;
uint64_t floatControl() { return 0; }
void setFloatControl(uint64_t /*bits*/) {}
#endif

}  // namespace

Features detectFeatures() {
  Features features;
#if defined(__ARM_FEATURE_DOTPROD) || (defined(__aarch64__) && defined(__APPLE__))
  features.neonDotProduct = true;
#elif defined(HWCAP_ASIMDDP)
  features.neonDotProduct = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#endif
  return features;
}

std::string processorName() { return {}; }

void relax() {
#ifdef __aarch64__
  asm volatile("isb");  // `yield` does nothing on cores without hardware threads
#endif
}

#endif

FlushDenormals::FlushDenormals() : saved_(floatControl()) { setFloatControl(saved_ | kFlushBits); }
FlushDenormals::~FlushDenormals() { setFloatControl(saved_); }

}  // namespace dynctx::cpu
