#pragma once

#include "cpu/simd.h"

namespace dynctx::cpu::DYNCTX_TARGET {

// Functions of each lane, within a relative error of 1e-6. A NaN in the first argument comes out as NaN.
class Math {
 public:
  DYNCTX_INLINE static Floats max(Floats value, Floats floor) { return floor > value ? floor : value; }
  DYNCTX_INLINE static Floats min(Floats value, Floats ceiling) { return ceiling < value ? ceiling : value; }

  DYNCTX_INLINE static Floats sqrt(Floats x) {
    Floats root{};
    for (int lane = 0; lane < kLanes; ++lane) root[lane] = __builtin_sqrtf(x[lane]);
    return root;
  }

  // Saturates beyond ±88, to zero and to a finite number.
  DYNCTX_INLINE static Floats exp(Floats x) {
    const Exponential e = exponential(clamp(x, 88.0F));
    return e.power * e.excess + e.power;
  }

  // Covers all floats, up to infinity.
  DYNCTX_INLINE static Floats wideExp(Floats x) {
    const Floats root = exp(0.5F * x);
    return root * root;
  }

  // With x = 2ⁿ · m and m between √½ and √2, log x = n · ln 2 + 2 · artanh((m - 1) / (m + 1)).
  DYNCTX_INLINE static Floats log(Floats x) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    const Bits rootOfHalf = toBits(splat(0.70710678F));
    const Bits shifted = toBits(x) + (toBits(splat(1)) - rootOfHalf);
    const Floats n = __builtin_convertvector(shifted >> 23, Floats) - 127.0F;
    const Floats m = fromBits((shifted & 0x7fffffU) + rootOfHalf);
    const Floats s = (m - 1.0F) / (m + 1.0F);
    const Floats z = s * s;
    const Floats series = 2.0F + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));
    const Floats ofPositive = x < kInfinity ? n * kLn2High + (s * series + n * kLn2Low) : x;
    const Floats ofRest = x == 0.0F ? splat(-kInfinity) : splat(std::numeric_limits<float>::quiet_NaN());
    return x > 0.0F ? ofPositive : ofRest;
  }

  DYNCTX_INLINE static Floats sigmoid(Floats x) { return 1.0F / (1.0F + exp(-x)); }

  // From exp(2x) - 1, formed without cancellation so that small arguments keep their digits.
  DYNCTX_INLINE static Floats tanh(Floats x) {
    const Exponential e = exponential(clamp(x + x, 20.0F));
    const Floats lessOne = e.power * e.excess + (e.power - 1.0F);
    return lessOne / (lessOne + 2.0F);
  }

 private:
  // ln 2 in two parts, the first so short that its multiples are exact.
  static constexpr float kLn2High = 0x1.62ep-1F;
  static constexpr float kLn2Low = 3.19461849e-5F;

  // exp(x) = power · (1 + excess), where power is the nearest power of two.
  struct Exponential {
    Floats power, excess;
  };

  DYNCTX_INLINE static Floats clamp(Floats x, float limit) { return min(max(x, splat(-limit)), splat(limit)); }

  DYNCTX_INLINE static Exponential exponential(Floats x) {
    constexpr float kLog2E = 1.44269504F;
    // Adding this rounds to a whole number and leaves it, with the exponent's bias, in the lowest bits.
    constexpr float kRounder = 0x1.8p23F + 127.0F;

    const Floats rounded = x * kLog2E + kRounder;
    const Floats exponent = rounded - kRounder;
    const Floats r = x - exponent * kLn2High - exponent * kLn2Low;
    const Floats series = 1.0F / 2 + r * (1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720))));
    return {fromBits(toBits(rounded) << 23), r * r * series + r};
  }
};

// Tanh and sigmoid within 7e-5, in half the instructions.
class CoarseMath : public Math {
 public:
  DYNCTX_INLINE static Floats tanh(Floats x) { return stretchedTanh(x, 1); }
  DYNCTX_INLINE static Floats sigmoid(Floats x) { return 0.5F + stretchedTanh(x, 0.5F); }

 private:
  // a · tanh(a · x), by a minimax ratio of polynomials that reaches 1 at its limit, so that a gate can be wholly open.
  DYNCTX_INLINE static Floats stretchedTanh(Floats x, float a) {
    constexpr float kLimit = 5.2F;
    // GCC takes two instructions for a bound that it knows, and one otherwise.
    x = min(max(x, opaque(splat(-kLimit / a))), opaque(splat(kLimit / a)));
    const Floats z = x * x;
    const float b = a * a;
    return x * (b + z * (0.101857885F * b * b + z * (0.000652268345F * b * b * b))) /
           (1.0F + z * (0.434869729F * b + z * (0.0126416739F * b * b)));
  }
};

DYNCTX_INLINE float largestOfLanes(Floats vector) {
  return folded(vector, [=](Floats left, Floats right) { return Math::max(left, right); })[0];
}

}  // namespace dynctx::cpu::DYNCTX_TARGET
