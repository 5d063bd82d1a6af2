#pragma once
#include <cstdio>
#include <string_view>

#include "packer.h"

namespace boxwood {

// No byte of a string becomes more than this many in JSON.
constexpr size_t kMostEscapedBytes = 6;

inline bool NeedsNoEscapes(std::string_view text) {
  uint8_t odd = 0;
  for (const uint8_t byte : text) odd |= (uint8_t(byte - ' ') > '~' - ' ') | (byte == '"') | (byte == '\\');
  return !odd;
}

// Writes valid UTF-8 as Python's json.dumps quotes it. `is_plain` is a promise that it needs no escapes.
inline void WriteQuoted(Packer& out, std::string_view text, bool is_plain) {
  const auto write_unit = [&](uint32_t unit) { out.at += std::sprintf(out.at, "\\u%04x", unit); };
  *out.at++ = '"';
  if (is_plain) out.Raw(text);
  for (auto at = text.begin(); !is_plain && at < text.end();) {
    uint32_t code = static_cast<uint8_t>(*at++);
    if (const size_t simple = std::string_view("\"\\\b\f\n\r\t").find(code); simple != text.npos) {
      *out.at++ = '\\';
      *out.at++ = "\"\\bfnrt"[simple];
    } else if (code >= ' ' && code <= '~') {
      *out.at++ = code;
    } else {
      int following = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : code >= 0xc0 ? 1 : 0;
      if (following > 0) code &= 0x3f >> following;
      while (following-- > 0 && at < text.end()) code = code << 6 | (*at++ & 0x3f);
      if (code > 0xffff) {
        write_unit(0xd7c0 + (code >> 10));
        code = 0xdc00 | (code & 0x3ff);
      }
      write_unit(code);
    }
  }
  *out.at++ = '"';
}

}  // namespace boxwood
