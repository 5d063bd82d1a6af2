// The texts of one DB: finds repeated ids, makes the side files' JSON, and writes the records in key order.
#pragma once
#include <napi.h>
#include <unistd.h>

#include <algorithm>

#include "bulk-lmdb.h"
#include "packer.h"
#include "python-json.h"
#include "string-table.h"

namespace boxwood {

class TextList : public Napi::ObjectWrap<TextList> {
 public:
  static Napi::Function Define(Napi::Env env) {
    return DefineClass(env, "TextList",
                       {InstanceMethod<&TextList::Add>("add"), InstanceMethod<&TextList::Has>("has"),
                        InstanceMethod<&TextList::Count>("count"), InstanceMethod<&TextList::Lengths>("lengths"),
                        InstanceMethod<&TextList::Members>("members"), InstanceMethod<&TextList::WriteLmdb>("writeLmdb")});
  }

  using ObjectWrap::ObjectWrap;

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Text {
    uint32_t part, record_start, record_bytes, token_count, first_use, image_count;
  };
  // One image of one text. The uses of an image are chained.
  struct Use {
    uint32_t text, image, next;
  };
  struct Chain {
    uint32_t first, last;
  };
  // In memory, or else at an offset in the spool's file.
  struct Part {
    const uint8_t* bytes;
    size_t offset;
  };

  Napi::Value Add(const Napi::CallbackInfo& info) {
    const auto entries = ElementsOf<char>(info[0]);
    const uint32_t part = SizeOf(info[1]);
    const char* at = entries.data();
    const auto number = [&] {
      uint32_t value;
      std::memcpy(&value, std::exchange(at, at + 4), 4);
      return value;
    };
    const auto string = [&] {
      const uint32_t size = number();
      return std::string_view(std::exchange(at, at + size), size);
    };
    auto repeats = Napi::Array::New(info.Env());
    for (uint32_t start = 0, end; at < entries.data() + entries.size(); start = end) {
      const uint32_t item = number();
      end = number();
      const uint32_t token_count = number(), image_count = number();
      const std::string_view id = string();
      const bool is_new = ids_.Add(id) == texts_.size();
      if (is_new) {
        texts_.push_back({part, start, end - start, token_count, uint32_t(uses_.size()), image_count});
        content_bytes_ += id.size() + end - start;
      } else {
        auto repeat = Napi::Object::New(info.Env());
        repeat["item"] = item, repeat["id"] = Napi::String::New(info.Env(), id.data(), id.size());
        repeats[repeats.Length()] = repeat;
      }
      for (uint32_t left = image_count == kSingleImage ? 1 : image_count; left > 0; left--) {
        if (const std::string_view key = string(); is_new) AddUse(images_.Add(key));
      }
    }
    return repeats;
  }

  void AddUse(uint32_t image) {
    const uint32_t use = uses_.size();
    uses_.push_back({uint32_t(texts_.size() - 1), image, kNone});
    if (image == chains_.size()) chains_.push_back({use, use});
    else uses_[std::exchange(chains_[image].last, use)].next = use;
  }

  Napi::Value Has(const Napi::CallbackInfo& info) {
    return Napi::Boolean::New(info.Env(), ids_.Find(info[0].ToString().Utf8Value()) != StringTable::kAbsent);
  }

  Napi::Value Count(const Napi::CallbackInfo& info) { return Napi::Number::New(info.Env(), texts_.size()); }

  Napi::Value Lengths(const Napi::CallbackInfo& info) {
    auto lengths = Napi::Uint32Array::New(info.Env(), texts_.size());
    std::ranges::transform(texts_, lengths.Data(), &Text::token_count);
    return lengths;
  }

