// The loops of core/formats/json/json-members.ts, which run over tens of millions of bytes.
#pragma once
#include <algorithm>
#include <charconv>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include "flat-json.h"
#include "job.h"

namespace boxwood::members {

using Text = std::span<const uint8_t>;

struct Member {
  uint32_t name_start, name_end, value_start, value_end;
};

constexpr uint32_t kNotWhole = UINT32_MAX;

// A name's place in the output, with this bit set if it ends its list.
constexpr uint32_t kLast = 1u << 31;
constexpr uint32_t kUnused = UINT32_MAX;
constexpr uint32_t kBlockNames = 1 << 15;
constexpr std::string_view kBetweenNames = ",", kBetweenLists = "],\n[";

struct Arrival {
  uint16_t place_in_block, size;
};

size_t SkipSpace(Text text, size_t at) {
  while (at < text.size() && text[at] <= ' ') at++;
  return at;
}

// May lie past the end, if the string never closes.
size_t EndOfString(Text text, size_t at) {
  const char* const start = reinterpret_cast<const char*>(text.data());
  for (at++; at < text.size(); at += 1 + (text[at] == '\\')) {
    at = StringStop(start + at, start + text.size()) - start;
    if (at == text.size() || text[at] == '"') break;
  }
  return at + 1;
}

size_t EndOfValue(Text text, size_t at) {
  while (at < text.size() && static_cast<uint8_t>(text[at] - '0') <= 9) at++;
  for (size_t depth = 0; at < text.size(); at++) {
    const uint8_t byte = text[at];
    if (depth == 0 && (byte == ',' || byte <= ' ' || byte == ']' || byte == '}')) break;
    if (byte == '"') at = EndOfString(text, at) - 1;
    else if (byte == '[' || byte == '{') depth++;
    else if (byte == ']' || byte == '}') depth--;
  }
  return at;
}

// How far `Find` came: the members that it began, and the byte at which it stopped.
struct Reach {
  uint32_t count, at;
};

// Whether the text is an object.
bool Find(Text text, std::span<Member> members, size_t& count, size_t& at) {
  const auto is = [&](size_t at, char byte) { return at < text.size() && text[at] == byte; };
  at = SkipSpace(text, !text.empty() && text[0] == 0xef ? 3 : 0);
  if (!is(at, '{')) return false;
  if (is(SkipSpace(text, at + 1), '}')) {
    at = SkipSpace(text, at + 1);
  } else {
    do {
      if (!is(at = SkipSpace(text, at + 1), '"') || count == members.size()) return false;
      Member& member = members[count++];
      member.name_start = at;
      member.name_end = at = EndOfString(text, at);
      if (!is(at = SkipSpace(text, at), ':')) return false;
      member.value_start = at = SkipSpace(text, at + 1);
      member.value_end = at = EndOfValue(text, at);
      if (at == member.value_start) return false;
    } while (is(at = SkipSpace(text, at), ','));
  }
  return is(at, '}') && (at = SkipSpace(text, at + 1)) == text.size();
}

Napi::Value FindMembers(const Napi::CallbackInfo& info) {
  size_t count = 0, at = 0;
  const bool is_object = Find(BytesOf(info[0]), ElementsOf<Member>(info[1]), count, at);
  ElementsOf<Reach>(info[2])[0] = {uint32_t(count), uint32_t(at)};
  return Napi::Boolean::New(info.Env(), is_object);
}

// Gathers strings without their quotes and escapes. It refuses what is wrong or odd, and TypeScript then judges that.
class Unquoter {
 public:
  explicit Unquoter(Text text) : text_(text), bytes_(new uint8_t[text.size()]), out_(bytes_.get()) {}

