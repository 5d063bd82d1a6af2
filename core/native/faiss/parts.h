// The parts of an index, under its wrappers.
#pragma once
#include <faiss/IndexFlat.h>
#include <faiss/IndexHNSW.h>
#include <faiss/IndexIDMap.h>
#include <faiss/IndexIVFFlat.h>
#include <faiss/IndexIVFPQ.h>
#include <faiss/IndexIVFPQFastScan.h>
#include <faiss/IndexPreTransform.h>
#include <faiss/IndexRefine.h>
#include <faiss/IndexScalarQuantizer.h>

#include <algorithm>
#include <typeinfo>
#include <vector>

#include "parallel.h"

namespace boxwood {

template <typename Part>
Part* As(faiss::Index* index) {
  return dynamic_cast<Part*>(index);
}

// Rows for one call of BLAS or of a coder.
constexpr size_t kPieceRows = 1024;

// Null for an index that wraps none.
inline faiss::Index* Inside(faiss::Index* index) {
  if (auto* map = As<faiss::IndexIDMap>(index)) return map->index;
  if (auto* chain = As<faiss::IndexPreTransform>(index)) return chain->index;
  if (auto* refined = As<faiss::IndexRefine>(index)) return refined->base_index;
  return nullptr;
}

// The outermost one, or null.
template <typename Part>
Part* Find(faiss::Index* index) {
  while (index && !As<Part>(index)) index = Inside(index);
  return As<Part>(index);
}

// The index's own graph, or else that of its coarse quantiser.
inline faiss::IndexHNSW* GraphOf(faiss::Index* index) {
  auto* ivf = Find<faiss::IndexIVF>(index);
  return Find<faiss::IndexHNSW>(ivf ? ivf->quantizer : index);
}

// Whether the lists have plain centroids, which k-means anywhere can supply.
inline bool HasCentroids(const faiss::IndexIVF* ivf) {
  return ivf && (As<faiss::IndexFlat>(ivf->quantizer) || As<faiss::IndexHNSWFlat>(ivf->quantizer));
}

// The inverted lists, if they keep the ids themselves.
inline faiss::IndexIVF* ListsWithIds(faiss::Index* index) {
  return Find<faiss::IndexIDMap>(index) || Find<faiss::IndexRefine>(index) ? nullptr : Find<faiss::IndexIVF>(index);
}

// Fast-scan lists, whose best rows are scored again by finer codes.
struct RefinedLists {
  // Empty for any other type. `index` may be an id map.
  static RefinedLists Of(faiss::Index* index) {
    auto* whole = As<faiss::IndexRefine>(As<faiss::IndexIDMap>(index) ? Inside(index) : index);
    if (!whole) return {};
    auto *base = whole->base_index, *fine = whole->refine_index;
    auto* lists = As<faiss::IndexIVFPQFastScan>(As<faiss::IndexPreTransform>(base) ? Inside(base) : base);
    if (!lists || lists->bbs != 32 || !lists->direct_map.no()) return {};
    if (!As<faiss::IndexScalarQuantizer>(fine) && !As<faiss::IndexFlat>(fine)) return {};
    return {whole, lists, As<faiss::IndexFlatCodes>(fine)};
  }

  explicit operator bool() const { return whole; }

  faiss::IndexRefine* whole = nullptr;
  faiss::IndexIVFPQFastScan* lists = nullptr;
  faiss::IndexFlatCodes* fine = nullptr;
};

// The inverted lists, if codes can be appended to them. Other kinds accept codes too, and then answer wrongly or crash.
inline faiss::IndexIVF* ListsTakingCodes(faiss::Index* index) {
  if (const auto refined = RefinedLists::Of(index)) return refined.lists;
  auto* ivf = ListsWithIds(index);
  if (!ivf) return nullptr;
  const auto& type = typeid(*ivf);
  const bool plain = type == typeid(faiss::IndexIVFFlat) || type == typeid(faiss::IndexIVFPQ) ||
                     type == typeid(faiss::IndexIVFScalarQuantizer);
  return plain ? ivf : nullptr;
}

// Rows on their way through transforms. It copies them only when one applies.
struct Rows {
  void Apply(const faiss::VectorTransform& transform) {
    std::vector<float> changed(count * transform.d_out);
    InPieces(count, kPieceRows, [&](size_t begin, size_t end) {
      transform.apply_noalloc(end - begin, values + begin * transform.d_in, &changed[begin * transform.d_out]);
    });
    owned = std::move(changed);
    values = owned.data();
  }

  // Every transform between `index` and its innermost part.
  void ApplyAll(faiss::Index* index) {
    for (; index; index = Inside(index)) {
      if (auto* chain = As<faiss::IndexPreTransform>(index)) {
        for (const auto* transform : chain->chain) Apply(*transform);
      }
    }
  }

  size_t count;
  const float* values;
  std::vector<float> owned = {};
};

// Search parameters. Zero stands for one that the index lacks, or that is to stay as it is.
struct Parameters {
  static Parameters Of(faiss::Index* index) {
    const auto* ivf = Find<faiss::IndexIVF>(index);
    const auto* graph = GraphOf(index);
    const auto* refined = Find<faiss::IndexRefine>(index);
    return {ivf ? double(ivf->nprobe) : 0, graph ? double(graph->hnsw.efSearch) : 0, refined ? refined->k_factor : 0};
  }

  void ApplyTo(faiss::Index* index) const {
    auto* ivf = Find<faiss::IndexIVF>(index);
    auto* graph = GraphOf(index);
    auto* refined = Find<faiss::IndexRefine>(index);
    if (ivf && nprobe) ivf->nprobe = std::min<size_t>(nprobe, ivf->nlist);
    if (graph && ef_search) graph->hnsw.efSearch = ef_search;
    if (refined && k_factor) refined->k_factor = k_factor;
  }

  double nprobe, ef_search, k_factor;
};

}  // namespace boxwood
