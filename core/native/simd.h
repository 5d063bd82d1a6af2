#pragma once
#include <cstdlib>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#define BOXWOOD_X86 1
#define BOXWOOD_AVX2 __attribute__((target("avx2,fma,f16c")))
#define BOXWOOD_AVX512 __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx2,fma,f16c")))
#define BOXWOOD_AVX512_BYTES \
  __attribute__((target("avx512f,avx512bw,avx512vl,avx512dq,avx512vbmi,avx512vbmi2,gfni,avx2,bmi,bmi2,popcnt")))
#elif defined(__aarch64__)
// Every 64-bit Arm has all the instructions that we use, so they need no attribute.
#include <arm_neon.h>
#define BOXWOOD_NEON 1
#endif

namespace boxwood {

enum class Simd { kPlain, kAvx2, kAvx512, kNeon };

// The widest instructions this CPU has. BOXWOOD_SIMD=plain|avx2 lowers it, so that tests reach every path.
inline Simd SimdLevel() {
  static const Simd level = [] {
    const char* cap = std::getenv("BOXWOOD_SIMD");
    const auto capped_at = [cap](const char* name) { return cap && std::strcmp(cap, name) == 0; };
    if (capped_at("plain")) return Simd::kPlain;
#ifdef BOXWOOD_X86
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Simd::kPlain;
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq");
    return wide && !capped_at("avx2") ? Simd::kAvx512 : Simd::kAvx2;
#elif defined(BOXWOOD_NEON)
    return Simd::kNeon;
#else
    return Simd::kPlain;
#endif
  }();
  return level;
}

#ifdef BOXWOOD_X86
// Whether BOXWOOD_AVX512_BYTES code can run: on Intel since Ice Lake, and on AMD since Zen 4.
inline bool HasAvx512Bytes() {
  static const bool has = SimdLevel() == Simd::kAvx512 && __builtin_cpu_supports("avx512vbmi") &&
                          __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("gfni");
  return has;
}
#endif

}  // namespace boxwood
