#pragma once
#include <algorithm>
#include <cstdio>
#include <string>
#include <string_view>

namespace boxwood {

// Appends valid UTF-8 as Python's json.dumps quotes it.
inline void AppendQuoted(std::string& out, std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  const auto append_unit = [&](uint32_t unit) {
    char escape[16];
    out.append(escape, std::snprintf(escape, sizeof escape, "\\u%04x", unit));
  };
  out += '"';
  for (auto at = text.begin(); at < text.end();) {
    const auto stop = std::find_if_not(at, text.end(), is_plain);
    out.append(&*at, stop - at);
    if ((at = stop) == text.end()) break;
    uint32_t code = static_cast<uint8_t>(*at++);
    if (const size_t simple = std::string_view("\"\\\b\f\n\r\t").find(code); simple != text.npos) {
      out += {'\\', "\"\\bfnrt"[simple]};
      continue;
    }
    int following = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : code >= 0xc0 ? 1 : 0;
    if (following > 0) code &= 0x3f >> following;
    while (following-- > 0 && at < text.end()) code = code << 6 | (*at++ & 0x3f);
    if (code > 0xffff) append_unit(0xd7c0 + (code >> 10)), code = 0xdc00 | (code & 0x3ff);
    append_unit(code);
  }
  out += '"';
}

}  // namespace boxwood