  // The string that starts at `at`, which then lies behind it.
  bool String(size_t& at) {
    if (at >= text_.size() || text_[at] != '"') return false;
    const char *const start = reinterpret_cast<const char*>(text_.data()), *const end = start + text_.size();
    for (at++;;) {
      const size_t plain = StringStop(start + at, end) - (start + at);
      out_ = std::copy_n(&text_[at], plain, out_);
      if ((at += plain) == text_.size() || text_[at] < ' ') return false;
      if (text_[at++] == '"') break;
      if (!Escape(at)) return false;
    }
    ends_.push_back(out_ - bytes_.get());
    return true;
  }

  // How many strings the member's list holds, or `kOneString`, or `kOtherValue`.
  int32_t Value(const Member& member) {
    const size_t before = ends_.size();
    size_t at = member.value_start;
    if (text_[at] != '[') {
      if (String(at) && at == member.value_end) return kOneString;
    } else {
      while (String(at = SkipSpace(text_, at + 1)) && (at = SkipSpace(text_, at)) < member.value_end) {
        if (text_[at] == ']' && at + 1 == member.value_end) return ends_.size() - before;
        if (text_[at] != ',') break;
      }
    }
    ends_.resize(before);
    out_ = bytes_.get() + (before > 0 ? ends_.back() : 0);
    return kOtherValue;
  }

  Napi::Value Packed(Napi::Env env) const {
    auto packed = Napi::Object::New(env);
    packed["bytes"] = Napi::Buffer<uint8_t>::Copy(env, bytes_.get(), out_ - bytes_.get());
    packed["ends"] = ToTypedArray(env, ends_);
    return packed;
  }

 private:
  // As in json-members.ts.
  static constexpr int32_t kOneString = -1, kOtherValue = -2;

