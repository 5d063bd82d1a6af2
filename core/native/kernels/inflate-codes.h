// The Huffman codes of one deflate block (RFC 1951), as tables that each fit one register.
#pragma once
#include "inflate-format.h"
#include "simd.h"

namespace boxwood::inflate {

// Decoding gives a 16-bit word for each step. A literal takes one step, and its word is its rank among the literals.
// A match takes three: its length's rank, its distance's rank, and the distance's extra bits. Where a length has extra
// bits, they take a step too. The end of a block, and an invalid symbol, pass for a match.
constexpr uint16_t kMatchTag = 0x8000, kExtraTag = 0x4000, kLengthTag = 0x2000;

// What a lane does in its next step. The low four bits count the extra bits to take.
constexpr uint8_t kAtToken = 0, kBeforeDistance = 0x10, kInLengthExtra = 0x20;
constexpr uint8_t kInDistanceExtra = (kMatchTag | kExtraTag) >> 8;

inline constexpr auto kByteIndexes = Tabulate<uint8_t, 256>([](int index) { return index; });
inline constexpr auto kWordIndexes = Tabulate<uint16_t, 32>([](int index) { return index; });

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

  BOXWOOD_AVX512_BYTES bool Build(const CodeLengths& lengths) {
    return Build(lengths.symbols, _mm256_loadu_epi8(lengths.symbols + 256), _mm256_loadu_epi8(lengths.distances));
  }

 private:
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
