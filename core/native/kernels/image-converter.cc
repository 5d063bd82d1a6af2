// Converts ordinary sources to image records, with no JavaScript between file and record. See native-convert.ts.
#include "job.h"

#ifdef HAVE_LIBDEFLATE
#include "npz-reader.h"
#include "record-cutter.h"
#include "record-encoder.h"
#include "thread-pool.h"
#include "tsv-reader.h"

namespace boxwood {
namespace {

// What a job gives in place of a count of images.
constexpr int kDeclined = -1, kNeedsRoom = -2;

// One for each image, in the order of FACTS in native-convert.ts.
struct Converted {
  uint32_t name_size, size, nbb, dim, reordered, has_box_outside;
};

// One job's results: each image's name and record, one after another.
struct Batch {
  BoxRule rule;
  bool compressed;
  Room room;
  std::span<Converted> converted;
  size_t count = 0;
  int failure = kDeclined;

  bool Add(std::string_view name, std::span<Array> arrays) {
    thread_local RecordCutter cutter;
    thread_local RecordEncoder encoder;
    const auto facts = cutter.Cut(arrays, rule);
    if (!facts || count == converted.size()) return false;
    const size_t size = encoder.Encode(arrays, compressed, room.subspan(std::min(name.size(), room.size())));
    if (name.size() + size > room.size()) return failure = kNeedsRoom, false;
    std::ranges::copy(name, room.begin());
    room = room.subspan(name.size() + size);
    converted[count++] = {uint32_t(name.size()), uint32_t(size),        facts->nbb, facts->dim,
                          facts->reordered,      facts->has_box_outside};
    return true;
  }
};

class ImageConverter : public Napi::ObjectWrap<ImageConverter> {
 public:
  explicit ImageConverter(const Napi::CallbackInfo& info) : ObjectWrap(info), pool_(info.Env(), SizeOf(info[1])) {
    const auto settings = info[0].As<Napi::Object>();
    const auto number = [&](const char* name) { return settings.Get(name).ToNumber(); };
    const std::string mode = settings.Get("mode").ToString();
    rule_ = {mode == "all"     ? BoxRule::kAll
             : mode == "fixed" ? BoxRule::kFixed
                               : BoxRule::kThreshold,
             number("least"),
             number("most"),
             number("halfThreshold"),
             number("floatThreshold"),
             settings.Get("keepOrder").ToBoolean(),
             number("edgeTolerance")};
    compressed_ = settings.Get("compressed").ToBoolean();
  }

  Napi::Value FromNpz(const Napi::CallbackInfo& info) {
    const auto list = info[2].As<Napi::Array>();
    std::vector<std::string> paths;
    for (uint32_t file = 0; file < list.Length(); file++) paths.push_back(list.Get(file).ToString());
    return Start(info, [paths](Batch& batch) {
      thread_local NpzReader reader;
      return std::ranges::all_of(
          paths, [&](auto& path) { return reader.Read(path, "norm_bb") && batch.Add("", reader.arrays); });
    });
  }

  Napi::Value FromTsv(const Napi::CallbackInfo& info) {
    const std::string path = info[2].ToString();
    const size_t start = SizeOf(info[3]), end = SizeOf(info[4]);
    const bool has_labels = info[5].ToBoolean();
    return Start(info, [=](Batch& batch) {
      thread_local LineReader lines;
      thread_local RowReader row;
      return lines.ForEach(path, start, end,
                           [&](auto line) { return row.Read(line, has_labels) && batch.Add(row.name, row.arrays); });
    });
  }

  void Close(const Napi::CallbackInfo&) { pool_.Close(); }

 private:
  Napi::Value Start(const Napi::CallbackInfo& info, std::function<bool(Batch&)> fill) {
    return pool_.Run(
        info, [fill, batch = Batch{rule_, compressed_, BytesOf(info[0]), ElementsOf<Converted>(info[1])}]() mutable {
          try {
            return fill(batch) ? int(batch.count) : batch.failure;
          } catch (const std::exception&) {
            return kDeclined;
          }
        });
  }

  BoxRule rule_;
  bool compressed_;
  ThreadPool pool_;
};

}  // namespace

void ExportImageConverter(Napi::Env env, Napi::Object exports) {
  exports["ImageConverter"] =
      ImageConverter::DefineClass(env, "ImageConverter",
                                  {ImageConverter::InstanceMethod<&ImageConverter::FromNpz>("fromNpz"),
                                   ImageConverter::InstanceMethod<&ImageConverter::FromTsv>("fromTsv"),
                                   ImageConverter::InstanceMethod<&ImageConverter::Close>("close")});
}

}  // namespace boxwood
#else
namespace boxwood {
void ExportImageConverter(Napi::Env, Napi::Object) {}
}  // namespace boxwood
#endif
