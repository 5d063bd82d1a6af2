// Converts ordinary npz files to image records with no JavaScript between the file and the record. See native-convert.ts.
#include "job.h"

#ifdef HAVE_LIBDEFLATE
#include "record-cutter.h"
#include "record-encoder.h"
#include "thread-pool.h"

namespace boxwood {
namespace {

enum Verdict { kConverted, kDeclined, kNeedsRoom };

// One for each file, in the order of FACTS in native-convert.ts.
struct Converted {
  uint32_t size, nbb, dim, reordered, has_box_outside;
};

Verdict ConvertFiles(std::span<const std::string> paths, const BoxRule& rule, bool compressed, Room room,
                     std::span<Converted> converted) try {
  thread_local NpzReader reader;
  thread_local RecordCutter cutter;
  thread_local RecordEncoder encoder;
  for (size_t file = 0; file < paths.size(); file++) {
    const auto facts = reader.Read(paths[file], "norm_bb") ? cutter.Cut(reader.arrays, rule) : std::nullopt;
    if (!facts) return kDeclined;
    const size_t size = encoder.Encode(reader.arrays, compressed, room);
    if (size > room.size()) return kNeedsRoom;
    room = room.subspan(size);
    converted[file] = {uint32_t(size), facts->nbb, facts->dim, facts->reordered, facts->has_box_outside};
  }
  return kConverted;
} catch (const std::exception&) {
  return kDeclined;
}

class NpzConverter : public Napi::ObjectWrap<NpzConverter> {
 public:
  explicit NpzConverter(const Napi::CallbackInfo& info) : ObjectWrap(info), pool_(info.Env(), SizeOf(info[1])) {
    const auto settings = info[0].As<Napi::Object>();
    const auto number = [&](const char* name) { return settings.Get(name).ToNumber(); };
    const std::string mode = settings.Get("mode").ToString();
    rule_ = {mode == "all" ? BoxRule::kAll : mode == "fixed" ? BoxRule::kFixed : BoxRule::kThreshold,
             number("least"),
             number("most"),
             number("halfThreshold"),
             number("floatThreshold"),
             settings.Get("keepOrder").ToBoolean(),
             number("edgeTolerance")};
    compressed_ = settings.Get("compressed").ToBoolean();
  }

  Napi::Value Convert(const Napi::CallbackInfo& info) {
    const auto list = info[0].As<Napi::Array>();
    const Room room = BytesOf(info[1]);
    const auto converted = ElementsOf<Converted>(info[2]);
    if (converted.size() != list.Length()) throw Napi::RangeError::New(info.Env(), "the facts do not fit the files");
    std::vector<std::string> paths;
    for (uint32_t file = 0; file < list.Length(); file++) paths.push_back(list.Get(file).ToString());
    return pool_.Run(info, [paths = std::move(paths), rule = rule_, compressed = compressed_, room, converted] {
      return ConvertFiles(paths, rule, compressed, room, converted);
    });
  }

  void Close(const Napi::CallbackInfo&) { pool_.Close(); }

 private:
  BoxRule rule_;
  bool compressed_;
  ThreadPool pool_;
};

}  // namespace

void ExportNpzImages(Napi::Env env, Napi::Object exports) {
  exports["NpzConverter"] = NpzConverter::DefineClass(env, "NpzConverter",
                                                      {NpzConverter::InstanceMethod<&NpzConverter::Convert>("convert"),
                                                       NpzConverter::InstanceMethod<&NpzConverter::Close>("close")});
}

}  // namespace boxwood
#else
namespace boxwood {
void ExportNpzImages(Napi::Env, Napi::Object) {}
}  // namespace boxwood
#endif
