// Adding to inverted lists in two steps, as `sa_encode` and `add_sa_codes` do. A code row is the list's number, then
// the vector's code, then any code for refinement.
#pragma once
#include <faiss/impl/pq4_fast_scan.h>
#include <faiss/invlists/BlockInvertedLists.h>

#include <span>

#include "nearest.h"
#include "parts.h"
#include "ranges.h"

namespace boxwood {

// Zero if the index takes no codes.
inline size_t CodeSize(faiss::Index* index) {
  const auto* ivf = ListsTakingCodes(index);
  const auto refined = RefinedLists::Of(index);
  return (ivf ? ivf->sa_code_size() : 0) + (refined ? refined.fine->code_size : 0);
}

// `codes` comes with the lists' codes alone, one after the other. Each moves to its row, and gets its finer code.
inline void EncodeFinely(const RefinedLists& parts, size_t count, const float* vectors, uint8_t* codes) {
  const size_t first = parts.lists->sa_code_size(), second = parts.fine->code_size;
  std::vector<uint8_t> fine(count * second);
  parts.fine->sa_encode(count, vectors, fine.data());
  const auto* scalars = As<faiss::IndexScalarQuantizer>(parts.fine);
  if (scalars && HoldsHalves(scalars->sq)) RequireFiniteHalves(fine.data(), fine.size());
  for (size_t row = count; row-- > 0;) {
    std::memmove(codes + row * (first + second), codes + row * first, first);
    std::memcpy(codes + row * (first + second) + first, &fine[row * second], second);
  }
}

inline void EncodeProducts(const faiss::IndexIVFPQ& ivf, const std::vector<Nearest>& books, size_t count,
                           const float* vectors, const int64_t* lists, uint8_t* codes) {
  const size_t dim = ivf.d, width = ivf.sa_code_size(), list_bytes = ivf.coarse_code_size();
  std::vector<float> residuals(count * dim);
  ivf.quantizer->compute_residual_n(count, vectors, residuals.data(), lists);
  for (size_t row = 0; row < count; row++) ivf.encode_listno(lists[row], codes + row * width);
  std::vector<int64_t> chosen(count);
  for (size_t m = 0; m < books.size(); m++) {
    books[m].Assign(&residuals[m * ivf.pq.dsub], dim, count, chosen.data());
    for (size_t row = 0; row < count; row++) codes[row * width + list_bytes + m] = chosen[row];
  }
}

// `given_lists` is empty, or the list of each row.
inline void Encode(faiss::Index* index, Rows rows, std::span<int64_t> given_lists, uint8_t* codes) {
  auto* ivf = ListsTakingCodes(index);
  const auto refined = RefinedLists::Of(index);
  const float* const originals = rows.values;
  rows.ApplyAll(index);
  Nearest coarse(ivf->d, ivf->metric_type);
  auto* flat = As<faiss::IndexFlat>(ivf->quantizer);
  if (flat && given_lists.empty()) coarse.add(flat->ntotal, flat->get_xb());
  std::vector<Nearest> books;
  auto* products = As<faiss::IndexIVFPQ>(ivf);
  for (size_t m = 0; products && products->by_residual && products->pq.nbits == 8 && m < products->pq.M; m++) {
    books.emplace_back(products->pq.dsub, faiss::METRIC_L2).add(products->pq.ksub, products->pq.get_centroids(m, 0));
  }
  auto* scalars = As<faiss::IndexIVFScalarQuantizer>(ivf);

  InPieces(rows.count, kPieceRows, [&](size_t begin, size_t end) {
    const size_t count = end - begin;
    const float* vectors = rows.values + begin * ivf->d;
    std::vector<int64_t> lists(count);
    if (!given_lists.empty()) std::copy_n(&given_lists[begin], count, lists.data());
    else if (flat) coarse.Assign(vectors, ivf->d, count, lists.data());
    else ivf->quantizer->assign(count, vectors, lists.data());
    for (const size_t list : lists) {
      if (list >= ivf->nlist) throw Failure("non-finite", "a vector is too large to have a nearest list");
    }
    uint8_t* piece = codes + begin * CodeSize(index);
    if (books.empty()) ivf->encode_vectors(count, vectors, lists.data(), piece, true);
    else EncodeProducts(*products, books, count, vectors, lists.data(), piece);
    if (refined) EncodeFinely(refined, count, originals + begin * index->d, piece);
    for (size_t row = 0; scalars && HoldsHalves(scalars->sq) && row < count; row++) {
      RequireFiniteHalves(piece + row * ivf->sa_code_size() + ivf->coarse_code_size(), ivf->code_size);
    }
  });
}

// FAISS's own `add_sa_codes` does not pack fast-scan codes. The rows are numbered on.
inline void AddRefinedCodes(const RefinedLists& parts, size_t count, const uint8_t* codes) {
  auto& [whole, ivf, fine] = parts;
  auto& blocks = dynamic_cast<faiss::BlockInvertedLists&>(*ivf->invlists);
  const size_t list_bytes = ivf->coarse_code_size(), first = ivf->sa_code_size(), second = fine->code_size;
  fine->codes.resize((fine->ntotal + count) * second);
  for (; count > 0; count--, codes += first + second, fine->ntotal++) {
    const size_t list = ivf->decode_listno(codes), place = blocks.list_size(list);
    blocks.resize(list, place + 1);
    blocks.ids[list][place] = fine->ntotal;
    for (size_t part = 0; part < ivf->M; part++) {
      const uint8_t code = codes[list_bytes + part / 2] >> (part % 2 * 4) & 15;
      faiss::pq4_set_packed_element(blocks.codes[list].data(), code, ivf->bbs, ivf->M2, place, part);
    }
    std::memcpy(fine->codes.data() + fine->ntotal * second, codes + first, second);
  }
  for (faiss::Index* part = whole; part; part = Inside(part)) part->ntotal = fine->ntotal;
}

// For lists that keep the ids themselves.
inline void AddCodes(faiss::Index* index, const uint8_t* codes, std::span<int64_t> ids) {
  auto* ivf = ListsTakingCodes(index);
  ivf->add_sa_codes(ids.size(), codes, ids.data());
  for (auto* wrapper = index; wrapper; wrapper = Inside(wrapper)) wrapper->ntotal = ivf->ntotal;
}

}  // namespace boxwood
