#pragma once
#include <string_view>
#include <vector>

#include "kernels.h"

namespace boxwood {

struct Array {
  std::string_view name;
  // As NumPy spells it, such as <f2.
  std::string_view type;
  uint32_t rows = 0, columns = 1;
  bool has_columns = false;
  Room bytes;

  size_t ValueBytes() const { return type[2] - '0'; }
  size_t RowBytes() const { return columns * ValueBytes(); }
};

// Memory that is used again, and so is neither cleared nor given back.
class Scratch {
 public:
  Room Take(size_t size) {
    if (size > lines_.size() * sizeof(Line)) lines_.resize(size / sizeof(Line) + 1);
    return {reinterpret_cast<uint8_t*>(lines_.data()), size};
  }

 private:
  // On Zen 3, reading a file takes three times as long into memory 16 bytes past a page's start, where malloc puts it.
  struct alignas(64) Line {
    uint8_t bytes[64];
  };
  std::vector<Line> lines_;
};

inline std::string_view TextOf(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
inline Bytes BytesOfText(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }

}  // namespace boxwood
