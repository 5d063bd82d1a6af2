// Estimates of many scores from 16-bit integers, which multiply twice as fast as floats. Each estimate comes with a
// bound on its error, so only the pairs that it cannot decide need their exact score.
#pragma once
#include <array>
#include <atomic>
#include <optional>
#include <span>

#include "job.h"
#include "scan.h"

namespace boxwood {

// Every row is scaled to this length, so that no sum of products leaves int32.
constexpr float kLength = 32000;
constexpr size_t kPanelRows = 16;
constexpr size_t kGroupQueries = 6;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();

using IntQuad = int32_t __attribute__((vector_size(16), may_alias));

inline bool Any(IntQuad mask) {
  const auto halves = std::bit_cast<std::array<uint64_t, 2>>(mask);
  return halves[0] | halves[1];
}

inline size_t RoundUp(size_t count, size_t step) { return (count + step - 1) / step * step; }

struct Workers {
  size_t threads;
  CancelFlag cancel;

  // Calls work(begin, end) for each run of `step` numbers below `count`.
  void Share(size_t count, size_t step, const std::function<void(size_t, size_t)>& work) const {
    std::atomic<size_t> next = 0;
    OnThreads(std::min(threads, 1 + count / step), [&](size_t) {
      for (size_t at; (at = next.fetch_add(step)) < count && !cancel.IsSet();) work(at, std::min(count, at + step));
    });
  }
};

// Higher is better: a distance is negated.
inline float ExactScore(bool l2, const Matrix& a, size_t row_a, const Matrix& b, size_t row_b) {
  return (l2 ? BOXWOOD_WIDEST(ScorePair<true>) : BOXWOOD_WIDEST(ScorePair<false>))(a, row_a, b, row_b);
}

// Nothing for a row so long or so short that its scores may overflow or vanish.
inline std::optional<float> SquaredNorm(const Matrix& matrix, size_t row) {
  const float squared = ExactScore(false, matrix, row, matrix, row);
  if (squared > 0x1p-100f && squared < 0x1p120f) return squared;
  // No float16 value is too short, so its sum is zero only for zeros.
  for (size_t i = 0; !matrix.halves && i < matrix.dim; i++) {
    if (Load<float>(matrix.Row(row) + 4 * i) != 0) return {};
  }
  return 0;
}

// A score is about product * weight * weight - offset - offset. An unknown offset decides nothing.
struct Scale {
  float weight, offset;
};

// A word holds two values.
inline size_t WordsOf(const Matrix& matrix) { return RoundUp(matrix.dim, 16) / 2; }

inline Scale Quantize(const Matrix& matrix, size_t row, bool l2, int32_t* words) {
  const auto squared = SquaredNorm(matrix, row);
  const float step = std::sqrt(squared.value_or(0)) / kLength;
  const auto round = matrix.halves ? BOXWOOD_WIDEST(RoundRow<uint16_t>) : BOXWOOD_WIDEST(RoundRow<float>);
  round(matrix.Row(row), matrix.dim, step > 0 ? 1 / step : 0, words);
  if (!squared) return {0, kUnknown};
  return l2 ? Scale{step * std::sqrt(2.f), *squared} : Scale{step, 0};
}

// Queries, one after the other.
struct Rounded {
  Rounded(const Matrix& matrix, size_t count) : stride(WordsOf(matrix)), words(count * stride), scales(count) {}
  void Set(size_t at, const Matrix& matrix, size_t row, bool l2) {
    scales[at] = Quantize(matrix, row, l2, &words[at * stride]);
  }

