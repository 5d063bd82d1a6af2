// Retrieval ranks in both directions from one pass over the scores. A rank is a count, so nothing is sorted.
#pragma once
#include <mutex>

#include "screen.h"

namespace boxwood {

// See scan.ts.
struct Standings {
  float* scores;
  uint32_t *better, *tied, *ranks;
  size_t k;
  int32_t* hit_rows;
  float* hit_scores;
  // Each query's best own candidate.
  std::vector<uint32_t> target;

  void Begin() {
    std::fill_n(scores, target.size(), -kInfinity);
    std::fill_n(hit_scores, target.size() * k, -kInfinity);
  }

  // Own candidates must arrive in ascending order.
  void Own(size_t query, uint32_t row, float score) {
    if (score <= scores[query]) return;
    scores[query] = score;
    target[query] = row;
  }

  // A lower score is no hit.
  float Bar(size_t query) const { return k ? hit_scores[query * k + k - 1] : kInfinity; }

  void Add(size_t query, uint32_t row, float score, bool is_own) {
    better[query] += score > scores[query];
    if (score == scores[query] && !is_own) {
      tied[query]++;
      ranks[query] += row < target[query];
    }
    int32_t* rows = hit_rows + query * k;
    float* best = hit_scores + query * k;
    for (size_t at = k; at > 0 && IsBetter({score, row}, {best[at - 1], rows[at - 1]}); at--) {
      if (at < k) best[at] = best[at - 1], rows[at] = rows[at - 1];
      best[at - 1] = score, rows[at - 1] = row;
    }
  }

  void End(bool l2) {
    for (size_t query = 0; query < target.size(); query++) ranks[query] += better[query] + 1;
    for (size_t query = 0; l2 && query < target.size(); query++) scores[query] = -scores[query];
    for (size_t at = 0; l2 && at < target.size() * k; at++) hit_scores[at] = -hit_scores[at];
  }
};

inline void RankBothWays(const Matrix& texts, const Matrix& images, bool l2, std::span<const uint32_t> image_of,
                         Standings& of_texts, Standings& of_images, uint32_t& done, Workers workers) {
  constexpr size_t kTextsAtOnce = 32 * kGroupQueries;
  of_texts.Begin();
  of_images.Begin();
  workers.Share(texts.count, kTextsAtOnce, [&](size_t text, size_t end) {
    for (; text < end; text++) of_texts.Own(text, image_of[text], ExactScore(l2, texts, text, images, image_of[text]));
  });
  for (size_t text = 0; text < texts.count; text++) of_images.Own(image_of[text], text, of_texts.scores[text]);

  const auto blocks = PackAll(images, l2, workers);
  const size_t step = Panels::Capacity(images);
  // A text belongs to one thread. The images of a block are shared, under its lock.
  std::vector<std::mutex> locks(blocks.size());
  workers.Share(texts.count, kTextsAtOnce, [&](size_t begin, size_t end) {
    Rounded queries(texts, end - begin);
    for (size_t text = begin; text < end; text++) queries.Set(text - begin, texts, text, l2);
    std::vector<IntQuad> text_counts(end - begin), image_counts(step / 4);
    std::vector<float> own(step), bars(step);
    for (size_t turn = 0; turn < blocks.size() && !workers.cancel.IsSet(); turn++) {
      const size_t block = (turn + begin / kTextsAtOnce) % blocks.size();
      const size_t first = block * step, count = blocks[block]->size();
      std::unique_lock lock(locks[block]);
      for (size_t at = 0; at < count; at++)
        own[at] = of_images.scores[first + at], bars[at] = of_images.Bar(first + at);
      lock.unlock();
      const auto settle = [&](size_t text, size_t at, IntQuad is_clear) __attribute__((noinline)) {
        for (size_t lane = 0; lane < 4 && at + lane < count; lane++) {
          if (is_clear[lane]) continue;
          const size_t image = first + at + lane;
          const float score = ExactScore(l2, texts, text, images, image);
          of_texts.Add(text, image, score, image_of[text] == image);
          const std::lock_guard guard(locks[block]);
          of_images.Add(image, text, score, image_of[text] == image);
          bars[at + lane] = of_images.Bar(image);
        }
      };
      blocks[block]->Screen(queries, [&](size_t query, size_t at, Estimate estimate) {
        const size_t text = begin + query;
        const Quad least = estimate.score - estimate.slack, most = estimate.score + estimate.slack;
        const Quad image_own = Load<Quad>(&own[at]);
        const IntQuad for_text = least > of_texts.scores[text], for_image = least > image_own;
        const IntQuad is_clear = (for_text | (most < of_texts.scores[text])) & (for_image | (most < image_own)) &
                                 (most < of_texts.Bar(text)) & (most < Load<Quad>(&bars[at]));
        text_counts[query] -= for_text & is_clear;
        image_counts[at / 4] -= for_image & is_clear;
        if (Any(~is_clear)) [[unlikely]]
          settle(text, at, is_clear);
      });
      lock.lock();
      for (size_t at = 0; at < count; at++) of_images.better[first + at] += image_counts[at / 4][at % 4];
      std::ranges::fill(image_counts, IntQuad{});
    }
    for (size_t at = 0; at < 4 * (end - begin); at++) of_texts.better[begin + at / 4] += text_counts[at / 4][at % 4];
    __atomic_fetch_add(&done, end - begin, __ATOMIC_RELAXED);
  });
  of_texts.End(l2);
  of_images.End(l2);
}

}  // namespace boxwood