  Napi::Value Members(const Napi::CallbackInfo& info) {
    const std::string file = info[0].ToString();
    const bool of_images = file == "texts", of_lengths = file == "lengths";
    const StringTable& names = of_images ? images_ : ids_;
    uint32_t& next = ElementsOf<uint32_t>(info[1])[0];
    json_.clear();
    for (const size_t enough = SizeOf(info[2]); next < names.Size() && json_.size() < enough; next++) {
      if (next > 0) json_ += ", ";
      AppendQuoted(json_, names.At(next));
      json_ += ": ";
      if (of_images) AppendTexts(chains_[next]);
      else if (of_lengths) json_ += std::to_string(texts_[next].token_count);
      else AppendImages(texts_[next]);
    }
    return Napi::Buffer<char>::Copy(info.Env(), json_.data(), json_.size());
  }

  void AppendTexts(Chain chain) {
    for (uint32_t use = chain.first; use != kNone; use = uses_[use].next) {
      json_ += use == chain.first ? "[" : ", ";
      AppendQuoted(json_, ids_.At(uses_[use].text));
    }
    json_ += ']';
  }

  void AppendImages(const Text& text) {
    if (text.image_count == kSingleImage) return AppendQuoted(json_, images_.At(uses_[text.first_use].image));
    json_ += '[';
    for (uint32_t place = 0; place < text.image_count; place++) {
      if (place > 0) json_ += ", ";
      AppendQuoted(json_, images_.At(uses_[text.first_use + place].image));
    }
    json_ += ']';
  }

  // The caller keeps the list alive, and adds nothing, until the job ends.
  Napi::Value WriteLmdb(const Napi::CallbackInfo& info) {
    const auto given = info[1].As<Napi::Array>();
    std::vector<Part> parts;
    for (uint32_t index = 0; index < given.Length(); index++) {
      const Napi::Value part = given[index];
      parts.push_back(part.IsNumber() ? Part{nullptr, SizeOf(part)} : Part{BytesOf(part).data(), 0});
    }
    const std::string folder = info[0].ToString();
    const int descriptor = info[2].As<Napi::Number>();
    volatile uint32_t* const done = ElementsOf<uint32_t>(info[3]).data();
    return StartJob(info, [=, this](CancelFlag cancel) { WriteRecords(folder, parts, descriptor, done, cancel); });
  }

  void WriteRecords(const std::string& folder, const std::vector<Part>& parts, int descriptor, volatile uint32_t* done,
                    CancelFlag cancel) const {
    // Key order is no order in memory, so each record is fetched some turns ahead.
    constexpr size_t kAhead = 8;
    const std::vector<uint32_t> order = ids_.Order();
    BulkLmdb lmdb;
    lmdb.Open(folder, content_bytes_);
    for (size_t turn = 0; turn < order.size() && !cancel.IsSet(); *done = ++turn) {
      if (turn + 2 * kAhead < order.size()) {
        __builtin_prefetch(&texts_[order[turn + 2 * kAhead]]);
        __builtin_prefetch(ids_.At(order[turn + 2 * kAhead]).data());
        const Text& soon = texts_[order[turn + kAhead]];
        for (size_t at = 0; parts[soon.part].bytes && at < std::min(soon.record_bytes + 63, 512u); at += 64) {
          __builtin_prefetch(parts[soon.part].bytes + soon.record_start + at);
        }
      }
      const Text& text = texts_[order[turn]];
      const Part& part = parts[text.part];
      char* const room = lmdb.Append(ids_.At(order[turn]), text.record_bytes);
      if (part.bytes) std::memcpy(room, part.bytes + text.record_start, text.record_bytes);
      else if (pread(descriptor, room, text.record_bytes, part.offset + text.record_start) != text.record_bytes) {
        throw Failure("", "the records that waited in a temporary file could not be read back");
      }
    }
    lmdb.Commit();
  }

  StringTable ids_, images_;
  std::vector<Text> texts_;
  std::vector<Use> uses_;
  std::vector<Chain> chains_;
  size_t content_bytes_ = 0;
  std::string json_;
};

}  // namespace boxwood
