// Conversion between half and single precision, and the search for NaN and infinity. Nothing need be aligned.
#include <algorithm>
#include <cstring>

#include "bytes.h"
#include "half.h"
#include "kernels.h"
#include "simd.h"

namespace boxwood {
namespace {

template <typename T>
void Store(uint8_t* bytes, size_t index, T value) {
  std::memcpy(bytes + index * sizeof(T), &value, sizeof(T));
}

// Both return how many values they did; the caller finishes the rest. Memory is the limit, so AVX-512 gains nothing.
#ifdef BOXWOOD_X86
BOXWOOD_AVX2 size_t NarrowVectors(const uint8_t* from, uint8_t* to, size_t count) {
  for (size_t i = 0; i + 8 <= count; i += 8) {
    const __m256 floats = _mm256_loadu_ps(reinterpret_cast<const float*>(from + i * 4));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i * 2), _mm256_cvtps_ph(floats, _MM_FROUND_TO_NEAREST_INT));
  }
  return count - count % 8;
}

BOXWOOD_AVX2 size_t WidenVectors(const uint8_t* from, uint8_t* to, size_t count) {
  for (size_t i = 0; i + 8 <= count; i += 8) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i * 2));
    _mm256_storeu_ps(reinterpret_cast<float*>(to + i * 4), _mm256_cvtph_ps(halves));
  }
  return count - count % 8;
}
#elif defined(BOXWOOD_NEON)
size_t NarrowVectors(const uint8_t* from, uint8_t* to, size_t count) {
  for (size_t i = 0; i < count / 8; i++) {
    Store(to, i, vcvt_high_f16_f32(vcvt_f16_f32(Load<float32x4_t>(from, 2 * i)), Load<float32x4_t>(from, 2 * i + 1)));
  }
  return count - count % 8;
}

size_t WidenVectors(const uint8_t* from, uint8_t* to, size_t count) {
  for (size_t i = 0; i < count / 8; i++) {
    const auto halves = Load<float16x8_t>(from, i);
    Store(to, 2 * i, vcvt_f32_f16(vget_low_f16(halves)));
    Store(to, 2 * i + 1, vcvt_high_f32_f16(halves));
  }
  return count - count % 8;
}
#else
size_t NarrowVectors(const uint8_t*, uint8_t*, size_t) { return 0; }
size_t WidenVectors(const uint8_t*, uint8_t*, size_t) { return 0; }
#endif

void FloatsToHalves(const Napi::CallbackInfo& info) {
  const auto from = BytesOf(info[0]), to = BytesOf(info[1]);
  if (from.size() != to.size() * 2) throw Napi::RangeError::New(info.Env(), "source and target differ in length");
  NarrowFloats(from, to);
}

void HalvesToFloats(const Napi::CallbackInfo& info) {
  const auto from = BytesOf(info[0]), to = BytesOf(info[1]);
  if (from.size() * 2 != to.size()) throw Napi::RangeError::New(info.Env(), "source and target differ in length");
  const size_t count = from.size() / 2;
  size_t i = SimdLevel() == Simd::kPlain ? 0 : WidenVectors(from.data(), to.data(), count);
  for (; i < count; i++) Store(to.data(), i, HalfToFloat(Load<uint16_t>(from.data(), i)));
}

// Tests a block at a time without branching, so that the compiler vectorises the loop.
template <typename Bits>
__attribute__((always_inline)) inline double FindFullExponent(Bytes bytes, Bits exponent) {
  constexpr size_t kBlock = 2048;
  const size_t count = bytes.size() / sizeof(Bits);
  const auto is_full = [&](size_t i) { return (Load<Bits>(bytes.data(), i) & exponent) == exponent; };
  for (size_t start = 0; start < count; start += kBlock) {
    const size_t end = std::min(count, start + kBlock);
    // Only a full exponent carries into the sign when its lowest bit is added.
    Bits carries = 0;
    for (size_t i = start; i < end; i++) carries |= (Load<Bits>(bytes.data(), i) & exponent) + (exponent & -exponent);
    if (carries >> (8 * sizeof(Bits) - 1) == 0) continue;
    while (!is_full(start)) start++;
    return start;
  }
  return -1;
}

#ifdef BOXWOOD_X86
BOXWOOD_AVX2 double FindNonFiniteHalf(Bytes bytes) { return FindFullExponent<uint16_t>(bytes, 0x7c00); }
#endif

}  // namespace

void NarrowFloats(Bytes from, Room to) {
  const size_t count = to.size() / 2;
  size_t i = SimdLevel() == Simd::kPlain ? 0 : NarrowVectors(from.data(), to.data(), count);
  for (; i < count; i++) Store(to.data(), i, FloatToHalf(Load<float>(from.data(), i)));
}

double FindNonFinite(Bytes values, size_t width) {
#ifdef BOXWOOD_X86
  if (width == 2 && SimdLevel() != Simd::kPlain) return FindNonFiniteHalf(values);
#endif
  return width == 2   ? FindFullExponent<uint16_t>(values, 0x7c00)
         : width == 4 ? FindFullExponent<uint32_t>(values, 0x7f800000)
                      : FindFullExponent<uint64_t>(values, 0x7ff0000000000000);
}

void ExportFloats(Napi::Env env, Napi::Object exports) {
  exports["floatsToHalves"] = Napi::Function::New(env, FloatsToHalves);
  exports["halvesToFloats"] = Napi::Function::New(env, HalvesToFloats);
  exports["findNonFinite"] = Napi::Function::New(env, [](const Napi::CallbackInfo& info) {
    return Napi::Number::New(info.Env(), FindNonFinite(BytesOf(info[0]), info[1].As<Napi::Number>().Uint32Value()));
  });
}

}  // namespace boxwood
