// Reads 6- and 10-column feature TSVs that are just as the extractors write them. It explains nothing: a stretch that
// it does not take goes to the general reader in core/data/images/sources.
#pragma once
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string>

#include "source-array.h"

namespace boxwood {

// Visits the lines that start in [start, end) of a file, and returns whether all could be read and were taken.
class LineReader {
 public:
  bool ForEach(const std::string& path, size_t start, size_t end, auto take) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    const struct Closer {
      int descriptor;
      ~Closer() { close(descriptor); }
    } closer{descriptor};
    // The byte before the range tells whether a line starts with it.
    size_t offset = start - (start > 0), filled = 0, searched = 0;
    while (offset < end) {
      const Room room = room_.Take(filled + kReadBytes);
      const size_t found = TextOf(room.first(filled)).find('\n', searched);
      if (found != std::string::npos) {
        if (offset >= start && !take(TextOf(room.first(found)))) return false;
        offset += found + 1;
        filled -= found + 1;
        std::memmove(room.data(), room.data() + found + 1, filled);
        searched = 0;
        continue;
      }
      if (offset < start && offset + filled >= end) break;
      const ssize_t got =
          filled < kLongestLine ? pread(descriptor, room.data() + filled, kReadBytes, offset + filled) : -1;
      if (got <= 0) return got == 0 && (filled == 0 || offset < start || take(TextOf(room.first(filled))));
      searched = filled;
      filled += got;
    }
    return true;
  }

 private:
  // Small enough that a line is still in the processor's cache when it is decoded.
  static constexpr size_t kReadBytes = 64 << 10, kLongestLine = 32 << 20;

  Scratch room_;
};

class RowReader {
 public:
  // Both are valid while the line is, and until the next `Read`.
  std::string_view name;
  std::vector<Array> arrays;

  bool Read(std::string_view line, bool has_labels) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::string_view fields[10];
    const int last = has_labels ? 9 : 5;
    for (int column = 0; column < last; column++) {
      const size_t tab = line.find('\t');
      if (tab == line.npos) return false;
      fields[column] = line.substr(0, tab);
      line.remove_prefix(tab + 1);
    }
    fields[last] = line;
    name = fields[0];
    const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~' && letter != '"'; };
    if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, is_plain)) return false;

    const uint32_t width = PositiveIn(fields[1 + has_labels]), height = PositiveIn(fields[2 - has_labels]);
    rows_ = PositiveIn(fields[last - 2]);
    if (width == 0 || height == 0 || rows_ == 0) return false;
    arrays.clear();
    if (!Add("norm_bb", "<f4", fields[last - 1], 4) || !Add("features", "<f4", fields[last], kAnyColumns)) return false;
    NormalizeBoxes(width, height);
    return !has_labels ||
           (Add("conf", "<f4", fields[4], 1) && Add("objects_id", "<i8", fields[3], kNoColumns) &&
            Add("attrs_id", "<i8", fields[5], kNoColumns) && Add("attrs_conf", "<f4", fields[6], kNoColumns));
  }

 private:
  static constexpr size_t kLongestName = 200;
  static constexpr int kNoColumns = 0, kAnyColumns = -1;

  // 0 for anything else. With seven digits, a float still holds it exactly.
  static uint32_t PositiveIn(std::string_view text) {
    uint32_t value = 0;
    const char* const end = text.data() + text.size();
    return text.size() <= 7 && std::from_chars(text.data(), end, value).ptr == end ? value : 0;
  }

  bool Add(std::string_view field, std::string_view type, std::string_view text, int columns) {
    if (text.size() > 2 && text.starts_with("b'") && text.ends_with('\'')) text = text.substr(2, text.size() - 3);
    if (text.size() % 4 != 0) return false;
    text.remove_suffix(text.ends_with("==") ? 2 : text.ends_with('='));
    Array array{field, type, rows_, uint32_t(std::max(columns, 1)), columns != kNoColumns};
    array.bytes = decoded_[arrays.size()].Take(text.size() * 3 / 4);
    if (columns == kAnyColumns) array.columns = array.bytes.size() / array.ValueBytes() / rows_;
    arrays.push_back(array);
    return array.bytes.size() == rows_ * array.RowBytes() && DecodeBase64(BytesOfText(text), array.bytes) < 0;
  }

  // As `normalizeBoxes` in core/data/images/sources does.
  void NormalizeBoxes(float width, float height) {
    const Room normalized = normalized_.Take(rows_ * 6 * sizeof(float));
    for (size_t row = 0; row < rows_; row++) {
      float pixels[4];
      std::memcpy(pixels, &arrays[0].bytes[row * sizeof pixels], sizeof pixels);
      const float x = pixels[0] / width, w = (pixels[2] - pixels[0]) / width;
      const float y = pixels[1] / height, h = (pixels[3] - pixels[1]) / height;
      const float box[] = {x, y, x + w, y + h, w, h};
      std::memcpy(&normalized[row * sizeof box], box, sizeof box);
    }
    arrays[0].columns = 6;
    arrays[0].bytes = normalized;
  }

  uint32_t rows_ = 0;
  Scratch decoded_[6], normalized_;
};

}  // namespace boxwood
