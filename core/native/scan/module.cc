// Exact top-k search over rows in memory or in a mapped file. It needs no library.
#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <future>
#include <numeric>

#include "job.h"
#include "scan.h"

namespace boxwood {
namespace {

// A packed block stays in the second-level cache while every query passes over it.
constexpr size_t kBlockBytes = 128 << 10;
// Threads take this much at a time when there is one query, so that each reads long runs.
constexpr size_t kRunBytes = 4 << 20;
// Fewer multiplications than this take less time than starting a thread.
constexpr size_t kWorkPerThread = 1 << 20;

// Calls work(thread) on each of `threads` threads, this one included, and passes on an exception.
void OnThreads(size_t threads, const std::function<void(size_t)>& work) {
  std::vector<std::future<void>> others;
  for (size_t thread = 1; thread < threads; thread++) others.push_back(std::async(std::launch::async, work, thread));
  work(0);
  for (auto& other : others) other.get();
}

void Search(Scan scan, size_t count, size_t k, size_t threads, float* scores, int64_t* rows, CancelFlag cancel) {
  AlignedFloats padded(scan.query_count * scan.stride);
  std::vector<float> half_norms(scan.query_count);
  for (size_t q = 0; q < scan.query_count; q++) {
    const float* query = scan.queries + q * scan.dim;
    std::copy_n(query, scan.dim, padded.data() + q * scan.stride);
    if (scan.l2) half_norms[q] = HalfNormAtLeast(std::inner_product(query, query + scan.dim, query, 0.0), scan.dim);
  }
  scan.half_norms = half_norms.data();
  scan.queries = padded.data();

  const bool packs = scan.query_count > 1;
  const size_t tile_bytes = kTileRows * scan.stride * sizeof(float);
  const size_t step = kTileRows * std::max<size_t>(1, (packs ? kBlockBytes : kRunBytes) / tile_bytes);
  threads = std::min({threads, 1 + count / step, 1 + count * scan.dim * scan.query_count / kWorkPerThread});
  std::vector<std::vector<TopK>> best(threads);
  std::atomic<size_t> next = 0;
  OnThreads(threads, [&](size_t thread) {
    best[thread].assign(scan.query_count, TopK(k));
    AlignedFloats packed(packs ? step * scan.stride : 0), norms(packs ? step : 0);
    for (size_t begin; (begin = next.fetch_add(step)) < count && !cancel.IsSet();) {
      ScanRows(scan, begin, std::min(count, begin + step), {packed.data(), norms.data()}, best[thread].data());
    }
  });

  next = 0;
  OnThreads(std::min(threads, scan.query_count), [&](size_t) {
    for (size_t q; (q = next++) < scan.query_count;) {
      for (size_t thread = 1; thread < threads; thread++) best[0][q].Absorb(best[thread][q]);
      const auto& hits = best[0][q].Sorted();
      for (size_t rank = 0; rank < k; rank++) {
        const Hit hit = rank < hits.size() ? hits[rank] : Hit{-std::numeric_limits<float>::max(), -1};
        scores[q * k + rank] = scan.l2 ? -hit.score : hit.score;
        rows[q * k + rank] = hit.row;
      }
    }
  });
}

// (codes, bytesPerValue, dim, l2, queries, scores, rows, threads, cancel). The outputs' length gives k.
Napi::Value SearchJob(const Napi::CallbackInfo& info) {
  const auto codes = BytesOf(info[0]);
  const size_t value_bytes = SizeOf(info[1]), dim = SizeOf(info[2]), threads = SizeOf(info[7]);
  const auto queries = ElementsOf<float>(info[4]), scores = ElementsOf<float>(info[5]);
  const auto rows = ElementsOf<int64_t>(info[6]);
  const size_t query_count = dim ? queries.size() / dim : 0;
  if ((value_bytes != 2 && value_bytes != 4) || !query_count || !threads || queries.size() % dim ||
      rows.size() != scores.size() || rows.size() < query_count || rows.size() % query_count) {
    throw Napi::RangeError::New(info.Env(), "the arrays of a search do not fit together");
  }
  constexpr size_t kLineFloats = kCacheLine / sizeof(float);
  const size_t stride = (dim + kLineFloats - 1) / kLineFloats * kLineFloats;
  const Scan scan{codes.data(), value_bytes == 2, dim, info[3].ToBoolean(), queries.data(), query_count, stride, {}};
  return StartJob(info, [=](CancelFlag cancel) {
    const size_t count = codes.size() / (dim * value_bytes);
    Search(scan, count, rows.size() / query_count, threads, scores.data(), rows.data(), cancel);
  });
}

// (descriptor, size). The mapping is read-only, and ends when the buffer is collected.
Napi::Value MapFile(const Napi::CallbackInfo& info) {
  const size_t size = SizeOf(info[1]);
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, SizeOf(info[0]), 0);
  if (start == MAP_FAILED) {
    const auto error = Napi::Error::New(info.Env(), std::string("it cannot be mapped: ") + std::strerror(errno));
    error.Set("syscall", "mmap");
    throw error;
  }
  return Napi::ArrayBuffer::New(info.Env(), start, size, [size](Napi::Env, void* data) { munmap(data, size); });
}

// (bytes, threads, cancel). Touches each page of a mapping, so that the first search does not wait for the disk.
Napi::Value Preload(const Napi::CallbackInfo& info) {
  const auto bytes = BytesOf(info[0]);
  const size_t threads = std::min(SizeOf(info[1]), 1 + bytes.size() / kRunBytes);
  return StartJob(info, [=](CancelFlag cancel) {
    OnThreads(threads, [&](size_t thread) {
      const volatile uint8_t* data = bytes.data();
      const size_t end = bytes.size() * (thread + 1) / threads;
      for (size_t at = bytes.size() * thread / threads; at < end && !cancel.IsSet(); at += kPageBytes) data[at];
    });
  });
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports["search"] = Napi::Function::New(env, SearchJob);
  exports["mapFile"] = Napi::Function::New(env, MapFile);
  exports["preload"] = Napi::Function::New(env, Preload);
  return exports;
}

}  // namespace

NODE_API_MODULE(scan, Init)

}  // namespace boxwood
