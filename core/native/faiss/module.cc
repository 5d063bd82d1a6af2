// A thin layer over libfaiss 1.7.4 or later. Every long call is a job: (…arguments, threads, cancel) gives a promise.
#include <faiss/IVFlib.h>
#include <faiss/IndexHNSW.h>
#include <faiss/IndexIDMap.h>
#include <faiss/IndexIVF.h>
#include <faiss/IndexPreTransform.h>
#include <faiss/IndexRefine.h>
#include <faiss/IndexScalarQuantizer.h>
#include <faiss/impl/AuxIndexStructures.h>
#include <faiss/index_factory.h>
#include <faiss/index_io.h>

#include <memory>
#include <mutex>
#include <unordered_map>

#include "job.h"
#include "streams.h"

// From the OpenMP that libfaiss brings. Linking the compiler's own could load a second one.
extern "C" void omp_set_num_threads(int);

namespace boxwood {
namespace {

// FAISS has one interrupt hook for the process, and asks it from the thread that made the call.
thread_local CancelFlag running_job;

struct CancelHook : faiss::InterruptCallback {
  bool want_interrupt() override { return running_job.IsSet(); }
};

struct State {
  std::mutex lock;
  std::unique_ptr<faiss::Index> index;
  // For an IDMap, which has no reverse map of its own. Filled on first use.
  std::unordered_map<int64_t, int64_t> rows_by_id;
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
  auto* ivf = dynamic_cast<faiss::IndexRefine*>(index) ? nullptr : faiss::ivflib::try_extract_index_ivf(index);
  if (ivf && ivf->direct_map.no()) ivf->set_direct_map_type(faiss::DirectMap::Hashtable);
  const bool hashed = ivf && ivf->direct_map.type == faiss::DirectMap::Hashtable;
  if (hashed ? !ivf->direct_map.hashtable.count(id) : id < 0 || id >= index->ntotal) return false;
  index->reconstruct(id, vector);
  return true;
}

// FAISS reads a scalar quantiser of a type that it lacks, such as a later version's SQbf16, and throws only inside a
// search's threads, which aborts the process. This makes it throw now.
void ProbeQuantisers(const faiss::Index* index) {
  const auto probe = [&](const faiss::ScalarQuantizer& quantiser) {
    if (index->is_trained) delete quantiser.get_distance_computer(index->metric_type);
  };
  if (auto* flat = dynamic_cast<const faiss::IndexScalarQuantizer*>(index)) probe(flat->sq);
  if (auto* ivf = dynamic_cast<const faiss::IndexIVFScalarQuantizer*>(index)) probe(ivf->sq);
  if (auto* ivf = dynamic_cast<const faiss::IndexIVF*>(index)) ProbeQuantisers(ivf->quantizer);
  if (auto* map = dynamic_cast<const faiss::IndexIDMap*>(index)) ProbeQuantisers(map->index);
  if (auto* chain = dynamic_cast<const faiss::IndexPreTransform*>(index)) ProbeQuantisers(chain->index);
  if (auto* graph = dynamic_cast<const faiss::IndexHNSW*>(index)) ProbeQuantisers(graph->storage);
  if (auto* refined = dynamic_cast<const faiss::IndexRefine*>(index)) {
    ProbeQuantisers(refined->base_index);
    ProbeQuantisers(refined->refine_index);
  }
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
                           InstanceMethod<&Index::Train>("train"),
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
      running_job = cancel;
      omp_set_num_threads(threads);
      work(*state);
    });
  }

  // (factory, dim, l2)
  Napi::Value Create(const Napi::CallbackInfo& info) {
    const std::string factory = info[0].As<Napi::String>();
    const int dim = SizeOf(info[1]);
    const auto metric = info[2].ToBoolean() ? faiss::METRIC_L2 : faiss::METRIC_INNER_PRODUCT;
    return Run(info, false, [=](State& state) {
      state.index.reset(faiss::index_factory(dim, factory.c_str(), metric));
    });
  }

  // (descriptor)
  Napi::Value Read(const Napi::CallbackInfo& info) {
    return Run(info, false, [descriptor = SizeOf(info[0])](State& state) {
      DescriptorReader file(descriptor, running_job);
      state.index.reset(faiss::read_index(&file));
      ProbeQuantisers(state.index.get());
    });
  }

  // (descriptor)
  Napi::Value Write(const Napi::CallbackInfo& info) {
    return Run(info, true, [descriptor = SizeOf(info[0])](State& state) {
      DescriptorWriter file(descriptor, running_job);
      faiss::write_index(state.index.get(), &file);
    });
  }

  // (vectors)
  Napi::Value Train(const Napi::CallbackInfo& info) {
    return Run(info, true, [vectors = ElementsOf<float>(info[0])](State& state) {
      state.index->train(vectors.size() / state.index->d, vectors.data());
    });
  }

  // (vectors, ids). With no ids, FAISS numbers the rows.
  Napi::Value Add(const Napi::CallbackInfo& info) {
    return Run(info, true, [vectors = ElementsOf<float>(info[0]), ids = ElementsOf<int64_t>(info[1])](State& state) {
      const size_t count = vectors.size() / state.index->d;
      RequireFit(ids.empty() || ids.size() == count);
      state.rows_by_id.clear();
      if (ids.empty()) state.index->add(count, vectors.data());
      else state.index->add_with_ids(count, vectors.data(), ids.data());
    });
  }

  // (queries, k, scores, ids)
  Napi::Value Search(const Napi::CallbackInfo& info) {
    const auto queries = ElementsOf<float>(info[0]), scores = ElementsOf<float>(info[2]);
    const auto ids = ElementsOf<int64_t>(info[3]);
    return Run(info, true, [=, k = SizeOf(info[1])](State& state) {
      const size_t count = queries.size() / state.index->d;
      RequireFit(scores.size() == count * k && ids.size() == count * k);
      state.index->search(count, queries.data(), k, scores.data(), ids.data());
    });
  }

  // (ids, vectors). An unknown id fails with the code `unknown-key` and itself as the message.
  Napi::Value ReconstructAll(const Napi::CallbackInfo& info) {
    return Run(info, true, [ids = ElementsOf<int64_t>(info[0]), vectors = ElementsOf<float>(info[1])](State& state) {
      const size_t dim = state.index->d;
      RequireFit(vectors.size() == ids.size() * dim);
      for (size_t i = 0; i < ids.size() && !running_job.IsSet(); i++) {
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
