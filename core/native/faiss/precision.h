// A squared distance is quickest as |x|² − 2 x·c + |c|². Far from the origin those terms cancel, and rounding is all
// that is left. The expansion stays in use, and what it cannot resolve is done again with differences.
#pragma once
#include <faiss/IndexIVFPQFastScan.h>
#include <faiss/utils/distances.h>

#include "parts.h"

namespace boxwood {

// Whether rounding could be more than about a hundredth of an expanded distance. Also true of NaN.
inline bool IsUnresolved(float distance, float squared_norm, size_t dim) {
  return !(distance >= squared_norm * (dim * 0x1p-20f));
}

// Null unless it is a flat L2 index. FAISS expands its distances for 20 queries or more, and not for one.
inline faiss::IndexFlat* ExpandingFlat(faiss::Index* index) {
  return index && index->metric_type == faiss::METRIC_L2 ? As<faiss::IndexFlat>(index) : nullptr;
}

inline void SearchFlat(const faiss::IndexFlat& flat, size_t count, const float* queries, size_t k, float* distances,
                       int64_t* rows) {
  flat.search(count, queries, k, distances, rows);
  if (count == 1) return;
  const size_t dim = flat.d;
  for (size_t left = count; left > 0; left--, queries += dim, distances += k, rows += k) {
    const float norm = faiss::fvec_norm_L2sqr(queries, dim);
    if (rows[0] < 0 || !IsUnresolved(distances[0], norm, dim)) continue;
    // One imprecise hit is fine: a query that is itself stored has one, and it ranks first.
    if (k == 1 || IsUnresolved(distances[1], norm, dim)) flat.search(1, queries, k, distances, rows);
    else distances[0] = faiss::fvec_L2sqr(queries, flat.get_xb() + rows[0] * dim, dim);
  }
}

// Until the end of the scope, an IVF index's flat quantiser answers through `SearchFlat`.
class PreciseQuantiser : public faiss::Index {
 public:
  explicit PreciseQuantiser(faiss::Index* index) : ivf_(Find<faiss::IndexIVF>(index)) {
    flat_ = ivf_ ? ExpandingFlat(ivf_->quantizer) : nullptr;
    if (!flat_) return;
    d = flat_->d;
    ntotal = flat_->ntotal;
    ivf_->quantizer = this;
  }
  ~PreciseQuantiser() override {
    if (flat_) ivf_->quantizer = flat_;
  }

  void search(int64_t count, const float* queries, int64_t k, float* distances, int64_t* lists,
              const faiss::SearchParameters* = nullptr) const override {
    SearchFlat(*flat_, count, queries, k, distances, lists);
  }
  void reconstruct(int64_t list, float* centroid) const override { flat_->reconstruct(list, centroid); }
  void add(int64_t, const float*) override { throw Failure("internal", "the centroids are fixed"); }
  void reset() override { add(0, nullptr); }

 private:
  faiss::IndexIVF* ivf_;
  faiss::IndexFlat* flat_;
};

inline float MeanSquaredNorm(const faiss::ProductQuantizer& pq) {
  return faiss::fvec_norm_L2sqr(pq.centroids.data(), pq.centroids.size()) / pq.ksub;
}

// A precomputed table holds products of centroids and residuals, which cancel against the query's. Without it, FAISS
// makes a table of differences for each list. The table is no part of the file.
template <typename Lists>
void DropCancellingTable(Lists* ivf) {
  if (!ivf || ivf->use_precomputed_table != 1 || ivf->precomputed_table.size() == 0) return;
  const float furthest = 0x1p20f * MeanSquaredNorm(ivf->pq);
  std::vector<float> centroid(ivf->d);
  for (size_t list = 0; list < ivf->nlist; list++) {
    ivf->quantizer->reconstruct(list, centroid.data());
    if (faiss::fvec_norm_L2sqr(centroid.data(), ivf->d) <= furthest) continue;
    ivf->use_precomputed_table = -1;
    return ivf->precomputed_table.resize(0);
  }
}

// Call it after reading or training.
inline void DropCancellingTables(faiss::Index* index) {
  DropCancellingTable(Find<faiss::IndexIVFPQ>(index));
  DropCancellingTable(Find<faiss::IndexIVFPQFastScan>(index));
}

}  // namespace boxwood
