#pragma once
#include <cstdint>
#include <cstring>
#include <string_view>

namespace boxwood {

// In an entry (see core/data/text/entries.ts), in place of a count: the image is one name, not a list.
constexpr uint32_t kSingleImage = UINT32_MAX;

// Writes msgpack, in Python's shortest forms, into room that the caller has made sure of.
struct Packer {
  char* at;

  void Raw(std::string_view bytes) {
    std::memcpy(at, bytes.data(), bytes.size());
    at += bytes.size();
  }

  void LittleEndian(uint32_t value) {
    std::memcpy(at, &value, 4);
    at += 4;
  }

  void Tagged(uint8_t tag, uint64_t value = 0, int size = 0) {
    *at++ = tag;
    while (size-- > 0) *at++ = value >> 8 * size;
  }

  void Number(uint64_t value) {
    if (value < 0x80) Tagged(value);
    else if (value < 0x100) Tagged(0xcc, value, 1);
    else if (value < 0x10000) Tagged(0xcd, value, 2);
    else if (value <= UINT32_MAX) Tagged(0xce, value, 4);
    else Tagged(0xcf, value, 8);
  }

  // These two take up to 65,535.
  void StringOf(size_t size) {
    if (size < 32) Tagged(0xa0 | size);
    else if (size < 0x100) Tagged(0xd9, size, 1);
    else Tagged(0xda, size, 2);
  }

  void ListOf(size_t count) { count < 16 ? Tagged(0x90 | count) : Tagged(0xdc, count, 2); }

  void String(std::string_view text) {
    StringOf(text.size());
    Raw(text);
  }
};

}  // namespace boxwood
