// Searching and growing FAISS's HNSW graph over float vectors. The walk is FAISS's own, and finds the same hits, but it
// fetches the vectors of all of a node's neighbours at once, where FAISS 1.7.4 waits for memory at each.
#pragma once
#include <sys/mman.h>

#include <limits>
#include <span>

#include "parts.h"
#include "simd.h"

namespace boxwood {

// Lower is closer: an inner product is held negated.
template <bool kL2>
[[gnu::always_inline]] inline float CostOf(const float* a, const float* b, size_t dim) {
  using Floats = float __attribute__((vector_size(32), aligned(4), may_alias));
  Floats sums[4] = {};
  const auto accumulate = [&](Floats& sum, size_t at) __attribute__((always_inline)) {
    const Floats x = *reinterpret_cast<const Floats*>(a + at), y = *reinterpret_cast<const Floats*>(b + at);
    sum += kL2 ? (x - y) * (x - y) : x * y;
  };
  size_t i = 0;
  for (; i + 32 <= dim; i += 32) {
#pragma GCC unroll 4
    for (size_t s = 0; s < 4; s++) accumulate(sums[s], i + 8 * s);
  }
  for (; i + 8 <= dim; i += 8) accumulate(sums[0], i);
  const Floats v = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  float sum = ((v[0] + v[4]) + (v[1] + v[5])) + ((v[2] + v[6]) + (v[3] + v[7]));
  for (; i < dim; i++) sum += kL2 ? (a[i] - b[i]) * (a[i] - b[i]) : a[i] * b[i];
  // An overflow must not leave a NaN for the sorts.
  return sum != sum ? std::numeric_limits<float>::infinity() : kL2 ? sum : -sum;
}

using CostFunction = float (*)(const float*, const float*, size_t);

template <bool kL2>
CostFunction ChooseCost() {
#ifdef BOXWOOD_X86
  struct Avx2 {
    BOXWOOD_AVX2 static float Cost(const float* a, const float* b, size_t dim) { return CostOf<kL2>(a, b, dim); }
  };
  if (SimdLevel() != Simd::kPlain) return Avx2::Cost;
#endif
  return [](const float* a, const float* b, size_t dim) { return CostOf<kL2>(a, b, dim); };
}

struct Candidate {
  float cost;
  int node;
  bool expanded = false;
  bool operator<(const Candidate& other) const { return cost != other.cost ? cost < other.cost : node < other.node; }
};

// Null unless the index is a graph over plain vectors, by a metric known here.
inline faiss::IndexHNSW* FlatGraph(faiss::Index* index) {
  auto* graph = As<faiss::IndexHNSWFlat>(index);
  return graph && As<faiss::IndexFlat>(graph->storage) && graph->metric_type <= faiss::METRIC_L2 ? graph : nullptr;
}

// A walk jumps all over memory, and with small pages each jump also misses the address cache. Linux 6.1 and later can
// move memory to large pages; elsewhere this does nothing.
template <typename Items>
void UseLargePages([[maybe_unused]] const Items& items) {
#ifdef __linux__
  constexpr int kMadviseCollapse = 25;
  constexpr uintptr_t kPageBytes = 2 << 20;
  const uintptr_t begin = (uintptr_t(items.data()) + kPageBytes - 1) & -kPageBytes;
  const uintptr_t end = uintptr_t(items.data() + items.size()) & -kPageBytes;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, kMadviseCollapse);
#endif
}

inline void UseLargePages(faiss::IndexHNSW& index) {
  UseLargePages(As<faiss::IndexFlat>(index.storage)->codes);
  UseLargePages(index.hnsw.neighbors);
}

// One thread's view of a graph.
class Walker {
 public:
  explicit Walker(faiss::IndexHNSW& index)
      : graph_(index.hnsw),
        vectors_(As<faiss::IndexFlat>(index.storage)->get_xb()),
        dim_(index.d),
        cost_(index.metric_type == faiss::METRIC_L2 ? ChooseCost<true>() : ChooseCost<false>()),
        seen_(index.storage->ntotal / 64 + 1) {}

  const float* VectorOf(size_t node) const { return vectors_ + node * dim_; }
  float Cost(const float* query, int node) const { return cost_(query, VectorOf(node), dim_); }

  // Unused slots hold -1, and come last.
  std::span<int> Links(int node, int level) const {
    const auto& widths = graph_.cum_nneighbor_per_level;
    return {graph_.neighbors.data() + graph_.offsets[node] + widths[level], size_t(widths[level + 1] - widths[level])};
  }

