// The texts of one DB: finds repeated ids, makes the side files' JSON, and writes the records in key order.
#pragma once
#include <napi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>

#include "bulk-lmdb.h"
#include "packer.h"
#include "side-files.h"
#include "sort-strings.h"

namespace boxwood {

class TextList : public Napi::ObjectWrap<TextList> {
 public:
  static Napi::Function Define(Napi::Env env) {
    return DefineClass(
        env, "TextList",
        {InstanceMethod<&TextList::Add>("add"), InstanceMethod<&TextList::Has>("has"),
         InstanceMethod<&TextList::Count>("count"), InstanceMethod<&TextList::Lengths>("lengths"),
         InstanceMethod<&TextList::Members>("members"), InstanceMethod<&TextList::WriteLmdb>("writeLmdb")});
  }

  using ObjectWrap::ObjectWrap;

 private:
  // Random accesses are prefetched this many iterations ahead.
  static constexpr size_t kAhead = 8;
  static constexpr size_t kSlabBytes = 32 << 20;

  struct Text {
    uint32_t part, record_start, record_bytes;
  };
  // In memory, or else at an offset in the spool's file.
  struct Part {
    const char* bytes;
    size_t offset;
  };

  struct Name {
    std::string_view text;
    uint32_t hash;
  };

  Napi::Value Add(const Napi::CallbackInfo& info) {
    const auto entries = ElementsOf<char>(info[0]);
    const uint32_t part = parts_.size();
    parts_.push_back(info[1].IsNumber() ? Part{nullptr, SizeOf(info[1])} : Part{Keep(ElementsOf<char>(info[1])), 0});
    auto repeats = Napi::Array::New(info.Env());
    // The tables are larger than the processor's cache, so what a group of entries will need is fetched together.
    std::vector<std::array<uint32_t, 4>> heads;
    std::vector<Name> ids, images;
    uint32_t start = 0;
    for (const char *at = entries.data(), *stop = at + entries.size(); at < stop;) {
      const auto read_name = [&](const StringTable& table) {
        const auto size = Load<uint32_t>(at);
        const std::string_view text(std::exchange(at, at + 4 + size) + 4, size);
        const uint32_t hash = StringTable::Hash(text);
        table.FetchSlot(hash);
        return Name{text, hash};
      };
      heads.clear();
      ids.clear();
      images.clear();
      while (at < stop && heads.size() < 64) {
        std::memcpy(&heads.emplace_back(), std::exchange(at, at + 16), 16);
        ids.push_back(read_name(ids_));
        for (uint32_t left = CountOf(heads.back()[3]); left > 0; left--) images.push_back(read_name(images_));
      }
      for (const Name& image : images) images_.FetchString(image.hash);
      const Name *id = ids.data(), *image = images.data();
      for (const auto [item, end, token_count, image_count] : heads) {
        if (ids_.Add(id->text, id->hash) == texts_.size()) {
          texts_.push_back({part, start, end - start});
          lengths_.push_back(token_count);
          content_bytes_ += id->text.size() + end - start;
          const bool is_list = image_count != kSingleImage;
          if (is_list) {
            uses_.push_back(kImageList + lists_.size());
            lists_.push_back(image_count);
          }
          for (const Name& key : std::span(image, CountOf(image_count)))
            (is_list ? lists_ : uses_).push_back(images_.Add(key.text, key.hash));
        } else {
          auto repeat = Napi::Object::New(info.Env());
          repeat["item"] = item;
          repeat["id"] = Napi::String::New(info.Env(), id->text.data(), id->text.size());
          repeats[repeats.Length()] = repeat;
        }
        start = end;
        id++;
        image += CountOf(image_count);
      }
    }
    return repeats;
  }

  const char* Keep(std::span<char> records) {
    if (slabs_.empty() || slabs_.back().size() + records.size() > slabs_.back().capacity()) {
      // The first slab is as small as can be, since a failed build's slabs stay until the next garbage collection.
      const size_t least = slabs_.empty() ? 0 : kSlabBytes;
      slabs_.emplace_back().reserve(std::max({least, records.size(), sizeof(std::string)}));
    }
    std::string& slab = slabs_.back().append(records.data(), records.size());
    return slab.data() + slab.size() - records.size();
  }

  static uint32_t CountOf(uint32_t image_count) { return image_count == kSingleImage ? 1 : image_count; }

  Napi::Value Has(const Napi::CallbackInfo& info) {
    return Napi::Boolean::New(info.Env(), ids_.Find(info[0].ToString().Utf8Value()) != StringTable::kAbsent);
  }

  Napi::Value Count(const Napi::CallbackInfo& info) { return Napi::Number::New(info.Env(), texts_.size()); }

  Napi::Value Lengths(const Napi::CallbackInfo& info) { return ToTypedArray(info.Env(), lengths_); }

  // The caller adds nothing afterwards.
  Napi::Value Members(const Napi::CallbackInfo& info) {
    if (!side_files_) {
      images_.DropIndex();
      side_files_.emplace(ids_, images_, AllRows(rows_, ids_.Size()), lengths_, uses_, lists_);
    }
    return side_files_->Members(info);
  }

  static std::span<uint32_t> AllRows(LargeVector<uint32_t>& rows, size_t count) {
    rows.resize(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }

  // Once only. The caller keeps the list alive, and adds nothing, until the job ends.
  Napi::Value WriteLmdb(const Napi::CallbackInfo& info) {
    const std::string folder = info[0].ToString();
    const int descriptor = info[1].As<Napi::Number>();
    volatile uint32_t* const done = ElementsOf<uint32_t>(info[2]).data();
    return StartJob(info, [=, this](CancelFlag cancel) { WriteRecords(folder, descriptor, done, cancel); });
  }

  void WriteRecords(const std::string& folder, int descriptor, volatile uint32_t* done, CancelFlag cancel) {
    LargeVector<uint32_t> order;
    SortStrings(ids_, AllRows(order, ids_.Size()), cancel);
    BulkLmdb lmdb;
    lmdb.Open(folder, content_bytes_);
    for (size_t turn = 0; turn < order.size() && !cancel.IsSet(); *done = ++turn) {
      if (turn + 2 * kAhead < order.size()) {
        __builtin_prefetch(&texts_[order[turn + 2 * kAhead]]);
        const Text& soon = texts_[order[turn + kAhead]];
        for (size_t at = 0; parts_[soon.part].bytes && at < std::min(soon.record_bytes + 63, 512u); at += 64) {
          __builtin_prefetch(parts_[soon.part].bytes + soon.record_start + at);
        }
      }
      const Text& text = texts_[order[turn]];
      const Part& part = parts_[text.part];
      char* const room = lmdb.Put(ids_.InTurn(order, turn), text.record_bytes);
      if (part.bytes) std::memcpy(room, part.bytes + text.record_start, text.record_bytes);
      else if (pread(descriptor, room, text.record_bytes, part.offset + text.record_start) != text.record_bytes) {
        throw Failure("", "the records that waited in a temporary file could not be read back");
      }
    }
    lmdb.Commit();
    // Freed here, since the garbage collector does not see this memory and may keep it for long.
    slabs_.clear();
  }

  StringTable ids_, images_;
  LargeVector<Text> texts_;
  // As `SideFiles` takes them.
  LargeVector<uint32_t> rows_, lengths_, uses_, lists_;
  std::vector<Part> parts_;
  std::vector<std::string> slabs_;
  size_t content_bytes_ = 0;
  std::optional<SideFiles> side_files_;
};

}  // namespace boxwood
