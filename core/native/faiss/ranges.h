// FAISS overflows in silence: a vector with an infinite code or distance is simply never found.
#pragma once
#include <faiss/utils/distances.h>

#include <cstring>
#include <span>

#include "parts.h"

namespace boxwood {

// Between two vectors of at most this squared norm, neither a distance nor a product overflows.
constexpr float kLargestSquaredNorm = 0x1p125f;

inline void RequireScorable(std::span<const float> vectors, size_t dim) {
  for (size_t at = 0; at + dim <= vectors.size(); at += dim) {
    if (faiss::fvec_norm_L2sqr(&vectors[at], dim) > kLargestSquaredNorm)
      throw Failure("too-long", "a vector is too long");
  }
}

inline bool HoldsHalves(const faiss::ScalarQuantizer& sq) { return sq.qtype == faiss::ScalarQuantizer::QT_fp16; }

inline void RequireFiniteHalves(const uint8_t* codes, size_t bytes) {
  // Adding 1 to an exponent carries into the sign's place only if it is all ones.
  constexpr uint64_t kEach = 0x0001000100010001;
  uint64_t carries = 0;
  const auto note = [&](size_t at, size_t size) {
    uint64_t halves = 0;
    std::memcpy(&halves, codes + at, size);
    carries |= (halves & 0x7c00 * kEach) + 0x0400 * kEach;
  };
  size_t at = 0;
  for (; at + 8 <= bytes; at += 8) note(at, 8);
  if (at < bytes) note(at, bytes - at);
  if (carries & 0x8000 * kEach) throw Failure("beyond-fp16", "a code is infinite");
}

// Of the last `count` rows that were added, wherever the index keeps them as fp16.
inline void RequireFiniteHalves(faiss::Index* index, size_t count) {
  for (; index; index = Inside(index)) {
    if (auto* refined = As<faiss::IndexRefine>(index)) RequireFiniteHalves(refined->refine_index, count);
    if (auto* graph = As<faiss::IndexHNSW>(index)) RequireFiniteHalves(graph->storage, count);
    if (auto* flat = As<faiss::IndexScalarQuantizer>(index); flat && HoldsHalves(flat->sq)) {
      RequireFiniteHalves(flat->codes.data() + (flat->ntotal - count) * flat->code_size, count * flat->code_size);
    }
    auto* ivf = As<faiss::IndexIVFScalarQuantizer>(index);
    for (size_t list = 0; ivf && HoldsHalves(ivf->sq) && list < ivf->nlist; list++) {
      const size_t size = ivf->get_list_size(list), newest = std::min(size, count);
      faiss::InvertedLists::ScopedCodes codes(ivf->invlists, list);
      RequireFiniteHalves(codes.get() + (size - newest) * ivf->code_size, newest * ivf->code_size);
    }
  }
}

}  // namespace boxwood
