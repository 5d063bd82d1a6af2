// A thin layer over libfaiss 1.7.4 or later. Every long call is a job: (…arguments, threads, cancel) gives a promise.
#include <faiss/impl/AuxIndexStructures.h>
#include <faiss/index_factory.h>
#include <faiss/index_io.h>

#include <memory>
#include <mutex>
#include <numeric>
#include <unordered_map>

#include "codes.h"
#include "fast-scan.h"
#include "grow-graph.h"
#include "pq-search.h"
#include "precision.h"
#include "ranges.h"
#include "streams.h"
#include "train.h"
#include "validate.h"

namespace boxwood {
namespace {

struct CancelHook : faiss::InterruptCallback {
  bool want_interrupt() override { return running_job.cancel.IsSet(); }
};

constexpr size_t kPieceQueries = 64;

struct State {
  std::mutex lock;
  std::unique_ptr<faiss::Index> index;
  // For an IDMap, which has no reverse map of its own. Filled on first use.
  std::unordered_map<int64_t, int64_t> rows_by_id;
  // For refined fast-scan lists. Made on first use.
  std::unique_ptr<ListFinder> finder;
};

// False if the index has no such id.
bool Reconstruct(State& state, int64_t id, float* vector) {
  faiss::Index* index = state.index.get();
  if (auto* map = dynamic_cast<faiss::IndexIDMap*>(index)) {
    if (state.rows_by_id.empty()) {
      for (size_t row = 0; row < map->id_map.size(); row++) state.rows_by_id.emplace(map->id_map[row], row);
    }
    const auto found = state.rows_by_id.find(id);
    if (found == state.rows_by_id.end()) return false;
    id = found->second;
    index = map->index;
  }
  auto* ivf = ListsWithIds(index);
  if (ivf && ivf->direct_map.no()) ivf->set_direct_map_type(faiss::DirectMap::Hashtable);
  const bool hashed = ivf && ivf->direct_map.type == faiss::DirectMap::Hashtable;
  if (hashed ? !ivf->direct_map.hashtable.count(id) : id < 0 || id >= index->ntotal) return false;
  index->reconstruct(id, vector);
  return true;
}

void AddRows(faiss::Index* index, size_t count, const float* vectors) {
  if (auto* graph = FlatGraph(index)) GrowGraph(*graph, count, vectors);
  else index->add(count, vectors);
}

// An index that numbers its own rows gets an id map when it is first given ids that are not those numbers.
void AddNumbered(State& state, std::span<int64_t> ids, const std::function<void(faiss::Index*)>& add_rows) {
  faiss::Index* index = state.index.get();
  auto* map = As<faiss::IndexIDMap>(index);
  state.rows_by_id.clear();
  int64_t row = index->ntotal;
  if (!map && std::all_of(ids.begin(), ids.end(), [&](int64_t id) { return id == row++; })) return add_rows(index);
  if (!map) {
    const int64_t count = std::exchange(index->ntotal, 0);  // The constructor insists on an empty index.
    state.index.reset(map = new faiss::IndexIDMap2(state.index.release()));
    map->own_fields = true;
    index->ntotal = count;
    map->id_map.resize(count);
    std::iota(map->id_map.begin(), map->id_map.end(), 0);
  }
  add_rows(map->index);
  map->id_map.insert(map->id_map.end(), ids.begin(), ids.end());
  map->ntotal = map->index->ntotal;
}

void AddWithIds(State& state, const float* vectors, std::span<int64_t> ids) {
  faiss::Index* index = state.index.get();
  if (!As<faiss::IndexIDMap>(index) && (Find<faiss::IndexIDMap>(index) || ListsWithIds(index))) {
    return index->add_with_ids(ids.size(), vectors, ids.data());
  }
  AddNumbered(state, ids, [&](faiss::Index* numbered) { AddRows(numbered, ids.size(), vectors); });
}

using Searcher = std::function<void(size_t count, const float* queries, size_t k, float* scores, int64_t* rows)>;

// Empty unless the index has refined fast-scan lists that our own code can search.
Searcher FastScanOf([[maybe_unused]] State& state) {
#ifdef BOXWOOD_X86
  if (const auto parts = RefinedLists::Of(state.index.get()); FastScan::Suits(parts)) {
    const auto* flat = As<faiss::IndexFlat>(parts.lists->quantizer);
    if (flat && !state.finder) state.finder = std::make_unique<ListFinder>(*flat);
    return [parts, finder = state.finder.get()](auto... piece) { FastScan(parts, finder).Search(piece...); };
  }
#endif
  return {};
}

// `lists` is there if the index has lists that it can search.
void SearchPiece(faiss::Index* index, PqSearch* lists, const Searcher& fast_scan, size_t count, const float* queries,
                 size_t k, float* scores, int64_t* ids) {
  if (auto* map = As<faiss::IndexIDMap>(index)) {
    SearchPiece(map->index, lists, fast_scan, count, queries, k, scores, ids);
    for (size_t slot = 0; slot < count * k; slot++) ids[slot] = ids[slot] < 0 ? -1 : map->id_map.at(ids[slot]);
  } else if (auto* chain = As<faiss::IndexPreTransform>(index);
             chain && chain->is_trained && (lists || ExpandingFlat(chain->index))) {
    const float* const changed = chain->apply_chain(count, queries);
    const std::unique_ptr<const float[]> owned(changed == queries ? nullptr : changed);
    SearchPiece(chain->index, lists, fast_scan, count, changed, k, scores, ids);
  } else if (lists && As<faiss::IndexIVFPQ>(index)) {
    lists->Search(count, queries, k, scores, ids);
  } else if (fast_scan && As<faiss::IndexRefine>(index)) {
    fast_scan(count, queries, k, scores, ids);
  } else if (auto* graph = FlatGraph(index); graph && graph->ntotal > 0) {
    SearchGraph(*graph, count, queries, k, scores, ids);
  } else if (auto* flat = ExpandingFlat(index)) {
    SearchFlat(*flat, count, queries, k, scores, ids);
  } else {
    index->search(count, queries, k, scores, ids);
  }
}

void ListIds(faiss::Index* index, std::span<int64_t> ids) {
  if (auto* map = Find<faiss::IndexIDMap>(index))
    return void(std::copy(map->id_map.begin(), map->id_map.end(), ids.begin()));
  const auto* ivf = ListsWithIds(index);
  if (!ivf) return std::iota(ids.begin(), ids.end(), 0);
  auto next = ids.begin();
  for (size_t list = 0; list < ivf->nlist; list++) {
    next = std::copy_n(faiss::InvertedLists::ScopedIds(ivf->invlists, list).get(), ivf->get_list_size(list), next);
  }
}

Parameters ParametersIn(const Napi::Value& value) {
  const auto numbers = ElementsOf<double>(value);
  return {numbers[0], numbers[1], numbers[2]};
}

void RequireFit(bool fits) {
  if (!fits) throw Failure("internal", "the arrays of a FAISS call do not fit together");
}

class Index : public Napi::ObjectWrap<Index> {
 public:
  using ObjectWrap::ObjectWrap;

