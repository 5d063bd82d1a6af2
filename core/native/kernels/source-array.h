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
    if (size > bytes_.size()) bytes_.resize(size);
    return {bytes_.data(), size};
  }

 private:
  std::vector<uint8_t> bytes_;
};

inline std::string_view TextOf(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
inline Bytes BytesOfText(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }

}  // namespace boxwood
