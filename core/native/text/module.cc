#include <napi.h>

#include "encoder.h"
#include "text-list.h"

namespace boxwood {

static Napi::Value UsualImageIds(const Napi::CallbackInfo& info) {
  const uint8_t* const bytes = BytesOf(info[0]).data();
  const auto ends = ElementsOf<uint32_t>(info[1]);
  const std::string lead = info[2].ToString();
  auto ids = Napi::Float64Array::New(info.Env(), ends.size());
  FlatObject image;
  std::string usual;
  for (size_t index = 0; index < ends.size(); index++) {
    ids[index] = -1;
    if (!image.Parse(ItemAt(bytes, ends.data(), index))) continue;
    const Member *id = image.Find("id"), *name = image.Find("file_name");
    if (!id || !name || id->kind != Member::kNumber || name->kind != Member::kString) continue;
    usual.assign(lead).append(12 - std::min<size_t>(12, id->text.size()), '0').append(id->text).append(".jpg");
    if (name->text == usual) ids[index] = id->number;
  }
  return ids;
}

// It stops at the list's end, the chunk's end and a line break in a string, all of which
// core/formats/json/json-scanner.ts handles.
static Napi::Value SkipItems(const Napi::CallbackInfo& info) {
  const auto chunk = ElementsOf<char>(info[0]);
  const auto found = ElementsOf<uint32_t>(info[2]);
  const char* const end = chunk.data() + chunk.size();
  size_t used = 0;
  uint32_t newlines = 0;
  int depth = 0;
  for (const char* at = chunk.data() + SizeOf(info[1]); at < end && depth >= 0 && used < found.size(); at++) {
    if (*at == '"') {
      for (at++; at < end && (at = StringStop(at, end)) < end && *at != '"' && *at != '\n';) at += *at == '\\' ? 2 : 1;
      if (at >= end || *at == '\n') break;
    } else if (*at == ',' && depth == 0) {
      found[used++] = at - chunk.data();
      found[used++] = newlines;
    } else {
      // Braces differ from brackets in one bit.
      depth += ((*at | 0x20) == '{') - ((*at | 0x20) == '}');
      newlines += *at == '\n';
    }
  }
  return Napi::Number::New(info.Env(), used / 2);
}

static Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports["Encoder"] = Encoder::Define(env);
  exports["TextList"] = TextList::Define(env);
  exports["usualImageIds"] = Napi::Function::New<UsualImageIds>(env);
  exports["skipItems"] = Napi::Function::New<SkipItems>(env);
  return exports;
}

NODE_API_MODULE(text, Init)

}  // namespace boxwood
