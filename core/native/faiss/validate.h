// FAISS trusts its files. These checks find the damage that would make a search read outside its arrays.
#pragma once
#include <faiss/IndexPQ.h>

#include "parts.h"

namespace boxwood {

inline void RequireSound(bool sound, const char* part) {
  if (!sound) throw Failure("corrupt", std::string("the index is damaged: ") + part + " does not fit the rest");
}

inline void ValidateQuantiser(const faiss::ScalarQuantizer& sq, const faiss::Index& index, size_t code_size) {
  // A type that FAISS lacks, such as a later version's SQbf16, would throw inside a search's threads, which aborts.
  const faiss::ScalarQuantizer fresh(index.d, sq.qtype);
  if (!index.is_trained) return;
  using Sq = faiss::ScalarQuantizer;
  const bool ranged = sq.qtype == Sq::QT_8bit || sq.qtype == Sq::QT_6bit || sq.qtype == Sq::QT_4bit;
  const bool uniform = sq.qtype == Sq::QT_8bit_uniform || sq.qtype == Sq::QT_4bit_uniform;
  RequireSound(sq.d == fresh.d && sq.trained.size() >= (ranged ? 2 * sq.d : uniform ? 2 : 0), "its scalar quantiser");
  delete sq.get_distance_computer(index.metric_type);
  RequireSound(code_size == fresh.code_size, "its code size");
}

inline void ValidateQuantiser(const faiss::ProductQuantizer& pq, const faiss::Index& index, size_t code_size) {
  RequireSound(pq.d == size_t(index.d) && pq.centroids.size() == pq.d * pq.ksub && pq.code_size == code_size,
               "its product quantiser");
}

inline void ValidateGraph(const faiss::HNSW& graph, size_t count) {
  const auto& widths = graph.cum_nneighbor_per_level;
  bool sound = graph.levels.size() == count && graph.offsets.size() == count + 1 && graph.offsets[0] == 0 &&
               graph.offsets[count] == graph.neighbors.size() && widths.size() > 1 && widths[0] == 0 &&
               std::is_sorted(widths.begin(), widths.end()) && graph.efSearch > 0 && graph.efSearch <= 1 << 24;
  for (size_t node = 0; sound && node < count; node++) {
    const size_t levels = graph.levels[node];
    sound = levels > 0 && levels < widths.size() && graph.offsets[node + 1] == graph.offsets[node] + widths[levels];
  }
  const auto reaches = [&](size_t node, int level) { return node < count && level >= 0 && level < graph.levels[node]; };
  for (size_t node = 0; sound && node < count; node++) {
    for (int level = 0; level < graph.levels[node]; level++) {
      for (int slot = widths[level]; slot < widths[level + 1]; slot++) {
        const int other = graph.neighbors[graph.offsets[node] + slot];
        sound &= other == -1 || (level == 0 ? size_t(other) < count : reaches(other, level));
      }
    }
  }
  RequireSound(sound && (count == 0 ? graph.entry_point == -1 : reaches(graph.entry_point, graph.max_level)), "its graph");
}

inline void Validate(faiss::Index* index, int dim, int64_t count) {
  RequireSound(index && index->d == dim && index->ntotal == count, "the size of a part");
  if (auto* chain = As<faiss::IndexPreTransform>(index)) {
    for (const auto* transform : chain->chain) {
      RequireSound(transform->d_in == dim && transform->d_out > 0, "a transform");
      dim = transform->d_out;
      const auto* linear = dynamic_cast<const faiss::LinearTransform*>(transform);
      RequireSound(!linear || !linear->is_trained || linear->A.size() == size_t(dim) * linear->d_in, "a transform");
    }
  }
  if (auto* inner = Inside(index)) Validate(inner, dim, count);
  if (auto* map = As<faiss::IndexIDMap>(index)) RequireSound(map->id_map.size() == size_t(count), "its list of ids");
  if (auto* refined = As<faiss::IndexRefine>(index)) Validate(refined->refine_index, dim, count);
  if (auto* flat = As<faiss::IndexScalarQuantizer>(index)) ValidateQuantiser(flat->sq, *flat, flat->code_size);
  if (auto* flat = As<faiss::IndexPQ>(index)) ValidateQuantiser(flat->pq, *flat, flat->code_size);
  if (auto* flat = As<faiss::IndexFlatCodes>(index)) {
    RequireSound(flat->codes.size() == count * flat->code_size, "the length of its codes");
  }
  if (auto* graph = As<faiss::IndexHNSW>(index)) {
    Validate(graph->storage, dim, count);
    RequireSound(graph->storage->metric_type <= faiss::METRIC_L2 || graph->storage->metric_type == graph->metric_type,
                 "its metric");
    ValidateGraph(graph->hnsw, count);
  }
  if (auto* ivf = As<faiss::IndexIVF>(index)) {
    Validate(ivf->quantizer, dim, ivf->is_trained ? ivf->nlist : ivf->quantizer->ntotal);
    RequireSound(ivf->metric_type <= faiss::METRIC_L2 || ivf->metric_type == ivf->quantizer->metric_type, "its metric");
    RequireSound(ivf->invlists && ivf->invlists->compute_ntotal() == size_t(count), "the size of its lists");
    if (auto* sq = As<faiss::IndexIVFScalarQuantizer>(ivf)) ValidateQuantiser(sq->sq, *ivf, ivf->code_size);
    if (auto* pq = As<faiss::IndexIVFPQ>(ivf)) ValidateQuantiser(pq->pq, *ivf, ivf->code_size);
  }
}

}  // namespace boxwood