  // From the entry point, greedily, to where a search of `level` starts.
  int Descend(const float* query, int level) {
    int node = graph_.entry_point;
    for (int above = graph_.max_level; above > level; above--) node = Explore(query, node, above, 1)[0].node;
    return node;
  }

  // The best `width` nodes that a walk from `start` finds, best first.
  std::vector<Candidate>& Explore(const float* query, int start, int level, size_t width) {
    best_.assign(1, {Cost(query, start), start});
    size_t seen_count = 0;
    See({&start, 1}, seen_count);
    for (size_t next = 0; next < best_.size();) {
      best_[next].expanded = true;
      const auto fresh = See(Links(best_[next].node, level), seen_count);
      if (next + 1 < best_.size()) __builtin_prefetch(Links(best_[next + 1].node, level).data());
      for (const int node : fresh) Fetch(node, 0, 32);
      // Computes all distances before comparing any, so that no mispredicted branch interrupts the loads.
      if (costs_.size() < fresh.size()) costs_.resize(fresh.size());
      for (size_t at = 0; at < fresh.size(); at++) {
        if (at + 2 < fresh.size()) Fetch(fresh[at + 2], 32, 256);
        costs_[at] = Cost(query, fresh[at]);
      }
      for (size_t at = 0; at < fresh.size(); at++) {
        const Candidate found{costs_[at], fresh[at]};
        if (best_.size() == width) {
          if (found.cost >= best_.back().cost) continue;
          best_.pop_back();
        }
        const size_t place = std::upper_bound(best_.begin(), best_.end(), found) - best_.begin();
        best_.insert(best_.begin() + place, found);
        next = std::min(next, place);
      }
      while (next < best_.size() && best_[next].expanded) next++;
    }
    for (size_t at = 0; at < seen_count; at++) seen_[visited_[at] / 64] = 0;
    return best_;
  }

  // Fills `links` from sorted candidates. If there are too many, it skips those closer to a kept link than to the node.
  void Choose(const std::vector<Candidate>& candidates, std::span<int> links, bool always_prune) const {
    const bool prunes = always_prune || candidates.size() > links.size();
    auto end = links.begin();
    for (const auto& candidate : candidates) {
      const auto covers = [&](int kept) { return Cost(VectorOf(candidate.node), kept) < candidate.cost; };
      if (end != links.end() && !(prunes && std::any_of(links.begin(), end, covers))) *end++ = candidate.node;
    }
    std::fill(end, links.end(), -1);
  }

 private:
  // Those of `nodes` that were not seen before. They join the first `count` of `visited_`.
  std::span<const int> See(std::span<const int> nodes, size_t& count) {
    if (visited_.size() < count + nodes.size()) visited_.resize(2 * (count + nodes.size()));
    const size_t first = count;
    for (const int node : nodes) {
      if (node < 0) break;
      visited_[count] = node;
      count += ~seen_[node >> 6] >> (node & 63) & 1;
      seen_[node >> 6] |= uint64_t{1} << (node & 63);
    }
    return {visited_.data() + first, count - first};
  }

  // GCC drops a call to a function that only prefetches, as one without effect.
  [[gnu::always_inline]] void Fetch(int node, size_t from, size_t to) const {
    for (size_t i = from; i < std::min(to, dim_); i += 16) __builtin_prefetch(VectorOf(node) + i);
  }

  faiss::HNSW& graph_;
  const float* vectors_;
  size_t dim_;
  CostFunction cost_;
  std::vector<uint64_t> seen_;
  std::vector<int> visited_;
  std::vector<float> costs_;
  std::vector<Candidate> best_;
};

inline void SearchGraph(faiss::IndexHNSW& index, size_t count, const float* queries, size_t k, float* scores,
                        int64_t* labels) {
  Walker walker(index);
  const float sign = index.metric_type == faiss::METRIC_L2 ? 1 : -1;
  for (size_t q = 0; q < count; q++) {
    const float* query = queries + q * index.d;
    const auto& best = walker.Explore(query, walker.Descend(query, 0), 0, std::max<size_t>(k, index.hnsw.efSearch));
    for (size_t rank = 0; rank < k; rank++) {
      scores[q * k + rank] = sign * (rank < best.size() ? best[rank].cost : std::numeric_limits<float>::max());
      labels[q * k + rank] = rank < best.size() ? best[rank].node : -1;
    }
  }
}

}  // namespace boxwood
