// FAISS's training, with its k-means assignments done by `Nearest`, and the same result on any number of threads.
#pragma once
#include <faiss/IndexIVFPQFastScan.h>
#include <faiss/IndexPQFastScan.h>

#include <span>

#include "nearest.h"
#include "parts.h"

namespace boxwood {

// Sets a field until the end of the scope.
template <typename Value>
struct Borrowed {
  Borrowed(Value& field, Value value) : field(field), before(std::exchange(field, value)) {}
  ~Borrowed() { field = before; }
  Value& field;
  Value before;
};

struct Training {
  int seed;
  // Stops before the innermost index, so that its centroids can be found elsewhere.
  bool transforms_only;
  // Empty, or the coarse centroids.
  std::span<float> centroids;
};

inline faiss::ProductQuantizer* ProductQuantiserOf(faiss::Index* index) {
  if (auto* part = As<faiss::IndexIVFPQ>(index)) return &part->pq;
  if (auto* part = As<faiss::IndexIVFPQFastScan>(index)) return &part->pq;
  if (auto* part = As<faiss::IndexPQ>(index)) return &part->pq;
  if (auto* part = As<faiss::IndexPQFastScan>(index)) return &part->pq;
  if (auto* graph = As<faiss::IndexHNSWPQ>(index)) return ProductQuantiserOf(graph->storage);
  return nullptr;
}

inline void TrainTransform(faiss::VectorTransform& transform, const Rows& rows) {
  const OnOneThread repeatable;
  auto* rotation = dynamic_cast<faiss::OPQMatrix*>(&transform);
  if (!rotation) return transform.train(rows.count, rows.values);
  faiss::ProductQuantizer pq(rotation->d_out, rotation->M, 8);
  Nearest nearest(pq.dsub, faiss::METRIC_L2);
  pq.assign_index = &nearest;
  pq.cp.min_points_per_centroid = 1;
  const Borrowed own(rotation->pq, &pq);
  rotation->train(rows.count, rows.values);
}

inline void TrainLists(faiss::IndexIVF& ivf, const Rows& rows, const Training& training) {
  ivf.cp.seed += training.seed;
  ivf.cp.min_points_per_centroid = 1;  // Boxwood gives this warning itself.
  if (!HasCentroids(&ivf)) return ivf.train(rows.count, rows.values);
  Nearest nearest(ivf.d, ivf.metric_type);
  nearest.add(training.centroids.size() / ivf.d, training.centroids.data());
  {
    const Borrowed<faiss::Index*> quantiser(ivf.quantizer, &nearest);
    const Borrowed<char> by_k_means(ivf.quantizer_trains_alone, 0);
    ivf.train(rows.count, rows.values);
  }
  const OnOneThread repeatable;
  ivf.quantizer->add(ivf.nlist, nearest.centroids().data());
}

inline void Train(faiss::Index* index, Rows rows, const Training& training) {
  if (auto* chain = As<faiss::IndexPreTransform>(index)) {
    for (auto* transform : chain->chain) {
      if (!transform->is_trained) TrainTransform(*transform, rows);
      rows.Apply(*transform);
    }
  }
  if (auto* refined = As<faiss::IndexRefine>(index)) {
    Train(refined->refine_index, {rows.count, rows.values}, {training.seed, training.transforms_only, {}});
  }
  if (auto* inner = Inside(index)) {
    Train(inner, {rows.count, rows.values}, training);
    index->is_trained = !training.transforms_only;
    return;
  }
  if (training.transforms_only) return;

  faiss::ProductQuantizer none;
  auto& pq = ProductQuantiserOf(index) ? *ProductQuantiserOf(index) : none;
  Nearest nearest(pq.dsub, faiss::METRIC_L2);
  const Borrowed<faiss::Index*> assigner(pq.assign_index, &nearest);
  pq.cp.seed += training.seed;
  pq.cp.min_points_per_centroid = 1;
  if (auto* ivf = As<faiss::IndexIVF>(index)) TrainLists(*ivf, rows, training);
  else index->train(rows.count, rows.values);
}

}  // namespace boxwood
