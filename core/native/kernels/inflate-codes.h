// The Huffman codes of one deflate block (RFC 1951), as tables that each fit one register.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "bytes.h"
#include "kernels.h"
#include "simd.h"

namespace boxwood::inflate {

// Decoding gives a 16-bit word for each step. A literal takes one step, and its word is its rank among the literals.
// A match takes three: its length's rank, its distance's rank, and the distance's extra bits. Where a length has extra
// bits, they take a step too. The end of a block, and an invalid symbol, pass for a match.
constexpr uint16_t kMatchTag = 0x8000, kExtraTag = 0x4000, kLengthTag = 0x2000;

// What a lane does in its next step. The low four bits count the extra bits to take.
constexpr uint8_t kAtToken = 0, kBeforeDistance = 0x10, kInLengthExtra = 0x20;
constexpr uint8_t kInDistanceExtra = (kMatchTag | kExtraTag) >> 8;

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

inline constexpr auto kByteIndexes = Tabulate<uint8_t, 256>([](int index) { return index; });
inline constexpr auto kWordIndexes = Tabulate<uint16_t, 32>([](int index) { return index; });
inline constexpr auto kReversedBytes = Tabulate<uint8_t, 256>([](int byte) {
  int reversed = 0;
  for (int bit = 0; bit < 8; bit++) reversed |= (byte >> bit & 1) << (7 - bit);
  return reversed;
});

BOXWOOD_AVX512_BYTES inline __m512i ReverseEachByte(__m512i bytes) {
  return _mm512_gf2p8affine_epi64_epi8(bytes, _mm512_set1_epi64(0x8040201008040201), 0);
}

// Words by "size": a code word's length in bits, plus 16 for a distance. The low bytes come first and then the high
// ones, since a byte permute is quicker than a word permute.
struct alignas(64) BySize {
  uint8_t bytes[64];
  void Set(int size, uint32_t word) { bytes[size] = word, bytes[size + 32] = word >> 8; }
};

class BlockCodes {
 public:
  // A header that reads further is invalid.
  static constexpr size_t kMostHeaderBytes = 600;

  // Patterns are the next 15 bits, first bit highest. This is the last one whose word has a size or less, then the same
  // for one and two sizes more.
  BySize last_patterns[3];
  BySize last_literal_patterns;
  // What to add to a code word to get its step's word.
  BySize literal_offsets, match_offsets;
  // The least size for a pattern's first six bits: of a literal or length, and of a distance.
  alignas(64) uint8_t least_sizes[2][64];
  // By rank. Lengths have the first 32, and distances the others.
  alignas(64) uint8_t match_codes[128], next_states[64];
  alignas(64) uint8_t literals[256 + 64];

  BOXWOOD_AVX512_BYTES void UseFixed() {
    const auto lengths = Tabulate<uint8_t, 288>([](int at) { return at < 144 ? 8 : at < 256 ? 9 : at < 280 ? 7 : 8; });
    Build(lengths.data(), _mm256_loadu_epi8(&lengths[256]), _mm256_set1_epi8(5));
  }

  // Reads a dynamic block's header, and moves `position` past it. False unless zlib would accept it.
  BOXWOOD_AVX512_BYTES bool Read(const uint8_t* bytes, size_t& position) {
    const uint64_t counts = BitsAt(bytes, position);
    const uint32_t symbols = 257 + counts % 32, distances = 1 + (counts >> 5) % 32, listed = 4 + (counts >> 10) % 16;
    uint8_t words[128], lengths[288 + 32 + 138];
    if (symbols > 257 + kLengthCodes || distances > kDistanceCodes) return false;
    if (!TabulateHeaderCode(_bzhi_u64(BitsAt(bytes, position + 14), 3 * listed), words)) return false;
    position += 14 + 3 * listed;
    if (!ReadLengths(bytes, position, words, lengths, symbols + distances) || lengths[256] == 0) return false;

    __m256i distance_lengths = _mm256_maskz_loadu_epi8((1u << distances) - 1, lengths + symbols);
    // A block may have one distance code or none. Invalid codes take up what that leaves.
    const __m256i one = _mm256_set1_epi8(1);
    const int used = __builtin_popcount(_mm256_test_epi8_mask(distance_lengths, distance_lengths));
    if (used < 2) distance_lengths = _mm256_mask_mov_epi8(distance_lengths, ~0u << (kDistanceCodes + used), one);
    return Build(lengths, _mm256_maskz_loadu_epi8((1u << (symbols - 256)) - 1, lengths + 256), distance_lengths);
  }

