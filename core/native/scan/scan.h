#pragma once
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <future>
#include <vector>

#include "bytes.h"
#include "half.h"
#include "simd.h"
#include "top-k.h"

namespace boxwood {

constexpr size_t kCacheLine = 64;
constexpr size_t kPageBytes = 4096;
constexpr size_t kTileRows = 4;
// A packed block stays in the second-level cache while every query passes over it.
constexpr size_t kBlockBytes = 128 << 10;

// Calls work(thread) on each of `threads` threads, this one included, and passes on an exception.
void OnThreads(size_t threads, const std::function<void(size_t)>& work) {
  std::vector<std::future<void>> others;
  for (size_t thread = 1; thread < threads; thread++) others.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (auto& other : others) other.get();
}

// A number for each row of a tile.
using Quad = float __attribute__((vector_size(16), may_alias));

// Zeroed floats that start on a cache line.
class AlignedFloats {
 public:
  explicit AlignedFloats(size_t count) : storage_(count + kCacheLine / sizeof(float)) {}
  float* data() {
    return reinterpret_cast<float*>((reinterpret_cast<uintptr_t>(storage_.data()) + kCacheLine - 1) & -kCacheLine);
  }

 private:
  std::vector<float> storage_;
};

// Rows of float16 or float32, not aligned.
struct Matrix {
  const uint8_t* bytes;
  size_t count;
  size_t dim;
  bool halves;

  size_t row_bytes() const { return dim * (halves ? 2 : 4); }
  const uint8_t* Row(size_t row) const { return bytes + row * row_bytes(); }
};

struct Scan {
  // Row-major, and not aligned: they lie wherever the index file has them.
  const uint8_t* codes;
  bool halves;
  size_t dim;
  bool l2;
  // Aligned, each padded with zeros to `stride` floats.
  const float* queries;
  size_t query_count;
  size_t stride;
  // For distances: HalfNormAtLeast of each query.
  const float* half_norms;
};

// A thread's aligned room for some rows as padded floats, and for HalfNormAtLeast of each.
struct Block {
  float* rows;
  float* half_norms;
};

// Half a squared norm, less twice what rounding can do to it, to a product and to a distance, in sums of dim / 4 terms.
// So product - half norms is never below minus half the distance as computed. A norm that overflows rules nothing out.
inline float HalfNormAtLeast(float squared_norm, size_t dim) {
  if (!std::isfinite(squared_norm)) return -std::numeric_limits<float>::infinity();
  return squared_norm / 2 * (1 - 8 * (dim / 4 + 8) * 0x1p-24f);
}

// Each namespace gives tiles.h the same few operations on its own vector type. To AnyAbove, NaN is above.
namespace plain {
#define BOXWOOD_TARGET
using Vec = float __attribute__((vector_size(16)));
constexpr size_t kTileQueries = 3;
inline Vec WidenHalves(const uint8_t* bytes) {
  uint16_t halves[4];
  std::memcpy(halves, bytes, sizeof halves);
  return Vec{HalfToFloat(halves[0]), HalfToFloat(halves[1]), HalfToFloat(halves[2]), HalfToFloat(halves[3])};
}
inline Vec MultiplyAdd(Vec a, Vec b, Vec sum) { return a * b + sum; }
inline Vec SumEach(Vec a, Vec b, Vec c, Vec d) {
  const auto sum = [](Vec v) { return (v[0] + v[1]) + (v[2] + v[3]); };
  return Vec{sum(a), sum(b), sum(c), sum(d)};
}
inline bool AnyAbove(Vec v, float bar) { return !(v[0] <= bar && v[1] <= bar && v[2] <= bar && v[3] <= bar); }
#include "tiles.h"
#undef BOXWOOD_TARGET
}  // namespace plain

#ifdef BOXWOOD_X86
namespace avx2 {
#define BOXWOOD_TARGET BOXWOOD_AVX2
using Vec = __m256;
constexpr size_t kTileQueries = 3;
BOXWOOD_TARGET inline Vec WidenHalves(const uint8_t* bytes) {
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i_u*>(bytes)));
}
BOXWOOD_TARGET inline Vec MultiplyAdd(Vec a, Vec b, Vec sum) { return _mm256_fmadd_ps(a, b, sum); }
BOXWOOD_TARGET inline __m128 SumEach(Vec a, Vec b, Vec c, Vec d) {
  const Vec quarters = _mm256_hadd_ps(_mm256_hadd_ps(a, b), _mm256_hadd_ps(c, d));
  return _mm256_castps256_ps128(quarters) + _mm256_extractf128_ps(quarters, 1);
}
BOXWOOD_TARGET inline bool AnyAbove(__m128 v, float bar) { return _mm_movemask_ps(_mm_cmpnle_ps(v, _mm_set1_ps(bar))); }
#include "tiles.h"
#undef BOXWOOD_TARGET
}  // namespace avx2

