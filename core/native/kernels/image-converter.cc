// Cuts and encodes image records: one from its arrays, or whole files with no JavaScript between file and record.
#include "job.h"
#include "record-cutter.h"
#include "record-encoder.h"

#ifdef HAVE_LIBDEFLATE
#include "npz-reader.h"
#include "thread-pool.h"
#include "tsv-reader.h"
#endif

namespace boxwood {
namespace {

BoxRule RuleOf(Napi::Object settings) {
  const auto number = [&](const char* name) { return settings.Get(name).ToNumber(); };
  const std::string mode = settings.Get("mode").ToString();
  return {mode == "all"     ? BoxRule::kAll
          : mode == "fixed" ? BoxRule::kFixed
                            : BoxRule::kThreshold,
          number("minBoxes"),
          number("maxBoxes"),
          number("halfThreshold"),
          number("floatThreshold"),
          number("doubleThreshold"),
          settings.Get("keepOrder").ToBoolean(),
          number("edgeTolerance")};
}

Napi::Value CutRecord(const Napi::CallbackInfo& info) {
  // More than the headers of one array take in either encoding.
  constexpr size_t kHeaderBytes = 512;
  thread_local RecordCutter cutter;
  thread_local RecordEncoder encoder;
  thread_local std::vector<Scratch> copies;
  thread_local Scratch encoded;
  const auto list = info[0].As<Napi::Array>();
  const auto settings = info[1].As<Napi::Object>();
  std::vector<Array> arrays(list.Length());
  std::vector<std::string> names(arrays.size()), types(arrays.size());
  copies.resize(std::max(copies.size(), arrays.size()));
  size_t most_bytes = 0;
  for (uint32_t at = 0; at < arrays.size(); at++) {
    const auto given = list.Get(at).As<Napi::Object>();
    const auto shape = given.Get("shape").As<Napi::Array>();
    const Bytes bytes = BytesOf(given.Get("bytes"));
    Array& array = arrays[at];
    array.name = names[at] = given.Get("name").ToString();
    array.type = types[at] = given.Get("descr").ToString();
    array.rows = shape.Get(0u).ToNumber();
    array.has_columns = shape.Length() > 1;
    if (array.has_columns) array.columns = shape.Get(1u).ToNumber();
    if (bytes.size() != array.rows * array.RowBytes()) throw Napi::RangeError::New(info.Env(), "bad array shape");
    // The cutter works in place, and the caller's bytes may be shared. Narrowing the features is their copy.
    const bool narrows = array.name == "features" && array.type == "<f4";
    array.bytes = copies[at].Take(narrows ? bytes.size() / 2 : bytes.size());
    if (narrows) {
      NarrowFloats(bytes, array.bytes);
      array.type = "<f2";
    } else {
      std::ranges::copy(bytes, array.bytes.begin());
    }
    most_bytes += bytes.size() + bytes.size() / 100 + 2 * array.name.size() + kHeaderBytes;
  }
  const auto facts = cutter.Cut(arrays, RuleOf(settings));
  if (!facts) return info.Env().Undefined();
  const Room room = encoded.Take(most_bytes);
  const size_t size = encoder.Encode(arrays, settings.Get("compressed").ToBoolean(), room);
  auto result = Napi::Object::New(info.Env());
  result["bytes"] = Napi::Buffer<uint8_t>::Copy(info.Env(), room.data(), size);
  size_t array_bytes = 0;
  for (const Array& array : arrays) array_bytes += array.bytes.size();
  result["arrayBytes"] = array_bytes;
  result["nbb"] = facts->nbb;
  result["reordered"] = facts->reordered;
  result["hasBoxOutside"] = facts->has_box_outside;
  return result;
}

#ifdef HAVE_LIBDEFLATE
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
    if (name.size() + size > room.size()) {
      failure = kNeedsRoom;
      return false;
    }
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
    rule_ = RuleOf(settings);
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
#endif

}  // namespace

void ExportImageConverter(Napi::Env env, Napi::Object exports) {
  exports["cutRecord"] = Napi::Function::New(env, CutRecord);
#ifdef HAVE_LIBDEFLATE
  exports["ImageConverter"] =
      ImageConverter::DefineClass(env, "ImageConverter",
                                  {ImageConverter::InstanceMethod<&ImageConverter::FromNpz>("fromNpz"),
                                   ImageConverter::InstanceMethod<&ImageConverter::FromTsv>("fromTsv"),
                                   ImageConverter::InstanceMethod<&ImageConverter::Close>("close")});
#endif
}

}  // namespace boxwood
