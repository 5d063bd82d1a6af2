// FAISS on NVIDIA GPUs. It holds one index in a process of its own, so its calls may block.
#include <cuda_runtime_api.h>
#include <faiss/IndexFlat.h>
#include <faiss/IndexIDMap.h>
#include <faiss/IndexIVFFlat.h>
#include <faiss/IndexIVFPQ.h>
#include <faiss/IndexPreTransform.h>
#include <faiss/IndexScalarQuantizer.h>
#include <faiss/gpu/GpuAutoTune.h>
#include <faiss/gpu/GpuCloner.h>
#include <faiss/gpu/StandardGpuResources.h>
#include <faiss/index_io.h>
#include <faiss/utils/distances.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <typeinfo>

#include "job.h"

namespace boxwood {
namespace {

// Never freed: at exit, CUDA may be gone before a destructor runs.
faiss::Index* held = nullptr;
std::vector<faiss::gpu::GpuResourcesProvider*> resources;

// The part that goes to the GPUs. Id maps and transforms stay in front of it, on the host.
faiss::Index*& Core(faiss::Index*& index) {
  if (!index) throw std::runtime_error("no index is held");
  if (auto* map = dynamic_cast<faiss::IndexIDMap*>(index)) return Core(map->index);
  if (auto* chain = dynamic_cast<faiss::IndexPreTransform*>(index)) return Core(chain->index);
  return index;
}

void Replace(faiss::Index*& index, faiss::Index* replacement) { delete std::exchange(index, replacement); }

bool FitsHalves(const float* values, size_t count) {
  return std::all_of(values, values + count, [](float value) { return std::abs(value) <= 65504; });
}

// FAISS has no fp16 IVF-Flat on the GPU, but fp16 scalar codes are the same thing.
void NarrowLists(faiss::Index*& core) {
  auto* flat = static_cast<faiss::IndexIVFFlat*>(core);
  auto halves = std::make_unique<faiss::IndexIVFScalarQuantizer>(
      flat->quantizer, flat->d, flat->nlist, faiss::ScalarQuantizer::QT_fp16, flat->metric_type, false);
  std::vector<uint8_t> codes;
  for (size_t list = 0; list < flat->nlist; list++) {
    const size_t count = flat->invlists->list_size(list);
    if (count == 0) continue;
    const auto* vectors = reinterpret_cast<const float*>(flat->invlists->get_codes(list));
    if (!FitsHalves(vectors, count * flat->d)) return;
    codes.resize(count * halves->code_size);
    halves->sq.compute_codes(vectors, codes.data(), count);
    halves->invlists->add_entries(list, count, flat->invlists->get_ids(list), codes.data());
  }
  halves->is_trained = true;
  halves->ntotal = flat->ntotal;
  halves->nprobe = flat->nprobe;
  halves->own_fields = std::exchange(flat->own_fields, false);
  Replace(core, halves.release());
}

// FAISS's own count aborts when there is no driver.
int DeviceCount() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return count;
  int driver = 0;
  cudaDriverGetVersion(&driver);
  throw std::runtime_error(driver == 0 ? "no NVIDIA driver was found" : cudaGetErrorString(status));
}

// Gives { driver, gpus }. It opens no context on any of them.
Napi::Value Devices(const Napi::CallbackInfo& info) {
  auto gpus = Napi::Array::New(info.Env());
  for (int device = 0, count = DeviceCount(); device < count; device++) {
    cudaDeviceProp properties{};
    cudaGetDeviceProperties(&properties, device);
    auto gpu = Napi::Object::New(info.Env());
    gpu["name"] = std::string(properties.name);
    gpu["major"] = properties.major;
    gpu["minor"] = properties.minor;
    gpus.Set(uint32_t(device), gpu);
  }
  int driver = 0;
  cudaDriverGetVersion(&driver);
  auto listing = Napi::Object::New(info.Env());
  listing["driver"] = driver;
  listing["gpus"] = gpus;
  return listing;
}

// (path) gives why no GPU can hold this type of index, or the codes of an IVF-PQ, or nothing.
Napi::Value Read(const Napi::CallbackInfo& info) {
  Replace(held, faiss::read_index(info[0].As<Napi::String>().Utf8Value().c_str()));
  auto*& core = Core(held);
  const auto& type = typeid(*core);
  const auto refusal = [&](const char* reason) { return Napi::String::New(info.Env(), reason); };
  if (type != typeid(faiss::IndexIVFFlat) && type != typeid(faiss::IndexIVFScalarQuantizer) &&
      type != typeid(faiss::IndexIVFPQ)) {
    return refusal("CUDA holds only Flat, IVF-Flat, IVF-SQ and IVF-PQ indexes");
  }
  if (!dynamic_cast<faiss::IndexFlat*>(static_cast<faiss::IndexIVF*>(core)->quantizer)) {
    return refusal("CUDA needs a flat coarse quantiser");
  }
  if (type == typeid(faiss::IndexIVFFlat)) NarrowLists(core);
  const auto* quantised = dynamic_cast<faiss::IndexIVFPQ*>(core);
  if (!quantised) return info.Env().Undefined();
  auto codes = Napi::Object::New(info.Env());
  codes["parts"] = quantised->pq.M;
  codes["bits"] = quantised->pq.nbits;
  codes["byResidual"] = quantised->by_residual;
  codes["polysemous"] = quantised->polysemous_ht != 0;
  return codes;
}

Napi::Value Clear(const Napi::CallbackInfo& info) {
  Replace(held, nullptr);
  return info.Env().Undefined();
}

// (rows, dim, l2) adds to a flat index, and gives the largest norm among the rows.
Napi::Value Append(const Napi::CallbackInfo& info) {
  const auto rows = ElementsOf<float>(info[0]);
  const size_t dim = SizeOf(info[1]);
  if (!held) held = new faiss::IndexFlat(dim, info[2].ToBoolean() ? faiss::METRIC_L2 : faiss::METRIC_INNER_PRODUCT);
  held->add(rows.size() / dim, rows.data());
  float largest = 0;
  for (size_t at = 0; at < rows.size(); at += dim) largest = std::max(largest, faiss::fvec_norm_L2sqr(&rows[at], dim));
  return Napi::Number::New(info.Env(), std::sqrt(largest));
}

// (fp16, devices) splits the index over these GPUs.
Napi::Value ToGpus(const Napi::CallbackInfo& info) {
  const auto numbers = info[1].As<Napi::Array>();
  std::vector<int> devices;
  for (uint32_t at = 0; at < numbers.Length(); at++) devices.push_back(numbers.Get(at).ToNumber());
  if (DeviceCount() == 0 || devices.empty()) throw std::runtime_error("this process was given no GPU");
  // FAISS returns to the current device after each call, which would open the first GPU for every rank.
  cudaSetDevice(devices[0]);
  while (resources.size() < devices.size()) resources.push_back(new faiss::gpu::StandardGpuResources);
  faiss::gpu::GpuMultipleClonerOptions options;
  options.shard = true;
  options.useFloat16 = info[0].ToBoolean();
  auto*& core = Core(held);
  Replace(core, faiss::gpu::index_cpu_to_gpu_multiple(resources, devices, core, &options));
  return info.Env().Undefined();
}

// (queries, k, nprobe) gives { scores, labels }. For a flat index, nprobe is 0.
Napi::Value Search(const Napi::CallbackInfo& info) {
  auto* core = Core(held);
  if (const size_t nprobe = SizeOf(info[2]))
    faiss::gpu::GpuParameterSpace().set_index_parameter(core, "nprobe", nprobe);
  const auto queries = ElementsOf<float>(info[0]);
  const size_t count = queries.size() / held->d, k = SizeOf(info[1]);
  auto scores = Napi::Float32Array::New(info.Env(), count * k);
  auto labels = Napi::BigInt64Array::New(info.Env(), count * k);
  held->search(count, queries.data(), k, scores.Data(), labels.Data());
  auto hits = Napi::Object::New(info.Env());
  hits["scores"] = scores;
  hits["labels"] = labels;
  return hits;
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  const auto define = [&](const char* name, Napi::Value (*call)(const Napi::CallbackInfo&)) {
    exports[name] = Napi::Function::New(env, [call](const Napi::CallbackInfo& info) {
      try {
        return call(info);
      } catch (const std::exception& error) {
        throw Napi::Error::New(info.Env(), error.what());
      }
    });
  };
  define("devices", Devices);
  define("read", Read);
  define("clear", Clear);
  define("append", Append);
  define("toGpus", ToGpus);
  define("search", Search);
  return exports;
}

}  // namespace

NODE_API_MODULE(cuda, Init)

}  // namespace boxwood
