// Searches refined fast-scan lists. The byte tables and their sums are FAISS's, so the same candidates are refined,
// apart from ties. FAISS spends most of a short search around the scan: it packs a table for each query and list, keeps
// its best in a reservoir, and waits for memory at each candidate. Here all sums are kept, and counted to find the
// best.
#pragma once
#include <faiss/impl/DistanceComputer.h>
#include <faiss/invlists/BlockInvertedLists.h>

#include <cmath>
#include <memory>

#include "list-finder.h"

namespace boxwood {

#ifdef BOXWOOD_X86
// For one thread.
class FastScan {
 public:
  static bool Suits(const RefinedLists& parts) {
    if (!parts || SimdLevel() == Simd::kPlain) return false;
    const auto& ivf = *parts.lists;
    const bool plain = ivf.implem == 0 && ivf.max_codes == 0 && ivf.nprobe > 0 && parts.whole->k_factor >= 1;
    return plain && ivf.is_trained && HasCentroids(&ivf) && ivf.M < 0x8000 && ivf.metric_type <= faiss::METRIC_L2 &&
           ivf.quantizer->metric_type == ivf.metric_type && parts.fine->metric_type == ivf.metric_type;
  }

  // `finder` is null where a graph finds the lists.
  FastScan(const RefinedLists& parts, const ListFinder* finder)
      : parts_(parts),
        finder_(finder),
        ivf_(*parts.lists),
        blocks_(dynamic_cast<const faiss::BlockInvertedLists&>(*ivf_.invlists)),
        l2_(ivf_.metric_type == faiss::METRIC_L2),
        probes_(std::min(ivf_.nprobe, ivf_.nlist)),
        fine_(parts.fine->get_distance_computer()),
        books_(ivf_.d * kCodes),
        bytes_(ivf_.M2 * kCodes) {
    const size_t width = ivf_.pq.dsub;
    for (size_t i = 0; i < size_t(ivf_.d); i++) {
      for (size_t code = 0; code < kCodes; code++)
        books_[i * kCodes + code] = ivf_.pq.get_centroids(i / width, code)[i % width];
    }
  }

  void Search(size_t count, const float* queries, size_t k, float* scores, int64_t* rows) {
    Rows coded{count, queries};
    coded.ApplyAll(parts_.whole);
    std::vector<int64_t> lists(count * probes_);
    std::vector<float> unused(finder_ ? 0 : lists.size());
    if (finder_) finder_->Find(count, coded.values, probes_, lists.data());
    else ivf_.quantizer->search(count, coded.values, probes_, unused.data(), lists.data());
    const size_t wanted = std::min<double>(k * parts_.whole->k_factor, ivf_.ntotal);
    for (size_t query = 0; query < count; query++) {
      visits_.clear();
      size_t slots = 0;
      for (size_t probe = query * probes_; probe < (query + 1) * probes_; probe++) {
        const int64_t list = lists[probe];
        if (list < 0) continue;
        if (size_t(list) >= ivf_.nlist) throw std::out_of_range("the index has more centroids than lists");
        const size_t size = blocks_.ids[list].size();
        if (size == 0) continue;
        visits_.push_back({size_t(list), size, slots, blocks_.codes[list].data(), blocks_.ids[list].data()});
        slots += InWholeBlocks(size);
      }
      if (sums_.size() < slots) sums_.resize(slots);
      candidates_.clear();
      if (slots > 0) {
        ScanLists(coded.values + query * ivf_.d);
        Shortlist(slots, wanted);
      }
      Refine(queries + query * parts_.fine->d, k, scores + query * k, rows + query * k);
    }
  }

 private:
  static constexpr size_t kCodes = 16;

  struct Visit {
    size_t list, size, first_slot;
    const uint8_t* codes;
    const int64_t* rows;
    // What every score in the list has, besides its table's entries.
    float base = 0;
  };

  struct Range {
    float lows = 0, spans = 0, widest = 0;
  };

