// Adds nodes in waves. Each node of a wave chooses its links in the graph as it stood before the wave, and the links
// back are then made in order. So the graph is the same on any number of threads, and needs no locks.
#pragma once
#include <numeric>
#include <random>
#include <tuple>

#include "graph.h"

namespace boxwood {

// The nodes of a wave cannot see each other, so a wave is a small, random part of the graph.
constexpr size_t kNodesPerWaveNode = 100;
constexpr size_t kLargestWave = 2048;
// A smaller wave is not worth waking other threads for.
constexpr size_t kSmallestSharedWave = 32;

struct BackLink {
  int from, level, to;
  bool operator<(const BackLink& other) const {
    return std::tie(from, level, to) < std::tie(other.from, other.level, other.to);
  }
};

inline void LinkBack(const Walker& walker, const BackLink& link) {
  const auto links = walker.Links(link.from, link.level);
  if (links.back() < 0) return void(*std::find(links.begin(), links.end(), -1) = link.to);
  const float* vector = walker.VectorOf(link.from);
  std::vector<Candidate> candidates{{walker.Cost(vector, link.to), link.to}};
  for (const int node : links) __builtin_prefetch(walker.VectorOf(node));
  for (const int node : links) candidates.push_back({walker.Cost(vector, node), node});
  std::sort(candidates.begin(), candidates.end());
  walker.Choose(candidates, links, true);
}

inline void AddWave(faiss::HNSW& graph, std::vector<Walker>& walkers, std::span<const int> wave) {
  std::vector<std::vector<BackLink>> found(walkers.size());
  const bool shares = wave.size() >= kSmallestSharedWave;
  const auto link_node = [&](int node) {
    const int top = std::min(graph.levels[node] - 1, graph.max_level);
    Walker& walker = walkers[omp_get_thread_num()];
    const float* vector = walker.VectorOf(node);
    for (int level = top, start = walker.Descend(vector, top); level >= 0; level--) {
      const auto& candidates = walker.Explore(vector, start, level, graph.efConstruction);
      start = candidates[0].node;
      walker.Choose(candidates, walker.Links(node, level), false);
      for (const int other : walker.Links(node, level)) {
        if (other >= 0) found[omp_get_thread_num()].push_back({other, level, node});
      }
    }
  };
  InPieces(wave.size(), shares ? 2 : wave.size(),
           [&](size_t begin, size_t end) { std::for_each(&wave[begin], wave.data() + end, link_node); });
  // Each part has the links of its own nodes, so no two threads write one list.
  const size_t parts = shares ? 2 * walkers.size() : 1;
  InPieces(parts, 1, [&](size_t part, size_t) {
    std::vector<BackLink> own;
    for (const auto& links : found) {
      std::copy_if(links.begin(), links.end(), std::back_inserter(own),
                   [&](const BackLink& link) { return unsigned(link.from) % unsigned(parts) == part; });
    }
    std::sort(own.begin(), own.end());
    for (size_t at = 0; at < own.size(); at++) {
      if (at + 8 < own.size()) __builtin_prefetch(&walkers[0].Links(own[at + 8].from, own[at + 8].level).back());
      LinkBack(walkers[0], own[at]);
    }
  });
}

inline void GrowGraph(faiss::IndexHNSW& index, size_t count, const float* vectors) {
  faiss::HNSW& graph = index.hnsw;
  const size_t before = index.ntotal;
  index.storage->add(count, vectors);
  index.ntotal = index.storage->ntotal;
  graph.prepare_level_tab(count);
  UseLargePages(index);
  // Inputs are often sorted, with near vectors side by side.
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), before);
  std::mt19937 random(before);
  for (size_t last = count; last > 1; last--) std::swap(order[last - 1], order[random() % last]);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return graph.levels[a] > graph.levels[b]; });

  std::vector<Walker> walkers(running_job.threads, Walker(index));
  for (size_t done = 0, size; done < count; done += size) {
    const int first = order[done];
    const bool is_new_top = graph.levels[first] - 1 > graph.max_level;
    // Sized by this call's nodes alone: they may all lie where the graph has none yet.
    size = is_new_top ? 1 : std::min({count - done, kLargestWave, 1 + done / kNodesPerWaveNode});
    if (graph.entry_point >= 0) AddWave(graph, walkers, {&order[done], size});
    if (is_new_top) {
      graph.entry_point = first;
      graph.max_level = graph.levels[first] - 1;
    }
  }
}

}  // namespace boxwood
