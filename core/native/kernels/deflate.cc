// Raw deflate streams and CRC-32. Without libdeflate nothing is exported, and Node's zlib serves.
#include "bytes.h"

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

#include <memory>

#include "kernels.h"
#include "simd.h"

#ifdef BOXWOOD_X86
#include "inflate-output.h"
#include "inflate-scalar.h"
#include "inflate.h"
#endif

namespace boxwood {
namespace {

// Higher levels look harder for matches, which float data does not have: they cost time and save nothing.
constexpr int kLevel = 1;

// libdeflate is the quicker for short streams, and for those with long matches.
bool IsDense(Bytes from, Room to) { return from.size() >= 16 << 10 && from.size() >= to.size() / 5 * 3; }

#ifdef BOXWOOD_X86
template <typename Decoder>
bool InflateWith(Bytes from, Room to) {
  thread_local const std::unique_ptr<inflate::DenseInflater<Decoder>> inflater(new inflate::DenseInflater<Decoder>);
  return inflater->Inflate(from, to);
}

bool InflateDense(Bytes from, Room to) {
  return HasAvx512Bytes() ? InflateWith<inflate::VectorDecoder>(from, to)
                          : InflateWith<inflate::ScalarDecoder>(from, to);
}
#endif

}  // namespace

bool Inflate(Bytes from, Room to) {
#ifdef BOXWOOD_X86
  if (IsDense(from, to) && inflate::HasBmi2() && InflateDense(from, to)) return true;
#endif
  thread_local std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return libdeflate_deflate_decompress(decompressor.get(), from.data(), from.size(), to.data(), to.size(), nullptr) ==
         LIBDEFLATE_SUCCESS;
}

size_t Deflate(Bytes from, Room to) {
  thread_local std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  return libdeflate_deflate_compress(compressor.get(), from.data(), from.size(), to.data(), to.size());
}

uint32_t Crc32(Bytes bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

void ExportDeflate(Napi::Env env, Napi::Object exports) {
  using Call = const Napi::CallbackInfo&;
  auto codec = Napi::Object::New(env);
  codec["inflate"] = Napi::Function::New(
      env, [](Call info) { return Napi::Boolean::New(info.Env(), Inflate(BytesOf(info[0]), BytesOf(info[1]))); });
  codec["deflate"] = Napi::Function::New(
      env, [](Call info) { return Napi::Number::New(info.Env(), Deflate(BytesOf(info[0]), BytesOf(info[1]))); });
  codec["crc32"] = Napi::Function::New(env, [](Call info) {
    const Bytes bytes = BytesOf(info[0]);
    const uint32_t earlier = info[1].As<Napi::Number>();
    // libdeflate takes a null pointer as a request for the first value.
    return Napi::Number::New(info.Env(),
                             bytes.empty() ? earlier : libdeflate_crc32(earlier, bytes.data(), bytes.size()));
  });
  exports["libdeflate"] = codec;
#ifdef BOXWOOD_X86
  if (!inflate::HasBmi2()) return;
  exports["inflateDense"] = Napi::Function::New(
      env, [](Call info) { return Napi::Boolean::New(info.Env(), InflateDense(BytesOf(info[0]), BytesOf(info[1]))); });
#endif
}

}  // namespace boxwood
#else
namespace boxwood {
void ExportDeflate(Napi::Env, Napi::Object) {}
}  // namespace boxwood
#endif