  static Napi::Function Define(Napi::Env env) {
    return DefineClass(env, "Index",
                       {
                           InstanceMethod<&Index::Create>("create"),
                           InstanceMethod<&Index::Read>("read"),
                           InstanceMethod<&Index::Write>("write"),
                           InstanceMethod<&Index::Describe>("describe"),
                           InstanceMethod<&Index::Configure>("configure"),
                           InstanceMethod<&Index::TrainAll>("train"),
                           InstanceMethod<&Index::Transform>("transform"),
                           InstanceMethod<&Index::Centroids>("centroids"),
                           InstanceMethod<&Index::EncodeAll>("encode"),
                           InstanceMethod<&Index::AddAllCodes>("addCodes"),
                           InstanceMethod<&Index::Ids>("ids"),
                           InstanceMethod<&Index::Add>("add"),
                           InstanceMethod<&Index::Search>("search"),
                           InstanceMethod<&Index::ReconstructAll>("reconstruct"),
                           InstanceMethod<&Index::Close>("close"),
                       });
  }

 private:
  // Calls on one index take turns. A job shares the state, so closing never pulls an index from under it.
  Napi::Value Run(const Napi::CallbackInfo& info, bool needs_index, std::function<void(State&)> work) {
    if (!state_) throw Napi::Error::New(info.Env(), "the index is closed");
    const int threads = SizeOf(info[info.Length() - 2]);
    return StartJob(info, [=, state = state_](CancelFlag cancel) {
      const std::lock_guard turn(state->lock);
      if (needs_index && !state->index) throw Failure("internal", "the index has not been created or read");
      running_job = {cancel, threads};
      omp_set_num_threads(threads);
      work(*state);
    });
  }

  // (factory, dim, l2, efConstruction or 0)
  Napi::Value Create(const Napi::CallbackInfo& info) {
    const std::string factory = info[0].As<Napi::String>();
    const int dim = SizeOf(info[1]);
    const auto metric = info[2].ToBoolean() ? faiss::METRIC_L2 : faiss::METRIC_INNER_PRODUCT;
    return Run(info, false, [=, ef_construction = SizeOf(info[3])](State& state) {
      state.index.reset(faiss::index_factory(dim, factory.c_str(), metric));
      // Some types ignore the metric that they are given.
      for (auto* part = state.index.get(); part; part = Inside(part)) {
        if (part->metric_type != metric) throw std::runtime_error("this type works only with --metric l2");
      }
      auto* graph = GraphOf(state.index.get());
      if (graph && ef_construction) graph->hnsw.efConstruction = ef_construction;
    });
  }

