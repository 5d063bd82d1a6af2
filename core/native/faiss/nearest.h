// Each point's nearest centroid: the inner loop of k-means, list assignment and PQ coding. BLAS rounds differently with
// the batch size and the thread count, which flips near ties; here a score is always summed in the same order.
#pragma once
#include <faiss/Index.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "parallel.h"
#include "precision.h"
#include "simd.h"

namespace boxwood {

// Centroids are packed in panels of this many: a row of biases, then a row for each dimension.
constexpr size_t kPanelWidth = 32;
constexpr size_t kTilePoints = 6;
// Points that pass over a panel while it is in the cache.
constexpr size_t kGroupPoints = 16 * kTilePoints;

using FourFloats = float __attribute__((vector_size(16)));
using FourInts = int32_t __attribute__((vector_size(16)));

template <typename Value, typename Four, typename Lanes>
[[gnu::always_inline]] inline Value Largest(const Lanes& lanes) {
  Four parts[sizeof(Lanes) / sizeof(Four)];
  __builtin_memcpy(parts, &lanes, sizeof parts);
  Four most = parts[0];
#pragma GCC unroll 4
  for (size_t part = 1; part < sizeof(Lanes) / sizeof(Four); part++) most = parts[part] > most ? parts[part] : most;
  const Four halves = {most[2], most[3], most[0], most[1]};
  most = halves > most ? halves : most;
  return std::max<Value>(most[0], most[1]);
}

// `points` is [kGroupPoints, dim]. Of equal scores, the first centroid wins. A score is x·c − |c|²/2, or with
// `kDifferences` −|x − c|².
template <bool kDifferences, typename Floats, typename Ints>
[[gnu::always_inline]] inline void BestOfPanels(const float* panels, size_t centroids, size_t dim, const float* points,
                                                size_t count, int64_t* labels, float* scores) {
  constexpr size_t kLanes = sizeof(Floats) / sizeof(float);
  Floats best[kGroupPoints];
  Ints best_label[kGroupPoints] = {}, lanes;
  for (auto& lowest : best) lowest = Floats{} - std::numeric_limits<float>::infinity();
  for (size_t lane = 0; lane < kLanes; lane++) lanes[lane] = lane;
  for (size_t first = 0; first < centroids; first += 2 * kLanes) {
    const float* panel = panels + (first - first % kPanelWidth) * (dim + 1) + first % kPanelWidth;
    for (size_t tile = 0; tile < count; tile += kTilePoints) {
      Floats sums[kTilePoints][2], left, right;
      __builtin_memcpy(&left, panel, sizeof left);
      __builtin_memcpy(&right, panel + kLanes, sizeof right);
#pragma GCC unroll 6
      for (size_t p = 0; p < kTilePoints; p++) {
        sums[p][0] = left;
        sums[p][1] = right;
      }
      size_t i = 0;
      do {
        __builtin_memcpy(&left, panel + (i + 1) * kPanelWidth, sizeof left);
        __builtin_memcpy(&right, panel + (i + 1) * kPanelWidth + kLanes, sizeof right);
#pragma GCC unroll 6
        for (size_t p = 0; p < kTilePoints; p++) {
          const float value = points[(tile + p) * dim + i];
          if constexpr (kDifferences) {
            sums[p][0] -= (left - value) * (left - value);
            sums[p][1] -= (right - value) * (right - value);
          } else {
            sums[p][0] += left * value;
            sums[p][1] += right * value;
          }
        }
      } while (++i < dim);
#pragma GCC unroll 12
      for (size_t s = 0; s < 2 * kTilePoints; s++) {
        const size_t point = tile + s / 2;
        const Ints better = sums[s / 2][s % 2] > best[point];
        best[point] = better ? sums[s / 2][s % 2] : best[point];
        best_label[point] = better ? lanes + int32_t(first + s % 2 * kLanes) : best_label[point];
      }
    }
  }
  for (size_t point = 0; point < count; point++) {
    const float top = Largest<float, FourFloats>(best[point]);
    const Ints negated_winners = best[point] == top ? -best_label[point] : Ints{} - INT32_MAX;
    const int32_t label = -Largest<int32_t, FourInts>(negated_winners);
    labels[point] = size_t(label) < centroids ? label : 0;
    scores[point] = top;
  }
}

#define BOXWOOD_BEST_OF_PANELS(name, target, bytes)                                                             \
  template <bool kDifferences>                                                                                  \
  target inline void name(const float* panels, size_t centroids, size_t dim, const float* points, size_t count, \
                          int64_t* labels, float* scores) {                                                     \
    using Floats = float __attribute__((vector_size(bytes)));                                                   \
    using Ints = int32_t __attribute__((vector_size(bytes)));                                                   \
    BestOfPanels<kDifferences, Floats, Ints>(panels, centroids, dim, points, count, labels, scores);            \
  }
BOXWOOD_BEST_OF_PANELS(BestOfPanelsPlain, , 16)
#ifdef BOXWOOD_X86
BOXWOOD_BEST_OF_PANELS(BestOfPanelsAvx2, BOXWOOD_AVX2, 32)
BOXWOOD_BEST_OF_PANELS(BestOfPanelsAvx512, BOXWOOD_AVX512, 64)
#endif

template <bool kDifferences>
auto WidestBestOfPanels() {
#ifdef BOXWOOD_X86
  if (SimdLevel() == Simd::kAvx512) return BestOfPanelsAvx512<kDifferences>;
  if (SimdLevel() == Simd::kAvx2) return BestOfPanelsAvx2<kDifferences>;
#endif
  return BestOfPanelsPlain<kDifferences>;
}

// To FAISS, a flat index that answers only k = 1, and gives no distances.
class Nearest : public faiss::Index {
 public:
  Nearest(size_t dim, faiss::MetricType metric) : faiss::Index(dim, metric) {}

