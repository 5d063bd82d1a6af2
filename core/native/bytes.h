#pragma once
#include <napi.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace boxwood {

// The value at `index` among values that need not be aligned.
template <typename T>
inline T Load(const void* bytes, size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(bytes) + index * sizeof value, sizeof value);
  return value;
}

// The bytes behind any typed array, shared or not, without a copy.
inline std::span<uint8_t> BytesOf(const Napi::Value& value) {
  if (!value.IsTypedArray()) throw Napi::TypeError::New(value.Env(), "expected a typed array");
  void* data = nullptr;
  napi_get_typedarray_info(value.Env(), value, nullptr, nullptr, &data, nullptr, nullptr);
  return {static_cast<uint8_t*>(data), value.As<Napi::TypedArray>().ByteLength()};
}

template <typename Values>
Napi::Value ToTypedArray(Napi::Env env, const Values& values) {
  auto array = Napi::TypedArrayOf<typename Values::value_type>::New(env, values.size());
  std::copy(values.begin(), values.end(), array.Data());
  return array;
}

}  // namespace boxwood
