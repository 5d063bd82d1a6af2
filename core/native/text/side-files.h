// The JSON of id2len.json, txt2img.json and img2txts.json, as Python writes it.
#pragma once
#include <charconv>
#include <utility>

#include "job.h"
#include "python-json.h"
#include "string-table.h"

namespace boxwood {

// A text's use of images is one image's number, or this plus a place in `lists`, which holds a count and then numbers.
constexpr uint32_t kImageList = 1u << 31;

class SideFiles {
 public:
  using Numbers = std::span<const uint32_t>;

  // It writes the texts that `rows` names, in that order. `lengths` and `uses` go by row, as `ids` does.
  SideFiles(const StringTable& ids, const StringTable& images, Numbers rows, Numbers lengths, Numbers uses,
            Numbers lists)
      : ids_(ids),
        images_(images),
        rows_(rows),
        lengths_(lengths),
        uses_(uses),
        lists_(lists),
        is_plain_(NeedsNoEscapes(ids.AllBytes()) && NeedsNoEscapes(images.AllBytes())) {}

  // See `SideFileSource` in core/native/text.ts.
  Napi::Value Members(const Napi::CallbackInfo& info) {
    const std::string file = info[0].ToString();
    const bool of_images = file == "texts", of_lengths = file == "lengths";
    uint32_t& next = ElementsOf<uint32_t>(info[1])[0];
    if (next == 0 && of_images) GroupByImage();
    const Numbers order = of_images ? Numbers(used_images_) : rows_;
    json_.resize(std::max(json_.size(), 2 * SizeOf(info[2])));
    out_.at = json_.data();
    for (const size_t enough = SizeOf(info[2]); next < order.size() && out_.at - json_.data() < enough; next++) {
      Write(next > 0 ? ", " : "", (of_images ? images_ : ids_).InTurn(order, next));
      out_.Raw(": ");
      if (of_images) WriteTexts(next);
      else if (of_lengths) out_.at = std::to_chars(out_.at, out_.at + 10, lengths_[rows_[next]]).ptr;
      else WriteImages(next);
    }
    // The garbage collector does not see this memory, and may keep it for long.
    if (out_.at == json_.data())
      for (auto* list : {&used_images_, &group_ends_, &grouped_}) *list = LargeVector<uint32_t>();
    return Napi::Buffer<char>::Copy(info.Env(), json_.data(), out_.at - json_.data());
  }

 private:
  Numbers ImagesOf(uint32_t row) const {
    const uint32_t& use = uses_[row];
    return use < kImageList ? Numbers(&use, 1) : lists_.subspan(use - kImageList + 1, lists_[use - kImageList]);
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
    used_images_.clear();
    used_images_.reserve(images_.Size());
    for (const uint32_t row : rows_) {
      for (const uint32_t image : ImagesOf(row))
        if (group_ends_[image]++ == 0) used_images_.push_back(image);
    }
    uint32_t start = 0;
    for (const uint32_t image : used_images_) start += std::exchange(group_ends_[image], start);
    grouped_.resize(start);
    for (const uint32_t row : rows_) {
      for (const uint32_t image : ImagesOf(row)) grouped_[group_ends_[image]++] = row;
    }
  }

  void WriteTexts(size_t turn) {
    const uint32_t first = turn == 0 ? 0 : group_ends_[used_images_[turn - 1]], end = group_ends_[used_images_[turn]];
    for (size_t at = first; at < end; at++) Write(at == first ? "[" : ", ", ids_.InTurn(grouped_, at));
    out_.Raw("]");
  }

  void WriteImages(size_t turn) {
    if (turn + 32 < rows_.size()) {
      const uint32_t far = uses_[rows_[turn + 32]], near = uses_[rows_[turn + 16]];
      if (far < kImageList) images_.FetchStart(far);
      if (near < kImageList) __builtin_prefetch(images_.At(near).data());
    }
    if (const uint32_t use = uses_[rows_[turn]]; use < kImageList) return Write("", images_.At(use));
    out_.Raw("[");
    std::string_view before;
    for (const uint32_t image : ImagesOf(rows_[turn])) Write(std::exchange(before, ", "), images_.At(image));
    out_.Raw("]");
  }

  const StringTable &ids_, &images_;
  const Numbers rows_, lengths_, uses_, lists_;
  const bool is_plain_;
  // The images in the order of their first use, and the texts of each in turn.
  LargeVector<uint32_t> used_images_, group_ends_, grouped_;
  std::string json_;
  Packer out_;
};

}  // namespace boxwood
