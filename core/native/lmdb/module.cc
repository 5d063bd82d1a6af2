// Writes batches of entries, in any order, to a new LMDB.
#include <cstring>
#include <optional>

#include "bulk-lmdb.h"

namespace boxwood {
namespace {

class LmdbFile : public Napi::ObjectWrap<LmdbFile> {
 public:
  explicit LmdbFile(const Napi::CallbackInfo& info) : ObjectWrap(info), folder_(info[0].ToString()) {}

  // Takes keys and values in turn, one after another, and their sizes.
  void Write(const Napi::CallbackInfo& info) try {
    const std::span<const char> bytes = ElementsOf<char>(info[0]);
    const std::span<const uint32_t> sizes = ElementsOf<uint32_t>(info[1]);
    if (!lmdb_) lmdb_.emplace().Open(folder_, 0);
    // At worst each entry also copies one page and splits it, with its branch.
    lmdb_->MakeRoom(4 * bytes.size(), 2 * sizes.size());
    for (size_t index = 0, at = 0; index + 1 < sizes.size(); index += 2) {
      const size_t key_bytes = sizes[index], value_bytes = sizes[index + 1];
      if (key_bytes + value_bytes > bytes.size() - at)
        throw Napi::RangeError::New(info.Env(), "the sizes pass the end");
      const std::string_view key(bytes.data() + at, key_bytes);
      const bool is_greatest = key > greatest_key_;
      if (is_greatest) greatest_key_ = key;
      std::memcpy(lmdb_->Put(key, value_bytes, is_greatest), key.data() + key_bytes, value_bytes);
      at += key_bytes + value_bytes;
    }
    lmdb_->Commit();
  } catch (const Failure& failure) {
    const auto error = Napi::Error::New(info.Env(), failure.what());
    error.Set("code", failure.code);
    throw error;
  }

  void Close(const Napi::CallbackInfo&) { lmdb_.reset(); }

 private:
  const std::string folder_;
  std::optional<BulkLmdb> lmdb_;
  std::string greatest_key_;
};

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  exports["LmdbFile"] = LmdbFile::DefineClass(
      env, "LmdbFile",
      {LmdbFile::InstanceMethod<&LmdbFile::Write>("write"), LmdbFile::InstanceMethod<&LmdbFile::Close>("close")});
  return exports;
}

}  // namespace

NODE_API_MODULE(lmdb, Init)

}  // namespace boxwood
