// Reads an .npz that is just as NumPy writes it, with arrays of one or two dimensions. It explains nothing: a file that
// it does not take goes to the general reader in core/formats.
#pragma once
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>

#include "source-array.h"

namespace boxwood {

class NpzReader {
 public:
  // Valid until the next `Read`.
  std::vector<Array> arrays;

  // Reads nothing of a file without the `required` array.
  bool Read(const std::string& path, std::string_view required) {
    arrays.clear();
    members_.clear();
    if (!Load(path) || !List() || std::ranges::count(members_, required, &Member::name) == 0) return false;
    size_t total = 0;
    for (const Member& member : members_) total += Aligned(member.size);
    if (total > kMostBytes) return false;
    Room room = inflated_.Take(total);
    for (const Member& member : members_) {
      const Room bytes = room.first(member.size);
      room = room.subspan(Aligned(member.size));
      if (member.is_deflated && !Inflate(member.stored, bytes)) return false;
      if (!member.is_deflated) std::ranges::copy(member.stored, bytes.begin());
      if (Crc32(bytes) != member.crc || !ParseNpy(bytes, arrays.emplace_back(Array{member.name}))) return false;
    }
    return true;
  }

 private:
  static constexpr size_t kMostBytes = 32 << 20, kMostArrays = 15, kLongestName = 31;

  struct Member {
    std::string_view name;
    Bytes stored;
    uint32_t size, crc;
    bool is_deflated;
  };

  static size_t Aligned(size_t size) { return (size + 63) / 64 * 64; }

  bool Load(const std::string& path) {
    // Opening a pipe would wait for a writer.
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    struct stat facts;
    bool loaded = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) && size_t(facts.st_size) <= kMostBytes;
    if (loaded) {
      file_ = loaded_.Take(facts.st_size);
      loaded = read(descriptor, file_.data(), file_.size()) == facts.st_size;
    }
    close(descriptor);
    return loaded;
  }

  bool Has(size_t at, size_t count, std::string_view start = "") const {
    return at + count <= file_.size() && TextOf(file_.subspan(at, count)).starts_with(start);
  }
  size_t U16(size_t at) const { return file_[at] | file_[at + 1] << 8; }
  size_t U32(size_t at) const { return U16(at) | U16(at + 2) << 16; }

  bool List() {
    if (!Has(0, 64, "PK\3\4")) return false;
    const size_t end = file_.size() - 22;
    size_t at = U32(end + 16);
    if (!Has(end, 22, "PK\5\6") || Has(end - 20, 20, "PK\6\7") || at + U32(end + 12) != end) return false;
    while (at < end) {
      if (!Has(at, 46, "PK\1\2") || !Has(at + 46, U16(at + 28))) return false;
      std::string_view name = TextOf(file_.subspan(at + 46, U16(at + 28)));
      const size_t method = U16(at + 10), stored = U32(at + 20), size = U32(at + 24), local = U32(at + 42);
      if ((U16(at + 8) & 1) != 0 || !(method == 8 || (method == 0 && stored == size))) return false;
      if (!Has(local, 30, "PK\3\4") || !name.ends_with(".npy")) return false;
      const size_t data = local + 30 + U16(local + 26) + U16(local + 28);
      name.remove_suffix(4);
      const bool is_plain = std::ranges::all_of(name, [](char letter) { return letter >= ' ' && letter <= '~'; });
      if (!Has(data, stored) || !is_plain || name.size() > kLongestName) return false;
      if (std::ranges::count(members_, name, &Member::name) > 0) return false;
      // Before NumPy 2.2, savez stored this argument as an array.
      if (name != "allow_pickle") {
        members_.push_back({name, file_.subspan(data, stored), uint32_t(size), uint32_t(U32(at + 16)), method == 8});
      }
      if (members_.size() > kMostArrays) return false;
      at += 46 + U16(at + 28) + U16(at + 30) + U16(at + 32);
    }
    return at == end;
  }

  static bool ParseNpy(Room bytes, Array& array) {
    using namespace std::literals;
    if (bytes.size() < 10 || !TextOf(bytes).starts_with("\x93NUMPY\1\0"sv)) return false;
    const size_t data = 10 + (bytes[8] | bytes[9] << 8);
    if (data > bytes.size()) return false;
    std::string_view text = TextOf(bytes.first(data)).substr(10);
    const auto skip = [&](std::string_view start) {
      if (!text.starts_with(start)) return false;
      text.remove_prefix(start.size());
      return true;
    };
    const auto number = [&](uint32_t& value) {
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      text.remove_prefix(end - text.data());
      return error == std::errc() && value <= kMostBytes;
    };
    if (!skip("{'descr': '")) return false;
    for (const auto type : {"<f2"sv, "<f4"sv, "<f8"sv, "<i4"sv, "<i8"sv}) {
      if (array.type.empty() && skip(type)) array.type = type;
    }
    if (array.type.empty() || !skip("', 'fortran_order': False, 'shape': (") || !number(array.rows) || !skip(","))
      return false;
    array.has_columns = skip(" ");
    if ((array.has_columns && !number(array.columns)) || !skip("), }") || text.find_first_not_of(" \n") != text.npos)
      return false;
    array.bytes = bytes.subspan(data);
    return array.bytes.size() == array.rows * array.RowBytes();
  }

  Scratch loaded_, inflated_;
  Room file_;
  std::vector<Member> members_;
};

}  // namespace boxwood
