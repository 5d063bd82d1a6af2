// Searches IVF-PQ lists of byte codes. FAISS builds a table for each query and list, and reads it with gather
// instructions. Here the list's part of a distance is summed once for each code, so a query needs one table in all, and
// plain loads read that faster.
#pragma once
#include <faiss/utils/Heap.h>

#include <mutex>

#include "parts.h"

namespace boxwood {

// For one search, whose pieces may run at once.
class PqSearch {
 public:
  // Null unless `index` is one that this class can search.
  static const faiss::IndexIVFPQ* Suited(faiss::Index* index) {
    const auto* ivf = index && typeid(*index) == typeid(faiss::IndexIVFPQ) ? As<faiss::IndexIVFPQ>(index) : nullptr;
    if (!HasCentroids(ivf) || !ivf->is_trained || !ivf->by_residual || ivf->pq.nbits != 8) return nullptr;
    if (ivf->polysemous_ht != 0 || ivf->max_codes != 0 || ivf->nprobe == 0) return nullptr;
    const bool has_terms =
        ivf->use_precomputed_table == 1 && ivf->precomputed_table.size() == ivf->nlist * ivf->pq.M * 256;
    const bool fits =
        ivf->metric_type == faiss::METRIC_L2 ? has_terms : ivf->metric_type == faiss::METRIC_INNER_PRODUCT;
    return fits && ivf->quantizer->metric_type == ivf->metric_type ? ivf : nullptr;
  }

  explicit PqSearch(const faiss::IndexIVFPQ& index) : index_(index), terms_(index.nlist) {}

  void Search(size_t count, const float* queries, size_t k, float* scores, int64_t* ids) {
    if (index_.metric_type == faiss::METRIC_L2) SearchWith<faiss::CMax<float, int64_t>>(count, queries, k, scores, ids);
    else SearchWith<faiss::CMin<float, int64_t>>(count, queries, k, scores, ids);
  }

 private:
  struct ListTerms {
    std::once_flag summed;
    std::vector<float> by_code;
  };

  // `table` has 256 numbers for each byte of the code.
  [[gnu::always_inline]] static float Sum(const float* table, const uint8_t* code, size_t bytes) {
    float sums[4] = {};
    size_t at = 0;
    for (; at + 8 <= bytes; at += 8, table += 8 * 256) {
#pragma GCC unroll 8
      for (int part = 0; part < 8; part++) sums[part % 4] += table[part * 256 + code[at + part]];
    }
    for (; at < bytes; at++, table += 256) sums[0] += table[code[at]];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  // For each code r in a list with centroid c: |r|² + 2 c·r.
  const float* TermsOf(size_t list, const uint8_t* codes, size_t size) {
    std::vector<float>& terms = terms_[list].by_code;
    std::call_once(terms_[list].summed, [&] {
      const size_t bytes = index_.pq.M;
      terms.resize(size);
      for (size_t row = 0; row < size; row++) {
        terms[row] = Sum(index_.precomputed_table.data() + list * bytes * 256, codes + row * bytes, bytes);
      }
    });
    return terms.data();
  }

  template <typename Order>
  void SearchWith(size_t count, const float* queries, size_t k, float* scores, int64_t* ids) {
    constexpr bool kIsDistance = Order::is_max;
    const size_t probes = std::min(index_.nprobe, index_.nlist), bytes = index_.pq.M;
    std::vector<float> to_centroids(count * probes), products(bytes * 256);
    std::vector<int64_t> lists(count * probes);
    index_.quantizer->search(count, queries, probes, to_centroids.data(), lists.data());
    for (size_t query = 0; query < count; query++, scores += k, ids += k) {
      index_.pq.compute_inner_prod_table(queries + query * index_.d, products.data());
      faiss::heap_heapify<Order>(k, scores, ids);
      for (size_t probe = query * probes; probe < (query + 1) * probes; probe++) {
        const int64_t list = lists[probe];
        if (list < 0) continue;
        if (size_t(list) >= index_.nlist) throw std::out_of_range("the index has more centroids than lists");
        const size_t size = index_.invlists->list_size(list);
        if (size == 0) continue;
        faiss::InvertedLists::ScopedCodes codes(index_.invlists, list);
        faiss::InvertedLists::ScopedIds labels(index_.invlists, list);
        const float* const terms = kIsDistance ? TermsOf(list, codes.get(), size) : nullptr;
        for (size_t row = 0; row < size; row++) {
          const float product = Sum(products.data(), codes.get() + row * bytes, bytes);
          const float score = to_centroids[probe] + (kIsDistance ? terms[row] - 2 * product : product);
          if (Order::cmp(scores[0], score)) faiss::heap_replace_top<Order>(k, scores, ids, score, labels[row]);
        }
      }
      faiss::heap_reorder<Order>(k, scores, ids);
    }
  }

  const faiss::IndexIVFPQ& index_;
  std::vector<ListTerms> terms_;
};

}  // namespace boxwood
