#include <napi.h>

#include "encoder.h"
#include "json-lists.h"
#include "json-members.h"
#include "key-table.h"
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

static Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports["Encoder"] = Encoder::Define(env);
  exports["TextList"] = TextList::Define(env);
  exports["KeyTable"] = KeyTable::Define(env);
  exports["ChosenTexts"] = ChosenTexts::Define(env);
  exports["usualImageIds"] = Napi::Function::New<UsualImageIds>(env);
  exports["scanLists"] = Napi::Function::New<lists::Scan>(env);
  exports["findMembers"] = Napi::Function::New<members::FindMembers>(env);
  exports["readWholeNumbers"] = Napi::Function::New<members::ReadWholeNumbers>(env);
  exports["readNames"] = Napi::Function::New<members::ReadNames>(env);
  exports["readStrings"] = Napi::Function::New<members::ReadStrings>(env);
  exports["joinNames"] = Napi::Function::New<members::JoinNames>(env);
  return exports;
}

NODE_API_MODULE(text, Init)

}  // namespace boxwood
