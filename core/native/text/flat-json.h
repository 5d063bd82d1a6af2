// Reads the plainest JSON objects: names without escapes, and values that are strings, small whole numbers, true, false
// or null. For anything else, broken JSON included, it answers false, and the full parser takes over.
#pragma once
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace boxwood {

// The first quote, backslash or control character, or `end`.
inline const char* StringStop(const char* at, const char* end) {
#ifdef __SSE2__
  for (; end - at >= 16; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
    const __m128i is_control = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(0x1f)), bytes);
    const __m128i is_mark = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
    if (const int found = _mm_movemask_epi8(is_control | is_mark)) return at + __builtin_ctz(found);
  }
#endif
  while (at < end && *at != '"' && *at != '\\' && static_cast<uint8_t>(*at) >= 0x20) at++;
  return at;
}

struct Member {
  enum Kind { kString, kNumber, kTrue, kFalse, kNull };
  std::string_view name;
  Kind kind;
  // A string without its escapes, or a number's digits.
  std::string_view text;
  uint64_t number;
};

class FlatObject {
 public:
  static constexpr size_t kMostBytes = 1000, kMostMembers = 12, kMostDigits = 15;

  bool Parse(std::string_view json) {
    if (json.size() > kMostBytes) return false;
    at_ = json.data();
    end_ = at_ + json.size();
    free_ = unescaped_;
    count_ = 0;
    if (!Accept('{')) return false;
    do {
      if (count_ == kMostMembers) return false;
      Member& member = members_[count_];
      if (!Accept('"') || !String(member.name) || Find(member.name) || !Accept(':') || !Value(member)) return false;
      count_++;
    } while (Accept(','));
    const bool closes = Accept('}');
    SkipSpace();
    return closes && at_ == end_;
  }

  const Member* Find(std::string_view name) const {
    for (const Member& member : *this) {
      if (member.name == name) return &member;
    }
    return nullptr;
  }

  const Member* begin() const { return members_; }
  const Member* end() const { return members_ + count_; }
  size_t size() const { return count_; }

 private:
  void SkipSpace() {
    while (at_ < end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) at_++;
  }

  bool Accept(char mark) {
    SkipSpace();
    return at_ < end_ && *at_ == mark && ++at_;
  }

  bool AcceptWord(std::string_view word) {
    return std::string_view(at_, end_).starts_with(word) && (at_ += word.size());
  }

  bool Value(Member& member) {
    if (Accept('"')) {
      member.kind = Member::kString;
      return String(member.text);
    }
    const char* const start = at_;
    for (member.number = 0; at_ < end_ && *at_ >= '0' && *at_ <= '9'; at_++) {
      member.number = 10 * member.number + (*at_ - '0');
    }
    member.kind = Member::kNumber;
    member.text = {start, at_};
    if (at_ > start) return member.text.size() <= kMostDigits && (*start != '0' || member.text.size() == 1);
    member.kind = AcceptWord("true") ? Member::kTrue : AcceptWord("false") ? Member::kFalse : Member::kNull;
    return member.kind != Member::kNull || AcceptWord("null");
  }

  bool String(std::string_view& text) {
    const char* stop = StringStop(at_, end_);
    if (stop < end_ && *stop == '"') {
      text = {at_, stop};
      at_ = stop + 1;
      return true;
    }
    char* const start = free_;
    for (;; stop = StringStop(at_, end_)) {
      while (at_ < stop) *free_++ = *at_++;
      if (at_++ == end_) return false;
      if (*stop == '"') {
        text = {start, free_};
        return true;
      }
      if (*stop != '\\' || !Escape()) return false;
    }
  }

  bool Escape() {
    if (at_ == end_) return false;
    const size_t simple = std::string_view("\"\\/bfnrt").find(*at_);
    if (simple != std::string_view::npos) {
      *free_++ = "\"\\/\b\f\n\r\t"[simple];
      at_++;
      return true;
    }
    if (*at_++ != 'u' || end_ - at_ < 4) return false;
    uint32_t code = 0;
    for (int left = 4; left > 0; left--) {
      const size_t digit = std::string_view("0123456789abcdefABCDEF").find(*at_++);
      if (digit == std::string_view::npos) return false;
      code = 16 * code + (digit < 16 ? digit : digit - 6);
    }
    if (code >= 0xd800 && code < 0xe000) return false;
    if (code < 0x80) {
      *free_++ = code;
      return true;
    }
    if (code < 0x800) {
      *free_++ = 0xc0 | code >> 6;
    } else {
      *free_++ = 0xe0 | code >> 12;
      *free_++ = 0x80 | (code >> 6 & 0x3f);
    }
    *free_++ = 0x80 | (code & 0x3f);
    return true;
  }

  const char *at_, *end_;
  char* free_;
  size_t count_ = 0;
  Member members_[kMostMembers];
  char unescaped_[kMostBytes];
};

// Item `index` of a batch whose items end at `ends`, each followed by one separator.
inline std::string_view ItemAt(const uint8_t* bytes, const uint32_t* ends, size_t index) {
  const size_t start = index == 0 ? 0 : ends[index - 1] + 1;
  return {reinterpret_cast<const char*>(bytes) + start, ends[index] - start};
}

}  // namespace boxwood
