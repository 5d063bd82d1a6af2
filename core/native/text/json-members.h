// The loops of core/formats/json/json-members.ts, which run over tens of millions of bytes.
#pragma once
#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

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
  for (at++; at < text.size() && text[at] != '"'; at++) {
    if (text[at] == '\\') at++;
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

// The number of members, or -1 if the text is not an object.
int64_t Find(Text text, std::span<Member> members) {
  const auto is = [&](size_t at, char byte) { return at < text.size() && text[at] == byte; };
  size_t count = 0, at = SkipSpace(text, !text.empty() && text[0] == 0xef ? 3 : 0);
  if (!is(at, '{')) return -1;
  if (is(SkipSpace(text, at + 1), '}')) {
    at = SkipSpace(text, at + 1);
  } else {
    do {
      if (count == members.size()) return -1;
      Member& member = members[count++];
      member.name_start = at = SkipSpace(text, at + 1);
      if (!is(at, '"')) return -1;
      member.name_end = at = EndOfString(text, at);
      if (!is(at = SkipSpace(text, at), ':')) return -1;
      member.value_start = at = SkipSpace(text, at + 1);
      member.value_end = at = EndOfValue(text, at);
      if (at == member.value_start) return -1;
    } while (is(at = SkipSpace(text, at), ','));
  }
  return is(at, '}') && SkipSpace(text, at + 1) == text.size() ? static_cast<int64_t>(count) : -1;
}

Napi::Value FindMembers(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), Find(BytesOf(info[0]), ElementsOf<Member>(info[1])));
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