  // For each part of the vector, its scores against the 16 codes, less their lowest.
  template <bool kL2>
  BOXWOOD_AVX2 Range FillTable(const float* vector, float* table) const {
    const size_t width = ivf_.pq.dsub, parts = ivf_.M;
    const float* book = books_.data();
    __m256 totals = _mm256_setzero_ps(), widest = totals;
    for (size_t part = 0; part < parts; part++, table += kCodes) {
      __m256 left = _mm256_setzero_ps(), right = left;
      for (size_t i = 0; i < width; i++, book += kCodes) {
        const __m256 value = _mm256_set1_ps(*vector++), a = _mm256_loadu_ps(book), b = _mm256_loadu_ps(book + 8);
        left += kL2 ? (a - value) * (a - value) : a * value;
        right += kL2 ? (b - value) * (b - value) : b * value;
      }
      // One reduction finds the lowest in the lower half, and the negated highest in the upper.
      const __m256 lows = _mm256_min_ps(left, right), highs = -_mm256_max_ps(left, right);
      __m256 ends = _mm256_min_ps(_mm256_blend_ps(lows, highs, 0xf0), _mm256_permute2f128_ps(lows, highs, 0x21));
      ends = _mm256_min_ps(ends, _mm256_permute_ps(ends, 0x4e));
      ends = _mm256_min_ps(ends, _mm256_permute_ps(ends, 0xb1));
      totals += ends;
      const __m256 low = _mm256_insertf128_ps(ends, _mm256_castps256_ps128(ends), 1);
      widest = _mm256_min_ps(widest, ends + low);
      _mm256_storeu_ps(table, left - low);
      _mm256_storeu_ps(table + 8, right - low);
    }
    return {totals[0], -totals[4] - totals[0], -widest[4]};
  }

  BOXWOOD_AVX2 void RoundTable(const float* table, float scale) {
    uint8_t* bytes = bytes_.data();
    for (size_t left = ivf_.M; left > 0; left--, table += kCodes, bytes += kCodes) {
      const __m256i words = _mm256_packs_epi32(_mm256_cvttps_epi32(_mm256_loadu_ps(table) * scale + 0.5f),
                                               _mm256_cvttps_epi32(_mm256_loadu_ps(table + 8) * scale + 0.5f));
      const __m128i mixed = _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(bytes), _mm_shuffle_epi32(mixed, 0xd8));
    }
  }

  // `both` has sums of byte pairs as words, and `odd` those of the upper bytes alone. Gives 16 rows in their order.
  BOXWOOD_AVX2 static __m256i RowSums(__m256i both, __m256i odd) {
    const __m256i even = _mm256_sub_epi16(both, _mm256_slli_epi16(odd, 8));
    return _mm256_add_epi16(_mm256_blend_epi32(even, odd, 0xf0), _mm256_permute2x128_si256(even, odd, 0x21));
  }

