// Adding to inverted lists in two steps, as `sa_encode` and `add_sa_codes` do. A code row is the list's number, then
// the vector's code.
#pragma once
#include <span>

#include "nearest.h"
#include "parts.h"
#include "ranges.h"

namespace boxwood {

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
    uint8_t* piece = codes + begin * ivf->sa_code_size();
    if (books.empty()) ivf->encode_vectors(count, vectors, lists.data(), piece, true);
    else EncodeProducts(*products, books, count, vectors, lists.data(), piece);
    for (size_t row = 0; scalars && HoldsHalves(scalars->sq) && row < count; row++) {
      RequireFiniteHalves(piece + row * ivf->sa_code_size() + ivf->coarse_code_size(), ivf->code_size);
    }
  });
}

inline void AddCodes(faiss::Index* index, const uint8_t* codes, std::span<int64_t> ids) {
  auto* ivf = ListsTakingCodes(index);
  ivf->add_sa_codes(ids.size(), codes, ids.data());
  for (auto* wrapper = index; wrapper; wrapper = Inside(wrapper)) wrapper->ntotal = ivf->ntotal;
}

}  // namespace boxwood