  size_t stride;
  std::vector<int32_t> words;
  std::vector<Scale> scales;
};

// Products of a group of queries with a panel, whose rows are interleaved a word at a time.
inline void MultiplyPlain(const int32_t* const* queries, const int32_t* panel, size_t words, int32_t* out,
                          size_t out_stride) {
  for (size_t q = 0; q < kGroupQueries; q++) {
    IntQuad sums[kPanelRows / 4] = {};
    for (size_t word = 0; word < words; word++) {
      const int32_t low = static_cast<int16_t>(queries[q][word]), high = queries[q][word] >> 16;
#pragma GCC unroll 4
      for (size_t part = 0; part < kPanelRows / 4; part++) {
        const auto values = Load<IntQuad>(panel + word * kPanelRows + 4 * part);
        sums[part] += (values << 16 >> 16) * low + (values >> 16) * high;
      }
    }
    std::memcpy(out + q * out_stride, sums, sizeof sums);
  }
}

#ifdef BOXWOOD_X86
BOXWOOD_AVX2 inline void MultiplyAvx2(const int32_t* const* queries, const int32_t* panel, size_t words, int32_t* out,
                                      size_t out_stride) {
  __m256i sums[2 * kGroupQueries];
#pragma GCC unroll 12
  for (auto& sum : sums) sum = _mm256_setzero_si256();
#pragma GCC unroll 2
  for (size_t word = 0; word < words; word++) {
    const auto* values = reinterpret_cast<const __m256i*>(panel + word * kPanelRows);
    const __m256i first = values[0], second = values[1];
#pragma GCC unroll 6
    for (size_t q = 0; q < kGroupQueries; q++) {
      // Left to itself, the compiler keeps the sums in memory.
      __m256i query, product;
      asm("vbroadcastss %4, %2\n vpmaddwd %2, %5, %3\n vpaddd %3, %0, %0\n vpmaddwd %2, %6, %2\n vpaddd %2, %1, %1"
          : "+x"(sums[2 * q]), "+x"(sums[2 * q + 1]), "=&x"(query), "=&x"(product)
          : "m"(queries[q][word]), "x"(first), "x"(second));
    }
  }
#pragma GCC unroll 12
  for (size_t s = 0; s < 2 * kGroupQueries; s++) {
    _mm256_storeu_si256(reinterpret_cast<__m256i_u*>(out + s / 2 * out_stride + s % 2 * 8), sums[s]);
  }
}
#elif defined(BOXWOOD_NEON)
inline void MultiplyNeon(const int32_t* const* queries, const int32_t* panel, size_t words, int32_t* out,
                         size_t out_stride) {
  // The sums of a whole panel would not stay in registers.
  for (size_t row = 0; row < kPanelRows; row += 8) {
    int32x4_t sums[2 * kGroupQueries];
#pragma GCC unroll 12
    for (auto& sum : sums) sum = vdupq_n_s32(0);
    for (size_t word = 0; word < words; word++) {
      const int16x8x2_t values = vld2q_s16(reinterpret_cast<const int16_t*>(panel + word * kPanelRows + row));
      const int16x8_t first = values.val[0], second = values.val[1];
#pragma GCC unroll 6
      for (size_t q = 0; q < kGroupQueries; q++) {
        const int16x4_t query = vcreate_s16(static_cast<uint32_t>(queries[q][word]));
        int32x4_t &low = sums[2 * q], &high = sums[2 * q + 1];
        low = vmlal_lane_s16(vmlal_lane_s16(low, vget_low_s16(first), query, 0), vget_low_s16(second), query, 1);
        high = vmlal_high_lane_s16(vmlal_high_lane_s16(high, first, query, 0), second, query, 1);
      }
    }
#pragma GCC unroll 12
    for (size_t s = 0; s < 2 * kGroupQueries; s++) vst1q_s32(out + s / 2 * out_stride + row + s % 2 * 4, sums[s]);
  }
}
#endif

// Four scores lie within `slack` of `score`, unless that is NaN.
struct Estimate {
  Quad score, slack;
};

// As many candidates as stay in the cache.
class Panels {
 public:
  static size_t Capacity(const Matrix& matrix) {
    return std::min<size_t>(512, RoundUp(1 + kBlockBytes / (4 * WordsOf(matrix) + 4), kPanelRows));
  }

