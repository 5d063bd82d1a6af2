// The steps of finding near duplicates. scan.ts describes their arguments.
#pragma once
#include <numeric>
#include <string_view>

#include "screen.h"

namespace boxwood {

inline void FirstCopies(const Matrix& matrix, bool l2, float bound, std::span<uint32_t> firsts, std::span<float> own,
                        CancelFlag cancel) {
  struct Slot {
    uint32_t hash, row_after;
  };
  std::vector<Slot> slots(matrix.count * 3 / 2 + 1);
  const auto bytes_of = [&](size_t row) {
    return std::string_view(reinterpret_cast<const char*>(matrix.Row(row)), matrix.row_bytes());
  };
  for (uint32_t row = 0; row < matrix.count && !cancel.IsSet(); row++) {
    firsts[row] = row;
    own[row] = ExactScore(l2, matrix, row, matrix, row);
    if (!(own[row] >= bound)) continue;
    const uint64_t hash = std::hash<std::string_view>()(bytes_of(row));
    const uint32_t check = hash >> 32;
    size_t at = hash % slots.size();
    while (slots[at].row_after && (slots[at].hash != check || bytes_of(slots[at].row_after - 1) != bytes_of(row))) {
      at = (at + 1) % slots.size();
    }
    if (!slots[at].row_after) slots[at] = {check, row + 1};
    firsts[row] = slots[at].row_after - 1;
  }
}

// The places of the k highest scores, best first. `scores` is padded with NaN to whole quads.
inline void BestOf(std::span<const float> scores, std::span<uint32_t> best, std::vector<Hit>& hits) {
  // Of the maxima of some disjoint parts, the k-th highest is a bar that few scores pass.
  const size_t k = best.size(), parts = RoundUp(2 * k, 4);
  std::vector<float> maxima(parts, -kInfinity);
  for (size_t part = 0; part < parts; part += 4) {
    Quad most = Load<Quad>(&maxima[part]);
    for (size_t at = part; at < scores.size(); at += parts) {
      const Quad next = Load<Quad>(&scores[at]);
      most = next > most ? next : most;
    }
    std::memcpy(&maxima[part], &most, sizeof most);
  }
  std::nth_element(maxima.begin(), maxima.begin() + k - 1, maxima.end(), std::greater());
  const float bar = maxima[k - 1];
  hits.clear();
  for (uint32_t at = 0; at < scores.size(); at += 4) {
    if (!Any(Load<Quad>(&scores[at]) >= bar)) continue;
    for (uint32_t place = at; place < at + 4; place++) {
      if (scores[place] >= bar) hits.push_back({scores[place], place});
    }
  }
  std::sort(hits.begin(), hits.end(), [](const Hit& a, const Hit& b) { return IsBetter(a, b); });
  for (size_t rank = 0; rank < k; rank++) best[rank] = hits[rank].row;
}

inline void NearestCentres(const Matrix& matrix, std::span<const uint32_t> rows, const Matrix& centres,
                           std::span<uint32_t> nearest, Workers workers) {
  constexpr size_t kRowsAtOnce = 4 * kGroupQueries;
  const auto blocks = PackAll(centres, true, workers);
  const size_t k = nearest.size() / rows.size(), width = RoundUp(centres.count, 4), step = Panels::Capacity(centres);
  workers.Share(rows.size(), 16 * kRowsAtOnce, [&](size_t begin, size_t end) {
    std::vector<float> scores(kRowsAtOnce * width);
    std::vector<Hit> hits;
    for (; begin < end && !workers.cancel.IsSet(); begin += kRowsAtOnce) {
      Rounded queries(matrix, std::min(kRowsAtOnce, end - begin));
      for (size_t q = 0; q < queries.scales.size(); q++) queries.Set(q, matrix, rows[begin + q], true);
      for (size_t block = 0; block < blocks.size(); block++) {
        blocks[block]->Screen(queries, [to = &scores[block * step], width](size_t q, size_t at, Estimate estimate) {
          // An unknown score comes last.
          const Quad known = estimate.score > -kInfinity ? estimate.score : Quad{} - kInfinity;
          std::memcpy(to + q * width + at, &known, sizeof known);
        });
      }
      for (size_t q = 0; q < queries.scales.size(); q++) {
        const auto own = std::span(scores).subspan(q * width, width);
        std::fill(own.begin() + centres.count, own.end(), kUnknown);
        BestOf(own, nearest.subspan((begin + q) * k, k), hits);
      }
    }
  });
}

struct PairSearch {
  Matrix queries, candidates;
  bool l2;
  float bound;
  bool is_one_set;
  std::span<const uint32_t> rows, probes;
  std::span<const int32_t> homes;
  size_t clusters;
};

struct PairLists {
  std::span<uint32_t> starts, rows;
  std::span<float> scores;
};

// For each cluster, ascending, the items that name it. An item has `each` names, and a negative one is passed over.
class Members {
 public:
  template <typename Name>
  Members(std::span<const Name> names, size_t each, size_t clusters) : starts_(clusters + 2) {
    for (const int32_t name : names) starts_[std::max(name, -1) + 2] += name >= 0;
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    for (uint32_t at = 0, item = 0; at < names.size(); item++) {
      for (const int32_t name : names.subspan(at, each)) {
        if (name >= 0) items_[starts_[name + 1]++] = item;
      }
      at += each;
    }
  }

