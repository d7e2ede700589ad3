#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <thread>
#include <vector>

#include "ceilings.h"
#include "timing.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace dynctx::bench {
namespace {

// Enough to keep two or three pipelines full, and few enough for sixteen registers.
constexpr int kChains = 12;
constexpr int kRounds = 1024;

struct alignas(64) Line {
  std::array<uint32_t, 16> words{1};
};

template <class Element, int kBytes>
using Vector [[gnu::vector_size(kBytes), gnu::may_alias]] = Element;

// Keeps the compiler from knowing, or dropping, a value.
template <class T>
[[gnu::always_inline]] inline void escape(T& value) {
  asm volatile("" : "+m"(value) : : "memory");
}

// Returns its flops.
template <int kBytes>
[[gnu::always_inline]] inline double multiplyAdds() {
  Vector<float, kBytes> factor{}, start[kChains]{}, sums[kChains];
  escape(factor);
  escape(start);
  const auto constant = factor;
  std::copy_n(start, kChains, sums);
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll kChains
    for (auto& sum : sums) sum = sum * constant + constant;
  }
  std::copy_n(sums, kChains, start);
  escape(start);
  return 2.0 * kRounds * kChains * kBytes / sizeof(float);
}

template <int kBytes>
[[gnu::always_inline]] inline void stream(std::vector<Line>& lines, size_t rewritten) {
  // One core fetches faster from several places at once.
  constexpr size_t kStreams = 4;
  constexpr size_t kPerLine = sizeof(Line) / kBytes;
  const size_t length = lines.size() * kPerLine / kStreams;
  auto* vectors = reinterpret_cast<Vector<uint32_t, kBytes>*>(lines.data());
  Vector<uint32_t, kBytes> seen[kStreams]{};
  size_t i = 0;
  for (; i < rewritten * kPerLine / kStreams; ++i) {
    for (size_t part = 0; part < kStreams; ++part) vectors[part * length + i] += 1;
  }
  for (; i < length; ++i) {
    for (size_t part = 0; part < kStreams; ++part) seen[part] ^= vectors[part * length + i];
  }
  auto all = seen[0] ^ seen[1] ^ seen[2] ^ seen[3];
  escape(all);
}

struct Loops {
  double (*multiply)();
  void (*stream)(std::vector<Line>& lines, size_t rewritten);
};

#ifdef __x86_64__
[[gnu::target("avx2,fma")]] double multiplyAvx2() { return multiplyAdds<32>(); }
[[gnu::target("avx2")]] void streamAvx2(std::vector<Line>& lines, size_t rewritten) { stream<32>(lines, rewritten); }
[[gnu::target("avx512f")]] double multiplyAvx512() { return multiplyAdds<64>(); }
[[gnu::target("avx512f")]] void streamAvx512(std::vector<Line>& lines, size_t rewritten) {
  stream<64>(lines, rewritten);
}

[[gnu::target("avx512f,avx512bf16")]] double multiplyBf16() {
  constexpr int kLongChains = 2 * kChains;  // the instruction has a longer latency
  __m512 sums[kLongChains]{};
  const __m512bh factor{};
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll kLongChains
    for (__m512& sum : sums) asm volatile("vdpbf16ps %1, %1, %0" : "+v"(sum) : "v"(factor));
  }
  return 2.0 * kRounds * kLongChains * 32;
}

[[gnu::target("avx512f,avx512vnni")]] double multiplyVnni() {
  __m512i sums[kChains]{};
  const __m512i factor{};
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll kChains
    for (__m512i& sum : sums) asm volatile("vpdpbusd %1, %1, %0" : "+v"(sum) : "v"(factor));
  }
  return 2.0 * kRounds * kChains * 64;
}

[[gnu::target("avx2")]] double multiplyBytesAvx2() {
  __m256i sums[kChains]{};
  const __m256i factor{};
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll kChains
    for (__m256i& sum : sums) {
      __m256i products;
      asm volatile("vpmaddubsw %2, %2, %1\n\tvpmaddwd %2, %1, %1\n\tvpaddd %1, %0, %0"
                   : "+x"(sum), "=&x"(products)
                   : "x"(factor));
    }
  }
  return 2.0 * kRounds * kChains * 32;
}
#elif defined(__aarch64__)
double multiplyBytesNeon() {
  Vector<int32_t, 16> sums[2 * kChains]{};
  const Vector<int32_t, 16> factor{};
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 24
    for (auto& sum : sums)
      asm volatile(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %1.16b" : "+w"(sum) : "w"(factor));
  }
  return 2.0 * kRounds * 2 * kChains * 16;
}
#endif

Loops widestLoops([[maybe_unused]] Precision precision) {
#ifdef __x86_64__
  if (precision == Precision::bf16) return {multiplyBf16, streamAvx512};
  if (precision == Precision::int8) {
    return __builtin_cpu_supports("avx512vnni") ? Loops{multiplyVnni, streamAvx512}
                                                : Loops{multiplyBytesAvx2, streamAvx2};
  }
  if (__builtin_cpu_supports("avx512f")) return {multiplyAvx512, streamAvx512};
  if (__builtin_cpu_supports("avx2")) return {multiplyAvx2, streamAvx2};
#elif defined(__aarch64__)
  if (precision == Precision::int8) return {multiplyBytesNeon, stream<16>};
#endif
  return {multiplyAdds<16>, stream<16>};
}

template <class Task>
double secondsOnEveryThread(int threads, const Task& task) {
  return bestSeconds([&](int repetitions) {
    const auto repeat = [&](int thread) {
      for (int i = 0; i < repetitions; ++i) task(thread);
    };
    std::vector<std::thread> others;
    for (int thread = 1; thread < threads; ++thread) others.emplace_back(repeat, thread);
    repeat(0);
    for (std::thread& other : others) other.join();
  });
}

double flopsPerSecond(const BackendOptions& options) {
  const Loops loops = widestLoops(options.precision);
  return options.threads * loops.multiply() / secondsOnEveryThread(options.threads, [&](int) { loops.multiply(); });
}

double bytesPerSecond(const BackendOptions& options, const Work& work) {
  const Loops loops = widestLoops(options.precision);
  const double lines = std::max(std::floor(work.footprint() / options.threads / sizeof(Line)), 256.0);
  const auto rewritten = static_cast<size_t>(lines * work.shareInPlace());
  std::vector shares(options.threads, std::vector<Line>(static_cast<size_t>(lines)));
  const double seconds =
      secondsOnEveryThread(options.threads, [&](int thread) { loops.stream(shares[thread], rewritten); });
  return options.threads * lines * sizeof(Line) * (1 + work.shareInPlace()) / seconds;
}

}  // namespace

const Ceilings kCpuCeilings{flopsPerSecond, bytesPerSecond};

}  // namespace dynctx::bench