  const std::vector<float>& centroids() const { return centroids_; }

  void reset() override { add(0, nullptr); }

  // Replaces the centroids.
  void add(int64_t count, const float* centroids) override {
    const size_t dim = d;
    const bool l2 = metric_type == faiss::METRIC_L2;
    ntotal = count;
    centroids_.assign(centroids, centroids + count * dim);
    // Distances are expanded into a product and a norm, which is precise only near the origin.
    origin_.assign(dim, 0);
    for (size_t i = 0; l2 && i < centroids_.size(); i++) origin_[i % dim] += centroids[i] / count;
    const size_t padded = (count + kPanelWidth - 1) / kPanelWidth * kPanelWidth;
    panels_.assign(padded * (dim + 1), 0);
    for (size_t c = 0; c < padded; c++) {
      float* column = &panels_[(c - c % kPanelWidth) * (dim + 1) + c % kPanelWidth];
      if (c >= size_t(count)) column[0] = -std::numeric_limits<float>::infinity();
      for (size_t i = 0; c < size_t(count) && i < dim; i++) {
        const float value = column[(i + 1) * kPanelWidth] = centroids[c * dim + i] - origin_[i];
        if (l2) column[0] -= value * value / 2;
      }
    }
    plain_panels_.assign(l2 ? panels_.size() : 0, 0);
    for (size_t c = 0; l2 && c < padded; c++) {
      float* column = &plain_panels_[(c - c % kPanelWidth) * (dim + 1) + c % kPanelWidth];
      if (c >= size_t(count)) column[0] = -std::numeric_limits<float>::infinity();
      for (size_t i = 0; c < size_t(count) && i < dim; i++) column[(i + 1) * kPanelWidth] = centroids[c * dim + i];
    }
  }

  void reconstruct(int64_t label, float* centroid) const override { std::copy_n(&centroids_[label * d], d, centroid); }

  void search(int64_t count, const float* points, int64_t k, float* distances, int64_t* labels,
              const faiss::SearchParameters* = nullptr) const override {
    if (k != 1) throw Failure("internal", "only the nearest centroid can be found");
    std::fill_n(distances, count, 0);
    InPieces(count, 8 * kGroupPoints,
             [&](size_t begin, size_t end) { Assign(points + begin * d, d, end - begin, labels + begin); });
  }

  // On this thread. Points start `stride` floats apart.
  void Assign(const float* points, size_t stride, size_t count, int64_t* labels) const {
    const auto best_of_panels = WidestBestOfPanels<false>();
    const size_t dim = d;
    const bool l2 = metric_type == faiss::METRIC_L2;
    std::vector<float> group(kGroupPoints * dim);
    std::vector<size_t> unresolved;
    float norms[kGroupPoints], scores[kGroupPoints];
    for (size_t first = 0; first < count; first += kGroupPoints) {
      const size_t size = std::min(kGroupPoints, count - first);
      for (size_t p = 0; p < size; p++) norms[p] = Centre(points + (first + p) * stride, &group[p * dim]);
      best_of_panels(panels_.data(), ntotal, dim, group.data(), size, labels + first, scores);
      for (size_t p = 0; l2 && p < size; p++) {
        if (IsUnresolved(norms[p] - 2 * scores[p], norms[p], dim)) unresolved.push_back(first + p);
      }
    }
    // Centring cannot help clusters that lie far apart, so those are scored by differences.
    int64_t found[kGroupPoints];
    for (size_t first = 0; first < unresolved.size(); first += kGroupPoints) {
      const size_t size = std::min(kGroupPoints, unresolved.size() - first);
      for (size_t p = 0; p < size; p++) std::copy_n(points + unresolved[first + p] * stride, dim, &group[p * dim]);
      WidestBestOfPanels<true>()(plain_panels_.data(), ntotal, dim, group.data(), size, found, scores);
      for (size_t p = 0; p < size; p++) labels[unresolved[first + p]] = found[p];
    }
  }

 private:
  // Gives the squared norm of `centred`.
  [[gnu::always_inline]] float Centre(const float* point, float* centred) const {
    using Four = float __attribute__((vector_size(16), aligned(4), may_alias));
    const size_t dim = d;
    const float* const origin = origin_.data();
    float norm = 0;
    size_t i = 0;
    if (dim >= 4) {
      Four squares = {};
      for (; i + 4 <= dim; i += 4) {
        const Four values = *reinterpret_cast<const Four*>(point + i) - *reinterpret_cast<const Four*>(origin + i);
        *reinterpret_cast<Four*>(centred + i) = values;
        squares += values * values;
      }
      norm = (squares[0] + squares[1]) + (squares[2] + squares[3]);
    }
    for (; i < dim; i++) {
      centred[i] = point[i] - origin[i];
      norm += centred[i] * centred[i];
    }
    return norm;
  }

  // `panels_` has the centroids as seen from `origin_`, and `plain_panels_` has them as they are.
  std::vector<float> centroids_, origin_, panels_, plain_panels_;
};

}  // namespace boxwood
