// FAISS trusts its files. core/formats/faiss/structure checks their sizes; this checks the values that a search uses as
// positions.
#pragma once
#include <faiss/IndexIVFPQR.h>
#include <faiss/IndexNSG.h>

#include "parts.h"

namespace boxwood {

inline void RequireSound(bool sound, const char* part) {
  if (!sound) throw Failure("corrupt", std::string("the index is damaged: ") + part + " does not fit the rest");
}

// A type that FAISS lacks, such as a later version's SQbf16, would throw inside a search's threads, which aborts.
inline void RequireKnownType(const faiss::ScalarQuantizer& sq, const faiss::Index& index) {
  const faiss::ScalarQuantizer fresh(index.d, sq.qtype);
  if (index.is_trained) delete sq.get_distance_computer(index.metric_type);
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
  RequireSound(sound && (count == 0 ? graph.entry_point == -1 : reaches(graph.entry_point, graph.max_level)),
               "its graph");
}

// `ids_are_rows`: another part looks up what it holds by the ids in these lists.
inline void ValidateLists(const faiss::IndexIVF& ivf, bool ids_are_rows) {
  RequireSound(ivf.invlists && ivf.invlists->compute_ntotal() == size_t(ivf.ntotal), "the size of its lists");
  for (size_t list = 0; ids_are_rows && list < ivf.nlist; list++) {
    const faiss::InvertedLists::ScopedIds ids(ivf.invlists, list);
    for (size_t row = 0; row < ivf.get_list_size(list); row++)
      RequireSound(uint64_t(ids[row]) < uint64_t(ivf.ntotal), "an id");
  }
  const auto require_place = [&](int64_t place) {
    const size_t list = faiss::lo_listno(place);
    RequireSound(place == -1 || (list < ivf.nlist && faiss::lo_offset(place) < ivf.get_list_size(list)), "its id map");
  };
  for (const int64_t place : ivf.direct_map.array) require_place(place);
  for (const auto& [id, place] : ivf.direct_map.hashtable) require_place(place);
}

// Also lowers search widths that are beyond the index's size, on which some types would never end.
inline void Validate(faiss::Index* index, bool ids_are_rows = false) {
  RequireSound(index, "a part");
  auto* refined = As<faiss::IndexRefine>(index);
  if (auto* inner = Inside(index)) Validate(inner, ids_are_rows || refined || As<faiss::IndexIDMap>(index));
  if (refined) Validate(refined->refine_index);
  if (auto* flat = As<faiss::IndexScalarQuantizer>(index)) RequireKnownType(flat->sq, *flat);
  if (auto* graph = As<faiss::IndexHNSW>(index)) {
    Validate(graph->storage);
    ValidateGraph(graph->hnsw, graph->ntotal);
  }
  if (auto* graph = As<faiss::IndexNSG>(index)) {
    Validate(graph->storage);
    graph->nsg.search_L = std::min<int64_t>(graph->nsg.search_L, graph->ntotal);
  }
  if (auto* ivf = As<faiss::IndexIVF>(index)) {
    Validate(ivf->quantizer, true);
    ValidateLists(*ivf, ids_are_rows || As<faiss::IndexIVFPQR>(ivf));
    if (auto* sq = As<faiss::IndexIVFScalarQuantizer>(ivf)) RequireKnownType(sq->sq, *ivf);
    ivf->nprobe = std::min(ivf->nprobe, ivf->nlist);
  }
}

}  // namespace boxwood