  // A block has 32 bytes for every two parts: a half for each part, and in each byte the codes of two rows.
  BOXWOOD_AVX2 void ScanList(const Visit& visit, uint16_t base) {
    const auto* codes = reinterpret_cast<const __m256i*>(visit.codes);
    // Lists are short, so the next one is fetched during this one.
    const auto* ahead = &visit == &visits_.back() ? codes : reinterpret_cast<const __m256i*>((&visit)[1].codes);
    const auto* const table = reinterpret_cast<const __m256i*>(bytes_.data());
    const size_t pairs = ivf_.M2 / 2;
    const __m256i nibbles = _mm256_set1_epi8(15), bases = _mm256_set1_epi16(base);
    const __m256i order = _mm256_set1_epi16(l2_ ? INT16_MIN : INT16_MAX), worst = _mm256_set1_epi16(kNoCost - 1);
    int16_t* const sums = sums_.data() + visit.first_slot;
    size_t row = 0;
    for (; row < visit.size; row += kBlockCosts) {
      __m256i both[2] = {}, odd[2] = {};
#pragma GCC unroll 2
      for (size_t pair = 0; pair < pairs; pair++, codes++) {
        __builtin_prefetch(ahead++, 0, 2);
        const __m256i packed = _mm256_loadu_si256(codes), entries = _mm256_loadu_si256(table + pair);
        const __m256i first = _mm256_shuffle_epi8(entries, packed & nibbles);
        const __m256i second = _mm256_shuffle_epi8(entries, _mm256_srli_epi16(packed, 4) & nibbles);
        both[0] = _mm256_add_epi16(both[0], first);
        odd[0] = _mm256_add_epi16(odd[0], _mm256_srli_epi16(first, 8));
        both[1] = _mm256_add_epi16(both[1], second);
        odd[1] = _mm256_add_epi16(odd[1], _mm256_srli_epi16(second, 8));
      }
#pragma GCC unroll 2
      for (size_t half = 0; half < 2; half++) {
        const __m256i ranked = _mm256_adds_epu16(RowSums(both[half], odd[half]), bases) ^ order;
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(sums + row) + half, _mm256_min_epi16(ranked, worst));
      }
    }
    std::fill(sums + visit.size, sums + row, kNoCost);
  }

  float ProductWithCentroid(const float* query, size_t list) {
    ivf_.quantizer->reconstruct(list, residual_.data());
    return faiss::fvec_inner_product(query, residual_.data(), ivf_.d);
  }

  // Distances to residuals need a table for each list. All tables share one scale, so that their sums compare.
  void ScanLists(const float* query) {
    const bool per_list = l2_ && ivf_.by_residual;
    const size_t entries = ivf_.M * kCodes, tables = per_list ? visits_.size() : 1;
    if (tables_.size() < tables * entries) tables_.resize(tables * entries);
    residual_.resize(ivf_.d);
    Range range;
    float lowest = INFINITY, highest = -INFINITY, widest = 0;
    for (size_t at = 0; at < visits_.size(); at++) {
      if (per_list) ivf_.quantizer->compute_residual(query, residual_.data(), visits_[at].list);
      if (at < tables) {
        float* const table = &tables_[at * entries];
        range = l2_ ? FillTable<true>(per_list ? residual_.data() : query, table) : FillTable<false>(query, table);
      }
      float& base = visits_[at].base;
      if (ivf_.by_residual) base = l2_ ? range.lows : ProductWithCentroid(query, visits_[at].list);
      lowest = std::min(lowest, base);
      highest = std::max(highest, base + range.spans);
      widest = std::max(widest, range.widest);
    }
    // Rounding may add a half for each part.
    float scale = std::min(255 / widest, (UINT16_MAX - ivf_.M / 2) / (highest - lowest));
    if (!std::isfinite(scale)) scale = 0;
    for (size_t at = 0; at < visits_.size(); at++) {
      if (at < tables) RoundTable(&tables_[at * entries], scale);
      ScanList(visits_[at], std::fmin((visits_[at].base - lowest) * scale + 0.5f, UINT16_MAX));
    }
  }

  void Shortlist(size_t slots, size_t wanted) {
    places_.clear();
    const Visit* visit = visits_.data();
    TakeLowest(sums_.data(), slots, wanted, [&](size_t slot) {
      while (slot >= visit->first_slot + visit->size) visit++;
      __builtin_prefetch(places_.emplace_back(visit->rows + (slot - visit->first_slot)));
    });
    for (const int64_t* row : places_) candidates_.push_back({0, *row});
  }

  void Refine(const float* query, size_t k, float* scores, int64_t* rows) {
    constexpr size_t kAhead = 6;
    const size_t count = candidates_.size(), bytes = parts_.fine->code_size;
    const uint8_t* const codes = parts_.fine->codes.data();
    const float sign = l2_ ? 1 : -1;
    fine_->set_query(query);
    for (size_t next = 0; next < count + kAhead; next++) {
      for (size_t at = 0; next < count && at < bytes + 63; at += 64)
        __builtin_prefetch(codes + candidates_[next].second * bytes + std::min(at, bytes - 1));
      if (next < kAhead) continue;
      auto& [cost, row] = candidates_[next - kAhead];
      cost = sign * (*fine_)(row);
      // An overflow must not leave a NaN for the sort.
      if (cost != cost) cost = INFINITY;
    }
    std::partial_sort(candidates_.begin(), candidates_.begin() + std::min(k, count), candidates_.end());
    for (size_t rank = 0; rank < k; rank++) {
      scores[rank] = sign * (rank < count ? candidates_[rank].first : std::numeric_limits<float>::max());
      rows[rank] = rank < count ? candidates_[rank].second : -1;
    }
  }

  const RefinedLists parts_;
  const ListFinder* const finder_;
  const faiss::IndexIVFPQFastScan& ivf_;
  const faiss::BlockInvertedLists& blocks_;
  const bool l2_;
  const size_t probes_;
  const std::unique_ptr<faiss::DistanceComputer> fine_;
  // `books_` is [dimension, code].
  std::vector<float> books_, tables_, residual_;
  std::vector<uint8_t> bytes_;
  std::vector<Visit> visits_;
  // Signed, and lowest best.
  std::vector<int16_t> sums_;
  std::vector<const int64_t*> places_;
  // Cost and row.
  std::vector<std::pair<float, int64_t>> candidates_;
};
#endif

}  // namespace boxwood