 private:
  static constexpr int kLongest = 15;

  // Fills `words` with eight times the symbol plus its length, for each seven bits.
  BOXWOOD_AVX512_BYTES static bool TabulateHeaderCode(uint64_t listed, uint8_t* words) {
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

  BOXWOOD_AVX512_BYTES static bool ReadLengths(const uint8_t* bytes, size_t& end, const uint8_t* words,
                                               uint8_t* lengths, uint32_t count) {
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
        const uint32_t extra = symbol == 18 ? 7 : symbol - 14,
                       repeats = (symbol == 18 ? 11 : 3) + _bzhi_u32(bits, extra);
        std::memset(lengths + filled, symbol == 16 ? lengths[filled - 1] : 0, repeats);
        filled += repeats;
        position += extra;
        break;
      }
    }
    end = position;
    return filled == count;
  }

  // Appends those of `symbols` that have a length, and returns their count.
  BOXWOOD_AVX512_BYTES static uint32_t Collect(__m512i lengths, int length, __m512i symbols, uint8_t* list) {
    const __mmask64 chosen = _mm512_cmpeq_epi8_mask(lengths, _mm512_set1_epi8(length));
    _mm512_storeu_si512(list, _mm512_mask_compress_epi8(symbols, chosen, symbols));
    return __builtin_popcountll(chosen);
  }

  // `others` are the lengths of symbols 256 and up. False unless both codes use up every pattern exactly.
  BOXWOOD_AVX512_BYTES bool Build(const uint8_t* literal_lengths, __m256i others, __m256i distance_lengths) {
    static constexpr auto kOtherCodes = Tabulate<uint8_t, 64>([](int at) { return at == 0 ? kEndOfBlock : at - 1; });
    static constexpr auto kNextStates = Tabulate<uint8_t, 64>([](int at) {
      if (at >= 32) return kInDistanceExtra | DistanceExtraBits(at - 32);
      return kBeforeDistance | (LengthExtraBits(at) ? kInLengthExtra | LengthExtraBits(at) : 0);
    });
    const __m512i indexes = _mm512_loadu_si512(&kByteIndexes);
    for (const bool is_distance : {false, true}) {
      const __m512i match_lengths = _mm512_zextsi256_si512(is_distance ? distance_lengths : others);
      const __m512i codes = is_distance ? indexes : _mm512_loadu_si512(&kOtherCodes);
      const uint32_t tags = is_distance ? kMatchTag : kMatchTag | kLengthTag, first_size = is_distance ? 16 : 0;
      uint32_t code = 0, literal_rank = 0, match_rank = 2 * first_size;
      __m512i least = _mm512_set1_epi8(first_size + 1);
      for (int length = 1; length <= kLongest; length++) {
        const int size = first_size + length;
        code *= 2;
        literal_offsets.Set(size, literal_rank - code);
        for (int from = 0; from < 256 && !is_distance; from += 64) {
          const uint32_t count = Collect(_mm512_loadu_si512(literal_lengths + from), length,
                                         _mm512_loadu_si512(&kByteIndexes[from]), literals + literal_rank);
          literal_rank += count;
          code += count;
        }
        last_literal_patterns.Set(size, is_distance ? -1 : (code << (kLongest - length)) - 1);
        match_offsets.Set(size, tags + match_rank - code);
        const uint32_t count = Collect(match_lengths, length, codes, match_codes + match_rank);
        match_rank += count;
        code += count;
        if (code > 1u << length) return false;

        const uint32_t end = code << (kLongest - length);
        for (int ahead = 0; ahead < 3; ahead++) {
          if (length > ahead) last_patterns[ahead].Set(size - ahead, end - 1);
          if (length + ahead > kLongest) last_patterns[ahead].Set(size, INT16_MAX);
        }
        const __mmask64 longer = _mm512_cmpge_epu8_mask(indexes, _mm512_set1_epi8((end + 511) / 512));
        least = _mm512_mask_add_epi8(least, longer, least, _mm512_set1_epi8(1));
      }
      if (code != 1u << kLongest) return false;
      _mm512_store_si512(least_sizes[is_distance], least);
    }
    const __m512i slots = (_mm512_load_si512(match_codes) & _mm512_set1_epi8(31)) | (indexes & _mm512_set1_epi8(32));
    _mm512_store_si512(next_states, _mm512_permutexvar_epi8(slots, _mm512_loadu_si512(&kNextStates)));
    return true;
  }
};

}  // namespace boxwood::inflate
