// The texts of one DB: finds repeated ids, makes the side files' JSON, and writes the records in key order.
#pragma once
#include <napi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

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
                        InstanceMethod<&TextList::Order>("order"), InstanceMethod<&TextList::Members>("members"),
                        InstanceMethod<&TextList::WriteLmdb>("writeLmdb")});
  }

  using ObjectWrap::ObjectWrap;

 private:
  // Random accesses are prefetched this many iterations ahead.
  static constexpr size_t kAhead = 8;
  static constexpr size_t kSlabBytes = 32 << 20;

  struct Text {
    uint32_t part, record_start, record_bytes, token_count, first_use, image_count;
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
          texts_.push_back({part, start, end - start, token_count, uint32_t(uses_.size()), image_count});
          content_bytes_ += id->text.size() + end - start;
          for (const Name& key : std::span(image, CountOf(image_count)))
            uses_.push_back(images_.Add(key.text, key.hash));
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

  Napi::Value Lengths(const Napi::CallbackInfo& info) {
    auto lengths = Napi::Uint32Array::New(info.Env(), texts_.size());
    std::ranges::transform(texts_, lengths.Data(), &Text::token_count);
    return lengths;
  }

  Napi::Value Order(const Napi::CallbackInfo& info) { return ToTypedArray(info.Env(), ids_.Order()); }

  Napi::Value Members(const Napi::CallbackInfo& info) {
    const std::string file = info[0].ToString();
    const bool of_images = file == "texts", of_lengths = file == "lengths";
    const StringTable& names = of_images ? images_ : ids_;
    uint32_t& next = ElementsOf<uint32_t>(info[1])[0];
    if (next == 0 && of_images) GroupByImage();
    if (next == 0) is_plain_ = NeedsNoEscapes(ids_.AllBytes()) && NeedsNoEscapes(images_.AllBytes());
    json_.resize(std::max(json_.size(), 2 * SizeOf(info[2])));
    out_.at = json_.data();
    for (const size_t enough = SizeOf(info[2]); next < names.Size() && out_.at - json_.data() < enough; next++) {
      Write(next > 0 ? ", " : "", names.At(next));
      out_.Raw(": ");
      if (of_images) WriteTexts(next);
      else if (of_lengths) out_.at = std::to_chars(out_.at, out_.at + 10, texts_[next].token_count).ptr;
      else WriteImages(texts_[next]);
    }
    return Napi::Buffer<char>::Copy(info.Env(), json_.data(), out_.at - json_.data());
  }

  // It leaves room for some marks and a number after the name.
  void Write(std::string_view before, std::string_view name) {
    const size_t used = out_.at - json_.data(), needed = used + kMostEscapedBytes * name.size() + 32;
    if (needed > json_.size()) {
      json_.resize(2 * needed);
      out_.at = json_.data() + used;
    }
    for (const char mark : before) *out_.at++ = mark;
    WriteQuoted(out_, name, is_plain_);
  }

  void GroupByImage() {
    group_ends_.assign(images_.Size(), 0);
    grouped_.resize(uses_.size());
    for (const uint32_t image : uses_) group_ends_[image]++;
    std::exclusive_scan(group_ends_.begin(), group_ends_.end(), group_ends_.begin(), 0u);
    for (uint32_t text = 0, use = 0; text < texts_.size(); text++) {
      for (uint32_t left = CountOf(texts_[text].image_count); left > 0; left--)
        grouped_[group_ends_[uses_[use++]]++] = text;
    }
  }

  void WriteTexts(uint32_t image) {
    const uint32_t first = image == 0 ? 0 : group_ends_[image - 1];
    for (size_t at = first; at < group_ends_[image]; at++) Write(at == first ? "[" : ", ", Fetched(ids_, grouped_, at));
    out_.Raw("]");
  }

  void WriteImages(const Text& text) {
    if (text.image_count == kSingleImage) return Write("", Fetched(images_, uses_, text.first_use));
    out_.Raw("[");
    for (uint32_t at = 0; at < text.image_count; at++)
      Write(at > 0 ? ", " : "", images_.At(uses_[text.first_use + at]));
    out_.Raw("]");
  }

  // The string that `order` names at `turn`. It starts fetching those of later turns.
  static std::string_view Fetched(const StringTable& table, const LargeVector<uint32_t>& order, size_t turn) {
    if (turn + 4 * kAhead < order.size()) {
      table.FetchStart(order[turn + 4 * kAhead]);
      __builtin_prefetch(table.At(order[turn + 2 * kAhead]).data());
    }
    return table.At(order[turn]);
  }

  // Once only. The caller keeps the list alive, and adds nothing, until the job ends.
  Napi::Value WriteLmdb(const Napi::CallbackInfo& info) {
    const std::string folder = info[0].ToString();
    const int descriptor = info[1].As<Napi::Number>();
    volatile uint32_t* const done = ElementsOf<uint32_t>(info[2]).data();
    return StartJob(info, [=, this](CancelFlag cancel) { WriteRecords(folder, descriptor, done, cancel); });
  }

  void WriteRecords(const std::string& folder, int descriptor, volatile uint32_t* done, CancelFlag cancel) {
    const LargeVector<uint32_t> order = ids_.Order();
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
      char* const room = lmdb.Put(Fetched(ids_, order, turn), text.record_bytes);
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
  // The images of each text in turn.
  LargeVector<uint32_t> uses_;
  std::vector<Part> parts_;
  std::vector<std::string> slabs_;
  size_t content_bytes_ = 0;

  // For the side files. `grouped_` has the texts of each image in turn.
  LargeVector<uint32_t> grouped_, group_ends_;
  std::string json_;
  Packer out_;
  bool is_plain_;
};

}  // namespace boxwood