  // The candidates are row_at(0) to row_at(count - 1).
  Panels(const Matrix& matrix, bool l2, size_t count, auto row_at)
      : count_(count),
        padded_(RoundUp(count, kPanelRows)),
        stride_(WordsOf(matrix)),
        storage_(padded_ * stride_),
        words_(reinterpret_cast<int32_t*>(storage_.data())),
        weights_(padded_),
        offsets_(padded_, kUnknown) {
    // Rounding moves each value by half a step, and so a row by at most sqrt(dim) / 2 steps. The rest is what float32
    // can do to the exact score, to the norms and to the estimate.
    const float moved = 0.51f * std::sqrt(matrix.dim);
    offset_slack_ = 4 * (matrix.dim / 4 + 16) * 0x1p-24f;
    product_slack_ = moved * (2 * kLength + moved) + offset_slack_ * kLength * kLength;
    std::vector<int32_t> row(stride_);
    for (size_t at = 0; at < count; at++) {
      for (size_t byte = 0; at + 1 < count && byte < matrix.row_bytes(); byte += kCacheLine) {
        __builtin_prefetch(matrix.Row(row_at(at + 1)) + byte);
      }
      const Scale scale = Quantize(matrix, row_at(at), l2, row.data());
      weights_[at] = scale.weight;
      offsets_[at] = scale.offset;
      int32_t* to = words_ + (at - at % kPanelRows) * stride_ + at % kPanelRows;
      for (size_t word = 0, words = stride_; word < words; word++) to[word * kPanelRows] = row[word];
    }
  }

  size_t size() const { return count_; }

  // Calls visit(query, at, estimate) for query_at(0) to query_at(count - 1), and each four candidates from `at` on that
  // begin below end_of(query). That must not fall from one query to the next.
  void Screen(const Rounded& queries, size_t count, auto query_at, auto end_of, auto visit) const {
    auto multiply = MultiplyPlain;
#ifdef BOXWOOD_X86
    if (SimdLevel() != Simd::kPlain) multiply = MultiplyAvx2;
#elif defined(BOXWOOD_NEON)
    if (SimdLevel() != Simd::kPlain) multiply = MultiplyNeon;
#endif
    std::vector<int32_t> products(kGroupQueries * padded_);
    const float *weights = weights_.data(), *offsets = offsets_.data();
    const float product_slack = product_slack_, offset_slack = offset_slack_;
    for (size_t first = 0; first < count; first += kGroupQueries) {
      const size_t last = std::min(count, first + kGroupQueries) - 1;
      const int32_t* group[kGroupQueries];
      for (size_t q = 0; q < kGroupQueries; q++) {
        group[q] = &queries.words[query_at(std::min(first + q, last)) * stride_];
        const size_t next = query_at(std::min(first + kGroupQueries + q, count - 1));
        __builtin_prefetch(&queries.scales[next]);
        for (size_t word = 0; word < stride_; word += 16) __builtin_prefetch(&queries.words[next * stride_ + word]);
      }
      const size_t end = end_of(query_at(last));
      for (size_t at = 0; at < end; at += kPanelRows) {
        multiply(group, words_ + at * stride_, stride_, &products[at], padded_);
      }
      for (size_t q = first; q <= last; q++) {
        const size_t query = query_at(q);
        const Scale scale = queries.scales[query];
        const int32_t* row = &products[(q - first) * padded_];
        for (size_t at = 0; at < end; at += 4) {
          const Quad weight = Load<Quad>(weights + at), offset = Load<Quad>(offsets + at) + scale.offset;
          // In this order nothing overflows or vanishes.
          const Quad product = __builtin_convertvector(Load<IntQuad>(row + at), Quad) * scale.weight * weight;
          visit(query, at, Estimate{product - offset, product_slack * scale.weight * weight + offset_slack * offset});
        }
      }
    }
  }

  // All of `queries` against all candidates.
  void Screen(const Rounded& queries, auto visit) const {
    Screen(queries, queries.scales.size(), std::identity(), [&](size_t) { return count_; }, visit);
  }

 private:
  size_t count_, padded_, stride_;
  AlignedFloats storage_;
  int32_t* words_;
  std::vector<float> weights_, offsets_;
  float product_slack_, offset_slack_;
};

// A whole matrix, in blocks of Panels::Capacity rows.
inline std::vector<std::optional<Panels>> PackAll(const Matrix& matrix, bool l2, Workers workers) {
  const size_t step = Panels::Capacity(matrix);
  std::vector<std::optional<Panels>> blocks(RoundUp(matrix.count, step) / step);
  workers.Share(matrix.count, step, [&](size_t begin, size_t end) {
    blocks[begin / step].emplace(matrix, l2, end - begin, [&](size_t at) { return begin + at; });
  });
  return blocks;
}

}  // namespace boxwood
