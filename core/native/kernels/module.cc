#include <napi.h>

#include "simd.h"

namespace boxwood {

void ExportDeflate(Napi::Env env, Napi::Object exports);
void ExportDeflateFloats(Napi::Env env, Napi::Object exports);
void ExportFloats(Napi::Env env, Napi::Object exports);
void ExportImageConverter(Napi::Env env, Napi::Object exports);
void ExportSystem(Napi::Env env, Napi::Object exports);

static Napi::Object Init(Napi::Env env, Napi::Object exports) {
  const char* const level_names[] = {"plain", "avx2", "avx512", "neon"};
  exports["simd"] = level_names[static_cast<int>(SimdLevel())];
  ExportDeflate(env, exports);
  ExportDeflateFloats(env, exports);
  ExportFloats(env, exports);
  ExportImageConverter(env, exports);
  ExportSystem(env, exports);
  return exports;
}

NODE_API_MODULE(kernels, Init)

}  // namespace boxwood
