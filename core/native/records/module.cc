// TFRecord framing, Example parsing and value statistics. core/native/records.ts describes each function.
#include <algorithm>
#include <cmath>
#include <limits>

#include "bytes.h"
#include "crc32c.h"
#include "example-parser.h"

namespace boxwood {
namespace {

constexpr size_t kHeaderBytes = 12, kFooterBytes = 4;

Napi::Value MaskedCrc(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), MaskedCrc32c(BytesOf(info[0])));
}

Napi::Value Frame(const Napi::CallbackInfo& info) {
  const Bytes bytes = BytesOf(info[0]);
  std::vector<uint32_t> spans, damaged;
  size_t at = 0;
  double needed = kHeaderBytes;
  for (; bytes.size() - at >= kHeaderBytes; needed = kHeaderBytes) {
    if (MaskedCrc32c(bytes.subspan(at, 8)) != Load<uint32_t>(&bytes[at + 8])) {
      needed = -1;
      break;
    }
    const uint64_t length = Load<uint64_t>(&bytes[at]);
    needed = double(length) + kHeaderBytes + kFooterBytes;
    if (needed > bytes.size() - at) break;
    const size_t start = at + kHeaderBytes, end = start + length;
    if (MaskedCrc32c(bytes.subspan(start, length)) != Load<uint32_t>(&bytes[end])) damaged.push_back(spans.size() / 2);
    spans.insert(spans.end(), {uint32_t(start), uint32_t(end)});
    at = end + kFooterBytes;
  }
  auto result = Napi::Object::New(info.Env());
  result["spans"] = ToTypedArray(info.Env(), spans);
  result["damaged"] = ToTypedArray(info.Env(), damaged);
  result["consumed"] = double(at);
  result["needed"] = needed;
  return result;
}

Napi::Value Parse(const Napi::CallbackInfo& info) {
  const auto env = info.Env();
  const Bytes bytes = BytesOf(info[0]);
  const auto spans = info[1].As<Napi::Uint32Array>();
  auto malformed = Napi::Array::New(env), columns = Napi::Array::New(env);
  ExampleParser parser(bytes.data());
  for (uint32_t row = 0; row < spans.ElementLength() / 2; row++) {
    const uint32_t start = spans[2 * row], end = spans[2 * row + 1];
    if (start > end || end > bytes.size()) throw Napi::RangeError::New(env, "a record lies outside the bytes");
    try {
      parser.Parse(bytes.subspan(start, end - start), row);
    } catch (const Malformed& error) {
      auto problem = Napi::Object::New(env);
      problem["row"] = row;
      problem["reason"] = error.reason;
      malformed.Set(malformed.Length(), problem);
    }
  }
  for (const Column& column : parser.columns) {
    if (column.rows.empty()) continue;
    auto object = Napi::Object::New(env);
    object["name"] = std::string(column.name);
    object["isList"] = column.is_list;
    object["rows"] = ToTypedArray(env, column.rows);
    object["counts"] = ToTypedArray(env, column.counts);
    object["kinds"] = ToTypedArray(env, column.kinds);
    object["spans"] = ToTypedArray(env, column.spans);
    object["floats"] = ToTypedArray(env, column.floats);
    object["ints"] = ToTypedArray(env, column.ints);
    columns.Set(columns.Length(), object);
  }
  auto result = Napi::Object::New(env);
  result["columns"] = columns;
  result["malformed"] = malformed;
  return result;
}

template <typename T>
Napi::Value Summarize(Napi::Env env, std::span<const T> values) {
  const auto is_finite = [](T value) { return std::isfinite(double(value)); };
  const auto first = std::find_if(values.begin(), values.end(), is_finite);
  // Sums are taken around the first value, so that a large mean, as of timestamps, does not drown the spread.
  const T origin = first == values.end() ? 0 : *first;
  T least = origin, greatest = origin;
  double sum = 0, squares = 0;
  size_t count = 0, zeros = 0;
  for (const T value : values) {
    if (!is_finite(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
    const double offset = double(value) - double(origin);
    sum += offset;
    squares += offset * offset;
    zeros += value == 0;
    count++;
  }
  const auto exactly = [env](T value) -> Napi::Value {
    if constexpr (std::is_integral_v<T>) return Napi::BigInt::New(env, value);
    else return Napi::Number::New(env, value);
  };
  auto result = Napi::Object::New(env);
  result["count"] = double(count);
  result["zeros"] = double(zeros);
  result["min"] = exactly(least);
  result["max"] = exactly(greatest);
  result["mean"] = count ? double(origin) + sum / count : 0;
  result["squaredDeviations"] = count ? std::max(0.0, squares - sum * sum / count) : 0;
  return result;
}

Napi::Value Summary(const Napi::CallbackInfo& info) {
  const Bytes bytes = BytesOf(info[0]);
  if (info[0].As<Napi::TypedArray>().TypedArrayType() == napi_float32_array) {
    return Summarize<float>(info.Env(), {reinterpret_cast<const float*>(bytes.data()), bytes.size() / 4});
  }
  return Summarize<int64_t>(info.Env(), {reinterpret_cast<const int64_t*>(bytes.data()), bytes.size() / 8});
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports["maskedCrc"] = Napi::Function::New(env, MaskedCrc);
  exports["frame"] = Napi::Function::New(env, Frame);
  exports["parse"] = Napi::Function::New(env, Parse);
  exports["summary"] = Napi::Function::New(env, Summary);
  return exports;
}

}  // namespace

NODE_API_MODULE(records, Init)

}  // namespace boxwood
