// Scores a GPU's shortlists again, from the original values. In JavaScript this would take longer than the GPU's part.
#include <algorithm>
#include <cstring>
#include <thread>

#include "half.h"
#include "job.h"
#include "simd.h"

namespace boxwood {
namespace {

constexpr size_t kLanes = 16;
// Less work than this takes less time than starting a thread.
constexpr size_t kValuesPerThread = 1 << 20;

#ifdef BOXWOOD_X86
BOXWOOD_AVX2 size_t WidenAvx2(const uint8_t* halves, float* floats, size_t count) {
  for (size_t i = 0; i + 8 <= count; i += 8) {
    _mm256_storeu_ps(floats + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i_u*>(halves + i * 2))));
  }
  return count - count % 8;
}
#endif

void Widen(const uint8_t* halves, float* floats, size_t count) {
  size_t i = 0;
#ifdef BOXWOOD_X86
  if (SimdLevel() != Simd::kPlain) i = WidenAvx2(halves, floats, count);
#endif
  for (; i < count; i++) floats[i] = HalfToFloat(Load<uint16_t>(halves, i));
}

// Higher is closer. `length` is a multiple of kLanes.
template <bool kL2>
float Closeness(const float* a, const float* b, size_t length) {
  float sums[kLanes] = {}, total = 0;
  for (size_t i = 0; i < length; i += kLanes) {
    for (size_t lane = 0; lane < kLanes; lane++) {
      const float x = a[i + lane], y = b[i + lane];
      sums[lane] += kL2 ? (x - y) * (x - y) : x * y;
    }
  }
  for (const float sum : sums) total += sum;
  return kL2 ? -total : total;
}

// (codes, bytesPerValue, dim, l2, queries, positions, rows, scores, labels, threads, cancel)
Napi::Value Rescore(const Napi::CallbackInfo& info) {
  const auto codes = BytesOf(info[0]);
  const size_t value_bytes = SizeOf(info[1]), dim = SizeOf(info[2]);
  const bool l2 = info[3].ToBoolean();
  const auto queries = ElementsOf<float>(info[4]), scores = ElementsOf<float>(info[7]);
  const auto positions = ElementsOf<uint32_t>(info[5]), rows = ElementsOf<uint32_t>(info[6]);
  const auto labels = ElementsOf<int64_t>(info[8]);
  const size_t width = rows.size() / positions.size(), k = scores.size() / (queries.size() / dim);
  const size_t row_bytes = dim * value_bytes, row_count = codes.size() / row_bytes;
  const size_t threads = std::min(SizeOf(info[9]), 1 + rows.size() * dim / kValuesPerThread);

  return StartJob(info, [=](CancelFlag cancel) {
    const auto work = [&](size_t thread) {
      std::vector<float> query((dim + kLanes - 1) / kLanes * kLanes), values(query.size());
      // Sorted ascending: the closest first, and of equals the earlier row.
      std::vector<std::pair<float, uint32_t>> hits;
      for (size_t list = thread; list < positions.size() && !cancel.IsSet(); list += threads) {
        const size_t position = positions[list];
        std::copy_n(&queries[position * dim], dim, query.data());
        hits.clear();
        for (const uint32_t row : rows.subspan(list * width, width)) {
          if (row >= row_count) break;
          if (value_bytes == 2) Widen(&codes[row * row_bytes], values.data(), dim);
          else std::memcpy(values.data(), &codes[row * row_bytes], row_bytes);
          const float closeness = (l2 ? Closeness<true> : Closeness<false>)(query.data(), values.data(), query.size());
          if (closeness == closeness) hits.emplace_back(-closeness, row);
        }
        std::sort(hits.begin(), hits.end());
        for (size_t rank = 0; rank < std::min(k, hits.size()); rank++) {
          scores[position * k + rank] = l2 ? hits[rank].first : -hits[rank].first;
          labels[position * k + rank] = hits[rank].second;
        }
      }
    };
    std::vector<std::thread> others;
    for (size_t thread = 1; thread < threads; thread++) others.emplace_back(work, thread);
    work(0);
    for (auto& other : others) other.join();
  });
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports["rescore"] = Napi::Function::New(env, Rescore);
  return exports;
}

}  // namespace

NODE_API_MODULE(rescore, Init)

}  // namespace boxwood
