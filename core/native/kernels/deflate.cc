// Raw deflate streams and CRC-32 through libdeflate. Without it nothing is exported, and Node's zlib serves.
#include "bytes.h"

#ifdef HAVE_LIBDEFLATE
#include <libdeflate.h>

#include <memory>

namespace boxwood {
namespace {

// Higher levels look harder for matches, which float data does not have: they cost time and save nothing.
constexpr int kLevel = 1;

Napi::Value Inflate(const Napi::CallbackInfo& info) {
  thread_local std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto from = BytesOf(info[0]), to = BytesOf(info[1]);
  const auto result =
      libdeflate_deflate_decompress(decompressor.get(), from.data(), from.size(), to.data(), to.size(), nullptr);
  return Napi::Boolean::New(info.Env(), result == LIBDEFLATE_SUCCESS);
}

Napi::Value Deflate(const Napi::CallbackInfo& info) {
  thread_local std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  const auto from = BytesOf(info[0]), to = BytesOf(info[1]);
  return Napi::Number::New(info.Env(),
                           libdeflate_deflate_compress(compressor.get(), from.data(), from.size(), to.data(), to.size()));
}

Napi::Value Crc32(const Napi::CallbackInfo& info) {
  const auto bytes = BytesOf(info[0]);
  return Napi::Number::New(info.Env(), libdeflate_crc32(0, bytes.data(), bytes.size()));
}

}  // namespace

void ExportDeflate(Napi::Env env, Napi::Object exports) {
  auto codec = Napi::Object::New(env);
  codec["inflate"] = Napi::Function::New(env, Inflate);
  codec["deflate"] = Napi::Function::New(env, Deflate);
  codec["crc32"] = Napi::Function::New(env, Crc32);
  exports["libdeflate"] = codec;
}

}  // namespace boxwood
#else
namespace boxwood {
void ExportDeflate(Napi::Env, Napi::Object) {}
}  // namespace boxwood
#endif