  std::span<const uint32_t> Of(size_t cluster) const {
    return std::span(items_).subspan(starts_[cluster], starts_[cluster + 1] - starts_[cluster]);
  }

 private:
  std::vector<uint32_t> starts_, items_;
};

inline void ClosePairs(const PairSearch& search, PairLists lists, Workers workers) {
  // Keeps each task short, whatever the clusters' sizes.
  constexpr size_t kQueriesAtOnce = 4096;
  const auto rows = search.rows;
  Rounded queries(search.queries, rows.size());
  workers.Share(rows.size(), 1024, [&](size_t at, size_t end) {
    for (; at < end; at++) queries.Set(at, search.queries, rows[at], search.l2);
  });
  const Members members(search.is_one_set ? search.homes.first(rows.back()) : search.homes, 1, search.clusters);
  const Members visitors(search.probes, search.probes.size() / rows.size(), search.clusters);

  struct Pair {
    uint32_t query, row;
    float score;
  };
  struct Task {
    std::span<const uint32_t> queries, members;
    std::vector<Pair> found;
  };
  std::vector<Task> tasks;
  const size_t step = Panels::Capacity(search.candidates);
  for (size_t cluster = 0; cluster < search.clusters; cluster++) {
    const auto own = members.Of(cluster), asking = visitors.Of(cluster);
    for (size_t at = 0; at < own.size(); at += step) {
      const auto is_early = [&](uint32_t query) { return search.is_one_set && rows[query] <= own[at]; };
      size_t first = std::ranges::partition_point(asking, is_early) - asking.begin();
      for (; first < asking.size(); first += kQueriesAtOnce) {
        tasks.push_back({asking.subspan(first, std::min(kQueriesAtOnce, asking.size() - first)),
                         own.subspan(at, std::min(step, own.size() - at)),
                         {}});
      }
    }
  }

  std::atomic<size_t> total = 0;
  workers.Share(tasks.size(), 1, [&](size_t number, size_t) {
    if (total > lists.rows.size()) return;
    Task& task = tasks[number];
    const auto own = task.members;
    const auto settle = [&](uint32_t query, size_t at, IntQuad is_far) __attribute__((noinline)) {
      for (size_t lane = 0; lane < 4 && at + lane < own.size(); lane++) {
        const uint32_t row = own[at + lane];
        if (is_far[lane] || (search.is_one_set && row >= rows[query])) continue;
        const float score = ExactScore(search.l2, search.queries, rows[query], search.candidates, row);
        if (score >= search.bound) task.found.push_back({query, row, score});
      }
    };
    const Panels panels(search.candidates, search.l2, own.size(), [&](size_t at) { return own[at]; });
    panels.Screen(
        queries, task.queries.size(), [&](size_t at) { return task.queries[at]; },
        [&](size_t query) -> size_t {
          return search.is_one_set ? std::ranges::lower_bound(own, rows[query]) - own.begin() : own.size();
        },
        [&, bound = search.bound](size_t query, size_t at, Estimate estimate) {
          const IntQuad is_far = estimate.score + estimate.slack < bound;
          if (Any(~is_far)) [[unlikely]]
            settle(query, at, is_far);
        });
    total += task.found.size();
  });

  if (total > lists.rows.size()) return void(lists.starts.back() = lists.rows.size() + 1);
  for (const Task& task : tasks) {
    for (const Pair& pair : task.found) lists.starts[pair.query]++;
  }
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  for (const Task& task : tasks) {
    for (const Pair& pair : task.found) {
      const uint32_t at = --lists.starts[pair.query];
      lists.rows[at] = pair.row;
      lists.scores[at] = pair.score;
    }
  }
}

}  // namespace boxwood