  // (descriptor)
  Napi::Value Read(const Napi::CallbackInfo& info) {
    return Run(info, false, [descriptor = SizeOf(info[0])](State& state) {
      DescriptorReader file(descriptor, running_job.cancel);
      state.index.reset(faiss::read_index(&file, faiss::IO_FLAG_READ_ONLY));
      Validate(state.index.get());
      DropCancellingTables(state.index.get());
      if (auto* graph = FlatGraph(Find<faiss::IndexHNSW>(state.index.get()))) UseLargePages(*graph);
      if (const auto refined = RefinedLists::Of(state.index.get())) UseLargePages(refined.fine->codes);
    });
  }

  // (descriptor)
  Napi::Value Write(const Napi::CallbackInfo& info) {
    return Run(info, true, [descriptor = SizeOf(info[0])](State& state) {
      DescriptorWriter file(descriptor, running_job.cancel);
      faiss::write_index(state.index.get(), &file);
    });
  }

  // Not a job: it waits for one that is running.
  Napi::Value Describe(const Napi::CallbackInfo& info) {
    if (!state_ || !state_->index) throw Napi::Error::New(info.Env(), "the index is not open");
    const std::lock_guard turn(state_->lock);
    faiss::Index* index = state_->index.get();
    const auto* ivf = Find<faiss::IndexIVF>(index);
    const auto [nprobe, ef_search, k_factor] = Parameters::Of(index);
    auto facts = Napi::Object::New(info.Env());
    facts["count"] = double(index->ntotal);
    facts["trained"] = index->is_trained;
    facts["lists"] = double(ivf ? ivf->nlist : 0);
    facts["centroidDim"] = HasCentroids(ivf) ? ivf->d : 0;
    facts["codeSize"] = double(CodeSize(index));
    facts["nprobe"] = nprobe;
    facts["efSearch"] = ef_search;
    facts["kFactor"] = k_factor;
    return facts;
  }

  // (parameters)
  Napi::Value Configure(const Napi::CallbackInfo& info) {
    return Run(info, true,
               [parameters = ParametersIn(info[0])](State& state) { parameters.ApplyTo(state.index.get()); });
  }

  // (vectors, seed, transformsOnly, centroids)
  Napi::Value TrainAll(const Napi::CallbackInfo& info) {
    const Training training{int(SizeOf(info[1]) % (1 << 30)), info[2].ToBoolean(), ElementsOf<float>(info[3])};
    return Run(info, true, [training, vectors = ElementsOf<float>(info[0])](State& state) {
      const auto* ivf = Find<faiss::IndexIVF>(state.index.get());
      RequireFit(training.centroids.empty() || (ivf && training.centroids.size() == ivf->nlist * ivf->d));
      RequireScorable(vectors, state.index->d);
      state.finder.reset();
      Train(state.index.get(), {vectors.size() / state.index->d, vectors.data()}, training);
      DropCancellingTables(state.index.get());
    });
  }

  // (vectors, transformed): the vectors as the inverted lists see them.
  Napi::Value Transform(const Napi::CallbackInfo& info) {
    return Run(info, true, [vectors = ElementsOf<float>(info[0]), out = ElementsOf<float>(info[1])](State& state) {
      const auto* ivf = Find<faiss::IndexIVF>(state.index.get());
      Rows rows{vectors.size() / state.index->d, vectors.data()};
      RequireFit(ivf && out.size() == rows.count * ivf->d);
      rows.ApplyAll(state.index.get());
      std::copy_n(rows.values, out.size(), out.data());
    });
  }

  // (centroids)
  Napi::Value Centroids(const Napi::CallbackInfo& info) {
    return Run(info, true, [out = ElementsOf<float>(info[0])](State& state) {
      const auto* ivf = Find<faiss::IndexIVF>(state.index.get());
      RequireFit(ivf && ivf->is_trained && out.size() == ivf->nlist * ivf->d);
      ivf->quantizer->reconstruct_n(0, ivf->nlist, out.data());
    });
  }

  // (vectors, lists, codes)
  Napi::Value EncodeAll(const Napi::CallbackInfo& info) {
    const auto lists = ElementsOf<int64_t>(info[1]);
    return Run(info, true, [lists, vectors = ElementsOf<float>(info[0]), codes = BytesOf(info[2])](State& state) {
      const auto* ivf = ListsTakingCodes(state.index.get());
      const size_t count = vectors.size() / state.index->d;
      RequireFit(ivf && ivf->is_trained && codes.size() == count * CodeSize(state.index.get()));
      RequireFit(lists.empty() || lists.size() == count);
      RequireScorable(vectors, state.index->d);
      Encode(state.index.get(), {count, vectors.data()}, lists, codes.data());
    });
  }

