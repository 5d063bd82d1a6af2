// The native side of core/formats/text/key-table.ts.
#pragma once
#include <napi.h>

#include "side-files.h"
#include "sort-strings.h"

namespace boxwood {

class KeyTable : public Napi::ObjectWrap<KeyTable> {
 public:
  static Napi::Function Define(Napi::Env env) {
    return DefineClass(
        env, "KeyTable",
        {Method<&KeyTable::Count>("count"), Method<&KeyTable::At>("at"), Method<&KeyTable::Add>("add"),
         Method<&KeyTable::Find>("find"), Method<&KeyTable::PushAll>("pushAll"), Method<&KeyTable::AddAll>("addAll"),
         Method<&KeyTable::FindAll>("findAll"), Method<&KeyTable::Pack>("pack"), Method<&KeyTable::Index>("index"),
         Method<&KeyTable::Sort>("sort"), Method<&KeyTable::DropIndex>("dropIndex"),
         Method<&KeyTable::Clear>("clear")});
  }

  using ObjectWrap::ObjectWrap;

  static const StringTable& Of(const Napi::Value& value) { return *Unwrap(value.As<Napi::Object>())->table_; }

 private:
  using Info = const Napi::CallbackInfo&;

  struct Packed {
    explicit Packed(Info info) : bytes(ElementsOf<const char>(info[0]).data()), ends(ElementsOf<uint32_t>(info[1])) {}
    std::string_view operator[](size_t at) const { return {bytes + (at ? ends[at - 1] : 0), bytes + ends[at]}; }
    const char* bytes;
    std::span<const uint32_t> ends;
  };

  template <Napi::Value (KeyTable::*method)(Info)>
  static PropertyDescriptor Method(const char* name) {
    return InstanceMethod<&KeyTable::Guarded<method>>(name);
  }

  template <Napi::Value (KeyTable::*method)(Info)>
  Napi::Value Guarded(Info info) {
    try {
      return (this->*method)(info);
    } catch (const std::bad_alloc&) {
      auto error = Napi::Error::New(info.Env(), "out of memory");
      error.Set("code", "ENOMEM");
      throw error;
    }
  }

  uint32_t Checked(Napi::Env env, size_t row) const {
    if (row >= table_->Size()) throw Napi::RangeError::New(env, "the table has no row " + std::to_string(row));
    return row;
  }

  Napi::Value Count(Info info) { return Napi::Number::New(info.Env(), table_->Size()); }

  Napi::Value At(Info info) {
    const std::string_view key = table_->At(Checked(info.Env(), SizeOf(info[0])));
    return Napi::String::New(info.Env(), key.data(), key.size());
  }

  Napi::Value Add(Info info) {
    table_->Index();
    return Napi::Number::New(info.Env(), table_->Add(info[0].As<Napi::String>().Utf8Value()));
  }

  Napi::Value Find(Info info) {
    table_->Index();
    return Napi::Number::New(info.Env(), int32_t(table_->Find(info[0].As<Napi::String>().Utf8Value())));
  }

  Napi::Value PushAll(Info info) {
    const Packed keys(info);
    for (size_t at = 0; at < keys.ends.size(); at++) table_->Push(keys[at]);
    return info.Env().Undefined();
  }

  // The table is larger than the processor's cache, so what a group of keys will need is fetched together.
  template <typename Visit>
  void InGroups(const Packed& keys, size_t from, Visit visit) {
    if (from < keys.ends.size()) table_->Index();
    for (uint32_t hashes[64]; from < keys.ends.size(); from += std::size(hashes)) {
      const size_t count = std::min(std::size(hashes), keys.ends.size() - from);
      for (size_t i = 0; i < count; i++) table_->FetchSlot(hashes[i] = StringTable::Hash(keys[from + i]));
      for (size_t i = 0; i < count; i++) table_->FetchString(hashes[i]);
      for (size_t i = 0; i < count; i++) visit(from + i, hashes[i]);
    }
  }

  Napi::Value AddAll(Info info) {
    const Packed keys(info);
    auto rows = Napi::Uint32Array::New(info.Env(), keys.ends.size());
    InGroups(keys, 0, [&, out = rows.Data()](size_t at, uint32_t hash) { out[at] = table_->Add(keys[at], hash); });
    return rows;
  }

  Napi::Value FindAll(Info info) {
    const Packed keys(info);
    const size_t likely = SizeOf(info[2]);
    const auto is_likely = [&](size_t at) {
      return likely + at < table_->Size() && table_->At(likely + at) == keys[at];
    };
    auto rows = Napi::Int32Array::New(info.Env(), keys.ends.size());
    int32_t* const out = rows.Data();
    size_t from = 0;
    for (; from < keys.ends.size() && is_likely(from); from++) out[from] = likely + from;
    InGroups(keys, from,
             [&](size_t at, uint32_t hash) { out[at] = is_likely(at) ? likely + at : table_->Find(keys[at], hash); });
    return rows;
  }

  Napi::Value Pack(Info info) {
    const auto rows = ElementsOf<const uint32_t>(info[0]);
    for (const uint32_t row : rows) Checked(info.Env(), row);
    auto ends = Napi::Uint32Array::New(info.Env(), rows.size());
    std::string bytes;
    for (size_t turn = 0; turn < rows.size(); turn++) ends[turn] = bytes.append(table_->InTurn(rows, turn)).size();
    if (bytes.size() > UINT32_MAX) throw Napi::RangeError::New(info.Env(), "too many keys for one batch");
    auto packed = Napi::Object::New(info.Env());
    packed["bytes"] = Napi::Buffer<char>::Copy(info.Env(), bytes.data(), bytes.size());
    packed["ends"] = ends;
    return packed;
  }

  Napi::Value Index(Info info) { return Napi::Boolean::New(info.Env(), table_->Index(SizeOf(info[0]))); }

  // The caller adds nothing until the job ends.
  Napi::Value Sort(Info info) {
    const auto rows = ElementsOf<uint32_t>(info[0]);
    for (const uint32_t row : rows) Checked(info.Env(), row);
    return StartJob(info, [rows, table = table_](CancelFlag cancel) { SortStrings(*table, rows, cancel); });
  }

  Napi::Value DropIndex(Info info) {
    table_->DropIndex();
    return info.Env().Undefined();
  }

  Napi::Value Clear(Info info) {
    table_ = std::make_shared<StringTable>();
    return info.Env().Undefined();
  }

  // A job keeps the strings that it sorts, even if the table is cleared meanwhile.
  std::shared_ptr<StringTable> table_ = std::make_shared<StringTable>();
};

// The side files of some rows of a DB that exists.
class ChosenTexts : public Napi::ObjectWrap<ChosenTexts> {
 public:
  static Napi::Function Define(Napi::Env env) {
    return DefineClass(env, "ChosenTexts", {InstanceMethod<&ChosenTexts::Members>("members")});
  }

  explicit ChosenTexts(const Napi::CallbackInfo& info)
      : ObjectWrap(info),
        files_(KeyTable::Of(info[0]), KeyTable::Of(info[1]), ElementsOf<uint32_t>(info[2]),
               ElementsOf<uint32_t>(info[3]), ElementsOf<uint32_t>(info[4]), ElementsOf<uint32_t>(info[5])) {
    for (size_t at = 0; at < info.Length(); at++) arguments_.push_back(Napi::Persistent(info[at].As<Napi::Object>()));
  }

 private:
  Napi::Value Members(const Napi::CallbackInfo& info) { return files_.Members(info); }

  SideFiles files_;
  std::vector<Napi::ObjectReference> arguments_;
};

}  // namespace boxwood
