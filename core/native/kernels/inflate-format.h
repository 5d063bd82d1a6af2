// What the two decoders of dense data share: deflate's codes and block headers (RFC 1951), and the checked output.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "bytes.h"
#include "kernels.h"

namespace boxwood::inflate {

// The most bits in a code word.
constexpr int kLongest = 15;

// Length codes count from symbol 257. Those between these two are invalid.
constexpr uint32_t kLengthCodes = 29, kEndOfBlock = 31;
constexpr uint32_t kDistanceCodes = 30;

constexpr uint32_t LengthExtraBits(uint32_t code) { return code < 8 || code >= 28 ? 0 : code / 4 - 1; }
constexpr uint32_t ShortestLength(uint32_t code) {
  return code == 28 ? 258 : 3 + (code < 4 ? code : (4 + code % 4) << LengthExtraBits(code));
}
constexpr uint32_t DistanceExtraBits(uint32_t code) { return code < 4 || code >= kDistanceCodes ? 0 : code / 2 - 1; }

// At least 57 bits from a position on.
inline uint64_t BitsAt(const uint8_t* bytes, size_t position) {
  return Load<uint64_t>(bytes + position / 8) >> position % 8;
}

template <typename T, size_t kCount, typename Make>
constexpr std::array<T, kCount> Tabulate(Make make) {
  std::array<T, kCount> table{};
  for (size_t index = 0; index < kCount; index++) table[index] = make(index);
  return table;
}

inline uint64_t LowBits(uint64_t bits, uint32_t count) { return bits & ((uint64_t{1} << count) - 1); }

inline constexpr auto kReversedBytes = Tabulate<uint8_t, 256>([](int byte) {
  int reversed = 0;
  for (int bit = 0; bit < 8; bit++) reversed |= (byte >> bit & 1) << (7 - bit);
  return reversed;
});

// The bits in each code word of a block, or 0 for a symbol that it does not use.
class CodeLengths {
 public:
  // A header that reads further is invalid.
  static constexpr size_t kMostHeaderBytes = 600;

  uint8_t symbols[288], distances[32];

  void UseFixed() {
    for (int at = 0; at < 288; at++) symbols[at] = at < 144 ? 8 : at < 256 ? 9 : at < 280 ? 7 : 8;
    std::ranges::fill(distances, 5);
  }

  // Reads a dynamic block's header, and moves `position` past it. zlib accepts it if this does and both codes use up
  // every pattern exactly.
  bool Read(const uint8_t* bytes, size_t& position) {
    const uint64_t counts = BitsAt(bytes, position);
    const uint32_t symbol_count = 257 + counts % 32, distance_count = 1 + (counts >> 5) % 32;
    const uint32_t listed = 4 + (counts >> 10) % 16;
    uint8_t words[128], lengths[288 + 32 + 138];
    if (symbol_count > 257 + kLengthCodes || distance_count > kDistanceCodes) return false;
    if (!TabulateHeaderCode(LowBits(BitsAt(bytes, position + 14), 3 * listed), words)) return false;
    position += 14 + 3 * listed;
    if (!ReadLengths(bytes, position, words, lengths, symbol_count + distance_count) || lengths[256] == 0) return false;

    *this = {};
    std::copy_n(lengths, symbol_count, symbols);
    std::copy_n(lengths + symbol_count, distance_count, distances);
    // A block may have one distance code or none. Invalid codes take up what that leaves.
    for (int used = 32 - std::ranges::count(distances, 0); used < 2; used++) distances[kDistanceCodes + used] = 1;
    return true;
  }

 private:
  // Fills `words` with eight times the symbol plus its length, for each seven bits.
  static bool TabulateHeaderCode(uint64_t listed, uint8_t* words) {
    uint32_t by_length[8] = {}, code = 0;
    for (const int symbol : kLengthCodeOrder) {
      by_length[listed & 7] |= 1 << symbol;
      listed >>= 3;
    }
    words[0] = 0;
    for (int length = 1; length <= 7; length++) {
      std::memcpy(words + (1 << (length - 1)), words, 1 << (length - 1));
      code *= 2;
      for (uint32_t left = by_length[length]; left; left &= left - 1) {
        if (code >> length) return false;
        words[kReversedBytes[code++] >> (8 - length)] = __builtin_ctz(left) << 3 | length;
      }
    }
    return code == 128;
  }

  static bool ReadLengths(const uint8_t* bytes, size_t& end, const uint8_t* words, uint8_t* lengths, uint32_t count) {
    size_t position = end;
    uint32_t filled = 0;
    while (filled < count) {
      uint64_t bits = BitsAt(bytes, position);
      for (int left = 7; left > 0 && filled < count; left--) {
        const uint32_t word = words[bits & 127], symbol = word >> 3;
        position += word & 7;
        bits >>= word & 7;
        if (symbol < 16) {
          lengths[filled++] = symbol;
          continue;
        }
        if (symbol == 16 && filled == 0) return false;
        const uint32_t extra = symbol == 18 ? 7 : symbol - 14, repeats = (symbol == 18 ? 11 : 3) + LowBits(bits, extra);
        std::memset(lengths + filled, symbol == 16 ? lengths[filled - 1] : 0, repeats);
        filled += repeats;
        position += extra;
        break;
      }
    }
    end = position;
    return filled == count;
  }
};

enum class BlockState { kGoesOn, kBlockEnded, kFailed };

// A span is the stretch of a block that a decoder shares out among its lanes.
constexpr size_t kShortestSpanBits = 8 << 10, kLongestSpanBits = 256 << 10;

struct SpanEnd {
  BlockState state;
  // In bits, from the span's first byte.
  size_t position;
  // Whether lanes were thrown away because they did not join up.
  bool is_early = false;
};

class Target {
 public:
  void Start(std::span<uint8_t> target) {
    target_ = target;
    filled_ = 0;
  }

  bool IsFull() const { return filled_ == target_.size(); }

  bool Append(const uint8_t* bytes, size_t count) {
    if (count > target_.size() - filled_) return false;
    std::memcpy(target_.data() + filled_, bytes, count);
    filled_ += count;
    return true;
  }

  bool Repeat(size_t distance, size_t length) {
    if (distance > filled_ || length > target_.size() - filled_) return false;
    uint8_t* const to = target_.data() + filled_;
    if (distance >= length) std::memcpy(to, to - distance, length);
    else if (distance == 1) std::memset(to, to[-1], length);
    else
      for (size_t i = 0; i < length; i++) to[i] = to[i - distance];
    filled_ += length;
    return true;
  }

 protected:
  std::span<uint8_t> target_;
  size_t filled_ = 0;
};

}  // namespace boxwood::inflate
