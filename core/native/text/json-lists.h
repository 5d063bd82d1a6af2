// Finds the items of the lists at the top of a JSON document. It follows only quotes, brackets and commas.
#pragma once
#include "flat-json.h"
#include "job.h"

namespace boxwood::lists {

// As `MARK` in core/native/text.ts.
enum Mark : uint32_t { kListStart, kItemEnd, kListEnd, kEmptyListEnd, kNotJson, kBroken };

// Carried from one chunk to the next. `list_depth` is the depth inside the open list, or 0.
struct State {
  uint32_t newlines, has_started, depth, list_depth, has_items, in_string, ends_in_backslash;
};

inline Napi::Value Scan(const Napi::CallbackInfo& info) {
  const auto chunk = ElementsOf<const char>(info[0]);
  State state = ElementsOf<State>(info[1])[0];
  const char* const end = chunk.data() + chunk.size();
  const char* at = chunk.data() + state.ends_in_backslash;
  std::vector<uint32_t> marks;
  const auto note = [&](Mark mark) { marks.insert(marks.end(), {mark, uint32_t(at - chunk.data()), state.newlines}); };
  for (; at < end; at++) {
    if (state.in_string) {
      if ((at = StringStop(at, end)) == end) break;
      if (*at == '\n') {
        note(kBroken);
        break;
      }
      state.in_string = *at != '"';
      at += *at == '\\';
    } else if (uint8_t(*at) <= ' ') {
      state.newlines += *at == '\n';
    } else {
      // Braces differ from brackets in one bit.
      const bool opens = (*at | 0x20) == '{', closes = (*at | 0x20) == '}';
      if (state.depth == 0 && (state.has_started || !opens)) {
        // A second document on a later line is JSON Lines.
        note(state.has_started && !(opens && state.newlines > 0) ? kBroken : kNotJson);
        break;
      }
      if (state.list_depth == 0 && *at == '[' && state.depth < 2) {
        note(kListStart);
        state.list_depth = state.depth + 1;
        state.has_items = false;
      } else if (state.list_depth > 0 && state.depth == state.list_depth) {
        if (*at == ',') note(kItemEnd);
        if (closes) note(state.has_items ? kListEnd : kEmptyListEnd);
        if (closes) state.list_depth = 0;
        state.has_items = true;
      }
      state.has_started = true;
      state.in_string = *at == '"';
      state.depth += opens - closes;
    }
  }
  state.ends_in_backslash = at > end;
  ElementsOf<State>(info[1])[0] = state;
  return ToTypedArray(info.Env(), marks);
}

}  // namespace boxwood::lists