namespace avx512 {
#define BOXWOOD_TARGET BOXWOOD_AVX512
using Vec = __m512;
constexpr size_t kTileQueries = 6;
BOXWOOD_TARGET inline Vec WidenHalves(const uint8_t* bytes) {
  return _mm512_cvtph_ps(_mm256_loadu_si256(reinterpret_cast<const __m256i_u*>(bytes)));
}
BOXWOOD_TARGET inline Vec MultiplyAdd(Vec a, Vec b, Vec sum) { return _mm512_fmadd_ps(a, b, sum); }
BOXWOOD_TARGET inline __m256 Fold(Vec v) { return _mm512_castps512_ps256(v) + _mm512_extractf32x8_ps(v, 1); }
BOXWOOD_TARGET inline __m128 SumEach(Vec a, Vec b, Vec c, Vec d) {
  return avx2::SumEach(Fold(a), Fold(b), Fold(c), Fold(d));
}
using avx2::AnyAbove;
#include "tiles.h"
#undef BOXWOOD_TARGET
}  // namespace avx512

#define BOXWOOD_WIDEST(name) \
  (SimdLevel() == Simd::kAvx512 ? avx512::name : SimdLevel() == Simd::kAvx2 ? avx2::name : plain::name)
#elif defined(BOXWOOD_NEON)
namespace neon {
#define BOXWOOD_TARGET
// Eight lanes, summed in AVX2's order, so that the two give the same scores to the bit.
using Vec = float32x4x2_t;
constexpr size_t kTileQueries = 2;
inline Vec operator-(Vec a, Vec b) { return {a.val[0] - b.val[0], a.val[1] - b.val[1]}; }
inline Vec operator+(Vec a, float b) { return {a.val[0] + b, a.val[1] + b}; }
inline Vec WidenHalves(const uint8_t* bytes) {
  const auto halves = Load<float16x8_t>(bytes);
  return {vcvt_f32_f16(vget_low_f16(halves)), vcvt_high_f32_f16(halves)};
}
inline Vec MultiplyAdd(Vec a, Vec b, Vec sum) {
  return {vfmaq_f32(sum.val[0], a.val[0], b.val[0]), vfmaq_f32(sum.val[1], a.val[1], b.val[1])};
}
inline Quad SumEach(Vec a, Vec b, Vec c, Vec d) {
  return vpaddq_f32(vpaddq_f32(a.val[0], b.val[0]), vpaddq_f32(c.val[0], d.val[0])) +
         vpaddq_f32(vpaddq_f32(a.val[1], b.val[1]), vpaddq_f32(c.val[1], d.val[1]));
}
inline bool AnyAbove(Quad v, float bar) { return !vminvq_u32(vcleq_f32(v, vdupq_n_f32(bar))); }
#include "tiles.h"
#undef BOXWOOD_TARGET
}  // namespace neon

#define BOXWOOD_WIDEST(name) (SimdLevel() == Simd::kNeon ? neon::name : plain::name)
#else
#define BOXWOOD_WIDEST(name) plain::name
#endif

// Offers rows [begin, end) to each query's hits.
inline void ScanRows(const Scan& scan, size_t begin, size_t end, Block block, TopK* best) {
  BOXWOOD_WIDEST(ScanRows)(scan, begin, end, block, best);
}

}  // namespace boxwood