  // `at` is behind the backslash.
  bool Escape(size_t& at) {
    if (at == text_.size()) return false;
    if (const size_t simple = std::string_view("\"\\/bfnrt").find(text_[at]); simple != std::string_view::npos) {
      *out_++ = "\"\\/\b\f\n\r\t"[simple];
      return ++at;
    }
    uint32_t code, low;
    if (!Unit(at, code) || code >> 10 == 0x37) return false;
    if (code >> 10 == 0x36) {
      if (at == text_.size() || text_[at++] != '\\' || !Unit(at, low) || low >> 10 != 0x37) return false;
      code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out_++ = following == 0 ? code : 0xff80 >> following | code >> 6 * following;
    while (following-- > 0) *out_++ = 0x80 | (code >> 6 * following & 0x3f);
    return true;
  }

  // A `u` and four hex digits.
  bool Unit(size_t& at, uint32_t& code) const {
    if (at + 5 > text_.size() || text_[at] != 'u') return false;
    const char* const digits = reinterpret_cast<const char*>(&text_[at + 1]);
    at += 5;
    return std::from_chars(digits, digits + 4, code, 16).ptr == digits + 4;
  }

  const Text text_;
  // No string grows by being unquoted.
  const std::unique_ptr<uint8_t[]> bytes_;
  uint8_t* out_;
  std::vector<uint32_t> ends_;
};

Napi::Value ReadNames(const Napi::CallbackInfo& info) {
  Unquoter names(BytesOf(info[0]));
  for (const Member& member : ElementsOf<const Member>(info[1])) {
    if (size_t at = member.name_start; !names.String(at)) return info.Env().Undefined();
  }
  return names.Packed(info.Env());
}

Napi::Value ReadStrings(const Napi::CallbackInfo& info) {
  Unquoter strings(BytesOf(info[0]));
  int32_t* count = ElementsOf<int32_t>(info[2]).data();
  for (const Member& member : ElementsOf<const Member>(info[1])) *count++ = strings.Value(member);
  return strings.Packed(info.Env());
}

void ReadWholeNumbers(const Napi::CallbackInfo& info) {
  const Text text = BytesOf(info[0]);
  const auto members = ElementsOf<const Member>(info[1]);
  const auto numbers = ElementsOf<uint32_t>(info[2]);
  for (size_t i = 0; i < members.size() && i < numbers.size(); i++) {
    uint64_t number = 0;
    for (size_t at = members[i].value_start; at < members[i].value_end && number < kNotWhole; at++) {
      const uint8_t digit = text[at] - '0';
      number = digit <= 9 ? number * 10 + digit : kNotWhole;
    }
    numbers[i] = number < kNotWhole ? number : kNotWhole;
  }
}

void OrderBlock(std::span<uint8_t> block, std::span<const Arrival> arrivals) {
  const std::vector<uint8_t> unordered(block.begin(), block.end());
  std::vector<uint32_t> offsets(arrivals.size() + 1);
  for (const auto [place, size] : arrivals) offsets[place + 1] = size;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  const uint8_t* source = unordered.data();
  for (const auto [place, size] : arrivals) {
    std::memcpy(&block[offsets[place]], source, size);
    source += size;
  }
}

// A list's names lie all over the text, and fetching each would wait for memory millions of times. So the text is read
// in order, each name goes to the block of the output that it belongs in, and each block is then ordered in the cache.
Napi::Value JoinNames(const Napi::CallbackInfo& info) {
  const auto objects = info[0].As<Napi::Array>();
  const auto object_ends = ElementsOf<const uint32_t>(info[1]), rows = ElementsOf<const uint32_t>(info[2]);
  const auto order = ElementsOf<const uint32_t>(info[3]);
  const auto starts = ElementsOf<const uint32_t>(info[4]), ends = ElementsOf<const uint32_t>(info[5]);

  std::vector<uint32_t> places(rows.size(), kUnused);
  uint32_t count = 0;
  for (size_t list = 0; list < starts.size(); list++) {
    for (size_t i = starts[list]; i < ends[list]; i++) places[order[i]] = count++ | (i + 1 == ends[list] ? kLast : 0);
  }
  const auto each_name = [&](auto visit) {
    for (uint32_t object = 0, item = 0; object < object_ends.size(); object++) {
      const auto parts = objects.Get(object).As<Napi::Array>();
      const Text text = BytesOf(parts.Get(0u));
      const auto members = ElementsOf<const Member>(parts.Get(1u));
      for (; item < object_ends[object]; item++) {
        if (places[item] == kUnused) continue;
        const Member& member = members[rows[item]];
        const Text name = text.subspan(member.name_start, member.name_end - member.name_start);
        visit(name, places[item] & ~kLast, places[item] & kLast ? kBetweenLists : kBetweenNames);
      }
    }
  };

  const size_t block_count = (count + kBlockNames - 1) / kBlockNames;
  std::vector<size_t> offsets(block_count + 1);
  size_t longest = 0;
  each_name([&](Text name, uint32_t place, std::string_view after) {
    offsets[place / kBlockNames + 1] += name.size() + after.size();
    longest = std::max(longest, name.size() + after.size());
  });
  if (longest > UINT16_MAX) return info.Env().Undefined();
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  auto joined = Napi::Buffer<uint8_t>::New(info.Env(), offsets.back());
  uint8_t* const out = joined.Data();

  std::vector<Arrival> arrivals(count);
  std::vector<size_t> next_byte = offsets, arrived(block_count);
  each_name([&](Text name, uint32_t place, std::string_view after) {
    const size_t block = place / kBlockNames;
    const uint16_t size = name.size() + after.size();
    arrivals[block * kBlockNames + arrived[block]++] = {static_cast<uint16_t>(place % kBlockNames), size};
    uint8_t* target = std::copy(name.begin(), name.end(), out + next_byte[block]);
    for (const char byte : after) *target++ = byte;
    next_byte[block] += size;
  });
  for (size_t block = 0; block < block_count; block++) {
    OrderBlock({out + offsets[block], out + offsets[block + 1]}, {&arrivals[block * kBlockNames], arrived[block]});
  }
  return joined;
}

}  // namespace boxwood::members
