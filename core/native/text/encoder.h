// Turns plain JSON captions into the bytes that core/data/text/encode.ts would make of them.
#pragma once
#include <napi.h>

#include "flat-json.h"
#include "tokens.h"

namespace boxwood {

class Encoder : public Napi::ObjectWrap<Encoder> {
 public:
  static Napi::Function Define(Napi::Env env) {
    return DefineClass(env, "Encoder",
                       {InstanceMethod<&Encoder::SetImages>("setImages"), InstanceMethod<&Encoder::Encode>("encode")});
  }

  explicit Encoder(const Napi::CallbackInfo& info)
      : ObjectWrap(info), tokens_({info[0].ToString().Utf8Value(), info[1].ToBoolean(), info[3].As<Napi::Function>()}) {
    uint32_t place = 0;
    for (std::string* name : {&id_field_, &text_field_, &image_field_, &pieces_field_}) {
      *name = info[2].As<Napi::Array>().Get(place++).ToString();
    }
  }

 private:
  static_assert(FlatObject::kMostBytes <= Tokens::kLongestText);
  static constexpr uint64_t kUsualIdLimit = 1 << 27;
  static constexpr uint32_t kStoredRaw = 0x80000000;

  void SetImages(const Napi::CallbackInfo& info) {
    usual_key_ = info[0].ToString().Utf8Value() + "000000000000.npz";
    is_usual_.clear();
    asked_ = {};
    answers_.clear();
    for (const double id : ElementsOf<double>(info[1])) {
      if (id >= kUsualIdLimit) break;
      is_usual_.resize(id + 1);
      is_usual_[id] = true;
    }
    key_of_ = Napi::Persistent(info[2].As<Napi::Function>());
  }

  Napi::Value Encode(const Napi::CallbackInfo& info) {
    const auto bytes = BytesOf(info[0]).data();
    const auto ends = ElementsOf<uint32_t>(info[1]).data();
    char* const record_room = ElementsOf<char>(info[4]).data();
    char* const entry_room = ElementsOf<char>(info[5]).data();
    const auto lengths = ElementsOf<uint32_t>(info[6]);
    size_t item = SizeOf(info[2]);
    for (const size_t last = SizeOf(info[3]); item < last; item++) {
      Packer record{record_room + lengths[0]}, entry{entry_room + lengths[1]};
      if (!object_.Parse(ItemAt(bytes, ends, item)) || !Understand() || !WriteRecord(record)) break;
      lengths[0] = record.at - record_room;
      for (const uint32_t value : {uint32_t(item), lengths[0], tokens_.count, kSingleImage}) entry.LittleEndian(value);
      for (const std::string_view text : {id_, image_}) {
        entry.LittleEndian(text.size());
        entry.Raw(text);
      }
      lengths[1] = entry.at - entry_room;
    }
    return Napi::Number::New(info.Env(), item);
  }

  bool Understand() {
    const Member *id = object_.Find(id_field_), *text = object_.Find(text_field_), *image = object_.Find(image_field_);
    if (!id || !text || !image || text->kind != Member::kString || image->kind != Member::kNumber) return false;
    if (object_.Find(pieces_field_) || object_.Find("input_ids") || object_.Find("img_fname")) return false;
    id_ = id->text;
    // An id with a point may be a number that a spreadsheet has changed.
    if (id->kind > Member::kNumber || id_.empty() || id_.find('.') != id_.npos) return false;
    image_ = ImageKey(*image);
    return !image_.empty() && tokens_.Read(text->text);
  }

  std::string_view ImageKey(const Member& image) {
    if (image.number < is_usual_.size() && is_usual_[image.number]) {
      Packer digits{usual_key_.data() + usual_key_.size() - 16};
      digits.Raw("000000000000");
      digits.at -= image.text.size();
      digits.Raw(image.text);
      return usual_key_;
    }
    if (const uint32_t index = asked_.Find(image.text); index != StringTable::kAbsent) return answers_[index];
    const Napi::HandleScope scope(Env());
    answers_.push_back(key_of_.Call({Napi::String::New(Env(), image.text.data(), image.text.size())}).ToString());
    return answers_[asked_.Add(image.text)];
  }

  // An LZ4 frame with one stored block, as core/formats/bytes/lz4-frame.ts writes it.
  bool WriteRecord(Packer& out) const {
    out.Raw("\x04\x22\x4d\x18\x60\x40\x82");
    Packer block_size = out;
    const char* const content = out.at += 4;
    out.Tagged(0x80 | (object_.size() + 3));
    for (const Member& member : object_) {
      out.String(member.name);
      if (member.kind == Member::kString) out.String(member.text);
      else if (member.kind == Member::kNumber) out.Number(member.number);
      else out.Tagged(member.kind == Member::kNull ? 0xc0 : member.kind == Member::kTrue ? 0xc3 : 0xc2);
    }
    if (out.at - content + tokens_.ids.size() + tokens_.pieces.size() + image_.size() >= Tokens::kMostBytes)
      return false;
    out.String(pieces_field_);
    out.ListOf(tokens_.count);
    out.Raw(tokens_.pieces);
    out.String("input_ids");
    out.ListOf(tokens_.count);
    out.Raw(tokens_.ids);
    out.String("img_fname");
    out.String(image_);
    const size_t size = out.at - content;
    block_size.LittleEndian(kStoredRaw | size);
    out.LittleEndian(0);
    return size < Tokens::kMostBytes;
  }

  Tokens tokens_;
  std::string id_field_, text_field_, image_field_, pieces_field_;

  std::string usual_key_;
  std::vector<bool> is_usual_;
  Napi::FunctionReference key_of_;
  StringTable asked_;
  std::vector<std::string> answers_;

  // The item at hand.
  FlatObject object_;
  std::string_view id_, image_;
};

}  // namespace boxwood