  // (codes, ids)
  Napi::Value AddAllCodes(const Napi::CallbackInfo& info) {
    return Run(info, true, [codes = BytesOf(info[0]), ids = ElementsOf<int64_t>(info[1])](State& state) {
      faiss::Index* index = state.index.get();
      RequireFit(ListsTakingCodes(index) && codes.size() == ids.size() * CodeSize(index));
      const auto refined = RefinedLists::Of(index);
      if (refined) AddNumbered(state, ids, [&](faiss::Index*) { AddRefinedCodes(refined, ids.size(), codes.data()); });
      else AddCodes(index, codes.data(), ids);
    });
  }

  // (vectors, ids)
  Napi::Value Add(const Napi::CallbackInfo& info) {
    return Run(info, true, [vectors = ElementsOf<float>(info[0]), ids = ElementsOf<int64_t>(info[1])](State& state) {
      RequireFit(vectors.size() == ids.size() * state.index->d);
      RequireScorable(vectors, state.index->d);
      const PreciseQuantiser precise(state.index.get());
      AddWithIds(state, vectors.data(), ids);
      RequireFiniteHalves(state.index.get(), ids.size());
    });
  }

  // (ids)
  Napi::Value Ids(const Napi::CallbackInfo& info) {
    return Run(info, true, [ids = ElementsOf<int64_t>(info[0])](State& state) {
      RequireFit(ids.size() == size_t(state.index->ntotal));
      ListIds(state.index.get(), ids);
    });
  }

  // (queries, k, scores, ids, parameters). The parameters hold for this search alone.
  Napi::Value Search(const Napi::CallbackInfo& info) {
    const auto queries = ElementsOf<float>(info[0]), scores = ElementsOf<float>(info[2]);
    const auto ids = ElementsOf<int64_t>(info[3]);
    return Run(info, true, [=, k = SizeOf(info[1]), parameters = ParametersIn(info[4])](State& state) {
      faiss::Index* index = state.index.get();
      const size_t count = queries.size() / index->d;
      RequireFit(scores.size() == count * k && ids.size() == count * k);
      RequireScorable(queries, index->d);
      const std::shared_ptr<void> restore(nullptr,
                                          [index, saved = Parameters::Of(index)](void*) { saved.ApplyTo(index); });
      parameters.ApplyTo(index);
      const auto* suited = PqSearch::Suited(Find<faiss::IndexIVF>(index));
      const auto lists = suited ? std::make_unique<PqSearch>(*suited) : nullptr;
      const Searcher fast_scan = FastScanOf(state);
      const PreciseQuantiser precise(index);
      // Small pieces keep every thread busy, and an exception inside one is an error, where FAISS's own loops abort.
      InPieces(count, kPieceQueries, [&](size_t begin, size_t end) {
        SearchPiece(index, lists.get(), fast_scan, end - begin, &queries[begin * index->d], k, &scores[begin * k],
                    &ids[begin * k]);
      });
      // Rounding can take the distance of a query's own code just below zero.
      if (index->metric_type == faiss::METRIC_L2)
        std::replace_if(scores.begin(), scores.end(), [](float s) { return s < 0; }, 0);
    });
  }

  // (ids, vectors). An unknown id fails with the code `unknown-key` and itself as the message.
  Napi::Value ReconstructAll(const Napi::CallbackInfo& info) {
    return Run(info, true, [ids = ElementsOf<int64_t>(info[0]), vectors = ElementsOf<float>(info[1])](State& state) {
      const size_t dim = state.index->d;
      RequireFit(vectors.size() == ids.size() * dim);
      for (size_t i = 0; i < ids.size() && !running_job.cancel.IsSet(); i++) {
        if (!Reconstruct(state, ids[i], &vectors[i * dim])) throw Failure("unknown-key", std::to_string(ids[i]));
      }
    });
  }

  void Close(const Napi::CallbackInfo&) { state_.reset(); }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  static std::once_flag hooked;
  std::call_once(hooked, [] { faiss::InterruptCallback::instance = std::make_unique<CancelHook>(); });
  exports["version"] = std::to_string(FAISS_VERSION_MAJOR) + "." + std::to_string(FAISS_VERSION_MINOR) + "." +
                       std::to_string(FAISS_VERSION_PATCH);
  exports["Index"] = Index::Define(env);
  return exports;
}

}  // namespace

NODE_API_MODULE(faiss, Init)

}  // namespace boxwood
