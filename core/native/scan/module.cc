// Exact search, ranks and close pairs over rows in memory or in a mapped file. It needs no library.
#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <numeric>

#include "close-pairs.h"
#include "job.h"
#include "ranks.h"
#include "scan.h"

namespace boxwood {
namespace {

// Threads take this much at a time when there is one query, so that each reads long runs.
constexpr size_t kRunBytes = 4 << 20;
// Fewer multiplications than this take less time than starting a thread.
constexpr size_t kWorkPerThread = 1 << 20;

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

// From the first five arguments: (codes, bytesPerValue, dim, l2, queries).
Scan ScanOf(const Napi::CallbackInfo& info) {
  constexpr size_t kLineFloats = kCacheLine / sizeof(float);
  const size_t value_bytes = SizeOf(info[1]), dim = SizeOf(info[2]);
  const auto queries = ElementsOf<float>(info[4]);
  if ((value_bytes != 2 && value_bytes != 4) || !dim || queries.empty() || queries.size() % dim) {
    throw Napi::RangeError::New(info.Env(), "the queries do not fit the rows");
  }
  const size_t stride = (dim + kLineFloats - 1) / kLineFloats * kLineFloats, count = queries.size() / dim;
  return {BytesOf(info[0]).data(), value_bytes == 2, dim, info[3].ToBoolean(), queries.data(), count, stride, {}};
}

// (codes, bytesPerValue, dim, l2, queries, scores, rows, threads, cancel). The outputs' length gives k.
Napi::Value SearchJob(const Napi::CallbackInfo& info) {
  const Scan scan = ScanOf(info);
  const auto scores = ElementsOf<float>(info[5]);
  const auto rows = ElementsOf<int64_t>(info[6]);
  const size_t count = BytesOf(info[0]).size() / (scan.dim * SizeOf(info[1])), threads = SizeOf(info[7]);
  if (!threads || rows.size() != scores.size() || rows.empty() || rows.size() % scan.query_count) {
    throw Napi::RangeError::New(info.Env(), "the arrays of a search do not fit together");
  }
  return StartJob(info, [=](CancelFlag cancel) {
    Search(scan, count, rows.size() / scan.query_count, threads, scores.data(), rows.data(), cancel);
  });
}

// (codes, bytesPerValue, dim, l2, queries, positions, rows, scores, labels, threads, cancel). Each shortlist of a GPU
// is gathered and scanned, so its scores are those of a search on the CPU.
Napi::Value Rescore(const Napi::CallbackInfo& info) {
  const Scan all = ScanOf(info);
  const auto positions = ElementsOf<uint32_t>(info[5]), rows = ElementsOf<uint32_t>(info[6]);
  const auto scores = ElementsOf<float>(info[7]);
  const auto labels = ElementsOf<int64_t>(info[8]);
  const size_t width = rows.size() / positions.size(), k = scores.size() / all.query_count;
  const size_t row_bytes = all.dim * SizeOf(info[1]), row_count = BytesOf(info[0]).size() / row_bytes;
  const size_t threads = std::min(SizeOf(info[9]), 1 + rows.size() * all.dim / kWorkPerThread);
  return StartJob(info, [=](CancelFlag cancel) {
    OnThreads(threads, [&](size_t thread) {
      AlignedFloats query(all.stride);
      std::vector<uint8_t> codes(width * row_bytes);
      const Scan one{codes.data(), all.halves, all.dim, all.l2, query.data(), 1, all.stride, {}};
      for (size_t list = thread; list < positions.size() && !cancel.IsSet(); list += threads) {
        const auto given = rows.subspan(list * width, width);
        std::vector<uint32_t> listed(given.begin(),
                                     std::ranges::find_if(given, [&](auto row) { return row >= row_count; }));
        std::ranges::sort(listed);
        for (size_t at = 0; at < listed.size(); at++) {
          std::memcpy(&codes[at * row_bytes], all.codes + listed[at] * row_bytes, row_bytes);
        }
        std::copy_n(all.queries + positions[list] * all.dim, all.dim, query.data());
        TopK best(k);
        ScanRows(one, 0, listed.size(), {}, &best);
        for (size_t slot = positions[list] * k; const Hit& hit : best.Sorted()) {
          scores[slot] = all.l2 ? -hit.score : hit.score;
          labels[slot++] = listed[hit.row];
        }
      }
    });
  });
}

// From { bytes, dtype, shape }.
Matrix MatrixOf(const Napi::Value& value) {
  const auto array = value.As<Napi::Object>();
  const auto shape = array.Get("shape").As<Napi::Array>();
  const bool halves = array.Get("dtype").ToString().Utf8Value() == "float16";
  return {BytesOf(array.Get("bytes")).data(), SizeOf(shape.Get(0u)), SizeOf(shape.Get(1u)), halves};
}

template <typename T>
std::span<T> Field(const Napi::Value& object, const char* name) {
  return ElementsOf<T>(object.As<Napi::Object>().Get(name));
}

// The calls from here to FindPairs are described in scan.ts.
Napi::Value CountExtremes(const Napi::CallbackInfo& info) {
  const Matrix matrix = MatrixOf(info[0]);
  const auto count = ElementsOf<uint32_t>(info[1]);
  return StartJob(info, [=](CancelFlag cancel) {
    for (size_t row = 0; row < matrix.count && !cancel.IsSet(); row++) count[0] += !SquaredNorm(matrix, row);
  });
}

Napi::Value RankJob(const Napi::CallbackInfo& info) {
  const auto side = [](const Napi::Value& value) {
    const auto scores = Field<float>(value, "scores"), hit_scores = Field<float>(value, "hitScores");
    return Standings{scores.data(),
                     Field<uint32_t>(value, "better").data(),
                     Field<uint32_t>(value, "tied").data(),
                     Field<uint32_t>(value, "ranks").data(),
                     hit_scores.size() / scores.size(),
                     Field<int32_t>(value, "hitRows").data(),
                     hit_scores.data(),
                     std::vector<uint32_t>(scores.size())};
  };
  return StartJob(info,
                  [texts = MatrixOf(info[0]), images = MatrixOf(info[1]), l2 = info[2].ToBoolean().Value(),
                   image_of = ElementsOf<uint32_t>(info[3]), of_texts = side(info[4]), of_images = side(info[5]),
                   done = ElementsOf<uint32_t>(info[6]).data(), threads = SizeOf(info[7])](CancelFlag cancel) mutable {
                    RankBothWays(texts, images, l2, image_of, of_texts, of_images, *done, {threads, cancel});
                  });
}

Napi::Value FindCopies(const Napi::CallbackInfo& info) {
  return StartJob(
      info, [matrix = MatrixOf(info[0]), l2 = info[1].ToBoolean().Value(), bound = info[2].ToNumber().FloatValue(),
             firsts = ElementsOf<uint32_t>(info[3]), scores = ElementsOf<float>(info[4])](CancelFlag cancel) {
        FirstCopies(matrix, l2, bound, firsts, scores, cancel);
      });
}

Napi::Value FindCentres(const Napi::CallbackInfo& info) {
  return StartJob(info, [matrix = MatrixOf(info[0]), rows = ElementsOf<uint32_t>(info[1]), centres = MatrixOf(info[2]),
                         nearest = ElementsOf<uint32_t>(info[3]), threads = SizeOf(info[4])](CancelFlag cancel) {
    NearestCentres(matrix, rows, centres, nearest, {threads, cancel});
  });
}

Napi::Value FindPairs(const Napi::CallbackInfo& info) {
  const auto given = info[0].As<Napi::Object>();
  const PairSearch search{MatrixOf(given.Get("queries")),    MatrixOf(given.Get("candidates")),
                          given.Get("l2").ToBoolean(),       given.Get("bound").ToNumber().FloatValue(),
                          given.Get("isOneSet").ToBoolean(), Field<uint32_t>(given, "rows"),
                          Field<uint32_t>(given, "probes"),  Field<int32_t>(given, "homes"),
                          SizeOf(given.Get("clusters"))};
  const PairLists lists{Field<uint32_t>(info[1], "starts"), Field<uint32_t>(info[1], "rows"),
                        Field<float>(info[1], "scores")};
  return StartJob(info,
                  [=, threads = SizeOf(info[2])](CancelFlag cancel) { ClosePairs(search, lists, {threads, cancel}); });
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
  exports["rescore"] = Napi::Function::New(env, Rescore);
  exports["countExtremes"] = Napi::Function::New(env, CountExtremes);
  exports["rank"] = Napi::Function::New(env, RankJob);
  exports["findCopies"] = Napi::Function::New(env, FindCopies);
  exports["findCentres"] = Napi::Function::New(env, FindCentres);
  exports["findPairs"] = Napi::Function::New(env, FindPairs);
  exports["mapFile"] = Napi::Function::New(env, MapFile);
  exports["preload"] = Napi::Function::New(env, Preload);
  return exports;
}

}  // namespace

NODE_API_MODULE(scan, Init)

}  // namespace boxwood
