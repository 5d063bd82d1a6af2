// The lists that queries probe. In a quick search, comparing a query with every centroid is a third of the work, and
// 16-bit integers do that in half the instructions and half the cache. Only near ties may fall otherwise than in FAISS.
#pragma once
#include <faiss/utils/distances.h>

#include <cmath>

#include "lowest.h"
#include "parts.h"

namespace boxwood {

// For any number of threads.
class ListFinder {
#ifdef BOXWOOD_X86
 public:
  explicit ListFinder(const faiss::IndexFlat& flat)
      : flat_(flat),
        l2_(flat.metric_type == faiss::METRIC_L2),
        dim_(flat.d),
        pairs_((dim_ + 1) / 2),
        lists_(flat.ntotal),
        slots_(InWholeBlocks(lists_)),
        mean_(dim_),
        halves_(slots_),
        panels_(slots_ * pairs_ * 2) {
    const float* const centroids = flat.get_xb();
    for (size_t list = 0; list < lists_; list++) {
      for (size_t i = 0; i < dim_; i++) mean_[i] += centroids[list * dim_ + i] / lists_;
    }
    for (size_t list = 0; list < lists_; list++) {
      halves_[list] = faiss::fvec_L2sqr(centroids + list * dim_, mean_.data(), dim_);
      radius_ = std::max(radius_, std::sqrt(halves_[list]));
    }
    std::vector<int16_t> row(2 * pairs_);
    for (size_t list = 0; list < lists_; list++) {
      halves_[list] = l2_ ? halves_[list] / radius_ / radius_ / 2 : 0;
      Round(centroids + list * dim_, true, kLength / radius_, row.data());
      int16_t* const column = &panels_[2 * (list / kPanel * kPanel * pairs_ + list % kPanel)];
      for (size_t pair = 0; pair < pairs_; pair++) std::memcpy(column + 2 * kPanel * pair, &row[2 * pair], 4);
    }
  }

  // `lists` is [count, probes], each row in no particular order.
  BOXWOOD_AVX2 void Find(size_t count, const float* queries, size_t probes, int64_t* lists) const {
    const size_t padded = (count + kTile - 1) / kTile * kTile;
    std::vector<int16_t> rounded(padded * pairs_ * 2), costs(padded * slots_);
    // In units of the radius, a cost is |c|²/2 − q·c, or −q·c alone. Each query scales its costs to fill 16 bits.
    std::vector<float> of_half(padded), of_product(padded);
    for (size_t query = 0; query < count; query++) {
      const float* const vector = queries + query * dim_;
      const float length =
          std::sqrt(l2_ ? faiss::fvec_L2sqr(vector, mean_.data(), dim_) : faiss::fvec_norm_L2sqr(vector, dim_));
      Round(vector, l2_, kLength / length, &rounded[query * pairs_ * 2]);
      const float reach = l2_ ? length / radius_ : 1;
      of_half[query] = kLength / (reach + (l2_ ? 0.5f : 0));
      of_product[query] = of_half[query] * reach / (kLength * kLength);
    }
    for (size_t first = 0; first < slots_; first += kPanel) {
      for (size_t query = 0; query < padded; query += kTile)
        Score(first, &rounded[query * pairs_ * 2], &of_half[query], &of_product[query], &costs[query * slots_]);
    }
    std::vector<float> unused(probes);
    for (size_t query = 0; query < count; query++, lists += probes) {
      int16_t* const own = &costs[query * slots_];
      std::fill(own + lists_, own + slots_, kNoCost);
      size_t found = 0;
      const int limit = TakeLowest(own, slots_, probes, [&](size_t list) { lists[found++] = list; });
      // Tight clusters that lie far apart need more than 16 bits, which shows as many costs at the limit.
      const size_t doubtful = CountBelow(own, slots_, std::min<int>(limit + 2, kNoCost)) -
                              CountBelow(own, slots_, std::max(limit - 3, INT16_MIN));
      if (found < probes || doubtful > 1 + probes / 4)
        flat_.search(1, queries + query * dim_, probes, unused.data(), lists);
    }
  }

 private:
  static constexpr size_t kPanel = 16, kTile = 4;
  // No rounded vector is much longer than this, so that a product fits 32 bits.
  static constexpr float kLength = 32000;

  BOXWOOD_AVX2 void Round(const float* vector, bool centred, float scale, int16_t* rounded) const {
    for (size_t i = 0; i < dim_; i++)
      rounded[i] = _mm_cvtss_si32(_mm_set_ss((vector[i] - (centred ? mean_[i] : 0)) * scale));
  }

  // A tile of queries against the panel that starts at list `first`.
  BOXWOOD_AVX2 void Score(size_t first, const int16_t* queries, const float* of_half, const float* of_product,
                          int16_t* costs) const {
    using Ints = int32_t __attribute__((vector_size(32)));
    const auto* panel = reinterpret_cast<const __m256i*>(&panels_[2 * first * pairs_]);
    Ints sums[kTile][2] = {};
    size_t pair = 0;
    do {
      const __m256i left = _mm256_loadu_si256(panel++), right = _mm256_loadu_si256(panel++);
#pragma GCC unroll 4
      for (size_t query = 0; query < kTile; query++) {
        int32_t two;
        std::memcpy(&two, queries + 2 * (query * pairs_ + pair), 4);
        sums[query][0] += Ints(_mm256_madd_epi16(left, _mm256_set1_epi32(two)));
        sums[query][1] += Ints(_mm256_madd_epi16(right, _mm256_set1_epi32(two)));
      }
    } while (++pair < pairs_);
#pragma GCC unroll 4
    for (size_t query = 0; query < kTile; query++) {
      __m256i whole[2];
#pragma GCC unroll 2
      for (size_t side = 0; side < 2; side++) {
        whole[side] = _mm256_cvtps_epi32(_mm256_loadu_ps(&halves_[first + 8 * side]) * of_half[query] -
                                         _mm256_cvtepi32_ps(__m256i(sums[query][side])) * of_product[query]);
      }
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(costs + query * slots_ + first),
                          _mm256_permute4x64_epi64(_mm256_packs_epi32(whole[0], whole[1]), 0xd8));
    }
  }

  const faiss::IndexFlat& flat_;
  const bool l2_;
  const size_t dim_, pairs_, lists_, slots_;
  // Centroids are held as seen from their mean, which changes no query's order of them.
  std::vector<float> mean_, halves_;
  float radius_ = 0;
  // [panel, pair of dimensions, list in the panel, 2]
  std::vector<int16_t> panels_;
#endif
};

}  // namespace boxwood
