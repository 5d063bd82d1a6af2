// The Huffman codes of one deflate block (RFC 1951), as the tables in memory that inflate-scalar.h looks tokens up in.
#pragma once
#include "inflate-format.h"
#include "simd.h"

#define BOXWOOD_BMI2 __attribute__((target("avx2,bmi,bmi2")))

namespace boxwood::inflate {

// A Huffman code that is decoded by comparisons, for the rare tokens that the tables leave out.
class CanonicalCode {
 public:
  // False unless the code uses up every pattern exactly.
  template <size_t kCount>
  BOXWOOD_BMI2 bool Build(const uint8_t (&lengths)[kCount]) {
    uint32_t rank = 0, code = 0;
    for (int length = 1; length <= kLongest; length++) {
      first_ranks_[length] = rank;
      first_codes_[length] = code *= 2;
      for (size_t from = 0; from < kCount; from += 64) {
        uint64_t found = Equal(lengths + from, length);
        if (from + 32 < kCount) found |= Equal(lengths + from + 32, length) << 32;
        for (; found; found &= found - 1) symbols_[rank++] = from + __builtin_ctzll(found);
      }
      code += counts_[length] = rank - first_ranks_[length];
      last_patterns_[length] = (code << (kLongest - length)) - 1;
    }
    return code == 1 << kLongest;
  }

  // Gives `visit` each symbol whose code word has this length, and that word as the input has it.
  void ForEach(uint32_t length, auto visit) const {
    for (uint32_t at = 0, count = counts_[length]; at < count; at++) {
      visit(symbols_[first_ranks_[length] + at], Reversed(first_codes_[length] + at, length));
    }
  }

  // Quickest for the highest symbols.
  uint32_t WordOf(uint32_t symbol, uint32_t length) const {
    uint32_t at = counts_[length] - 1;
    while (symbols_[first_ranks_[length] + at] != symbol) at--;
    return Reversed(first_codes_[length] + at, length);
  }

  BOXWOOD_BMI2 uint32_t Decode(const uint8_t* bytes, uint32_t& position) const {
    const uint32_t pattern = Reversed(LowBits(BitsAt(bytes, position), kLongest), kLongest);
    const __m256i longer = _mm256_cmpgt_epi16(_mm256_set1_epi16(pattern), LoadVector(last_patterns_));
    const uint32_t length = __builtin_popcount(_mm256_movemask_epi8(longer)) / 2;
    position += length;
    return symbols_[first_ranks_[length] + (pattern >> (kLongest - length)) - first_codes_[length]];
  }

 private:
  BOXWOOD_BMI2 static __m256i LoadVector(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }

  // A bit for each of 32 bytes.
  BOXWOOD_BMI2 static uint64_t Equal(const uint8_t* bytes, uint8_t wanted) {
    return uint32_t(_mm256_movemask_epi8(_mm256_cmpeq_epi8(LoadVector(bytes), _mm256_set1_epi8(wanted))));
  }

  static uint32_t Reversed(uint32_t code, uint32_t length) {
    return (kReversedBytes[code & 255] << 8 | kReversedBytes[code >> 8]) >> (16 - length);
  }

  uint32_t counts_[kLongest + 1], first_ranks_[kLongest + 1], first_codes_[kLongest + 1];
  // Patterns are the next 15 bits, first bit highest. This is the last one whose word has a length or less.
  int16_t last_patterns_[kLongest + 1] = {-1};
  // By length.
  uint16_t symbols_[288];
};

constexpr uint32_t ShortestDistance(uint32_t code) {
  return 1 + (code < 2 ? code : (2 + code % 2) << DistanceExtraBits(code));
}

// A step is up to four literals and then any token. Its entries are added up, in two sums of 32 bits: those of its
// first three tokens, and those of the other two together with the first sum's lowest byte. The tables hold a literal
// in different bytes, so that a sum keeps each one. Below the literals, a sum counts the bits and the literals. The
// second then has the tags of its last token, and the length of a match.
struct StepTables {
  static constexpr uint32_t kTokenBits = 10, kDistanceBits = 9, kLongestMatch = 12;
  static constexpr uint32_t kOneLiteral = 64, kNoMatch = 1 << kDistanceBits, kRare = 2 * kNoMatch, kLengthShift = 11;
  static constexpr uint32_t kStepTokens = 5, kFirstSumTokens = 3;
  // No field of a sum runs into the next.
  static_assert(kStepTokens * kTokenBits < kOneLiteral && (kFirstSumTokens + 1) * kOneLiteral <= 256);
  static_assert(8 * kOneLiteral <= kNoMatch && 2 * kRare <= 1 << kLengthShift && kLongestMatch << kLengthShift < 65536);
  static constexpr uint32_t kTableOfToken[kStepTokens] = {0, 1, 2, 1, 3};
  // In the bytes of both sums.
  static constexpr uint8_t kPlaceOfLiteral[kStepTokens] = {1, 2, 3, 6, 7};
  // One load gives 57 bits. A step that needs more counts as rare.
  static constexpr uint32_t kMostStepBits = 57;
  // A step without a match copies nothing, from far enough back not to wait for a recent store.
  static constexpr uint32_t kFarEnough = 256;

  // In all but the last, anything else than a literal is 0 and so takes no bits.
  alignas(64) uint32_t tokens[4][1 << kTokenBits];
  // These two are indexed by the bits after the last token's word, together with its tags. The first says where a
  // distance's extra bits lie, as BEXTR takes it, and above that the shortest distance. The second counts all its bits.
  uint32_t distances[3 << kDistanceBits] = {};
  uint8_t distance_bits[3 << kDistanceBits] = {};
  CanonicalCode symbol_code, distance_code;

  StepTables() {
    std::fill_n(distances + kNoMatch, 1 << kDistanceBits, kFarEnough << 16);
    std::fill_n(distance_bits + kRare, 1 << kDistanceBits, kMostStepBits + 1);
  }

  // A table doubles as longer words come, so that each word is written once.
  BOXWOOD_BMI2 bool Build(const CodeLengths& lengths) {
    if (!symbol_code.Build(lengths.symbols) || !distance_code.Build(lengths.distances)) return false;
    tokens[0][0] = 0;
    for (uint32_t bits = 1, half = 1; bits <= kTokenBits; bits++, half *= 2) {
      std::copy_n(tokens[0], half, tokens[0] + half);
      symbol_code.ForEach(bits, [&](uint32_t symbol, uint32_t word) {
        if (symbol < 256) tokens[0][word] = symbol << 8 | kOneLiteral | bits;
      });
    }
    for (uint32_t index = 0; index < 1 << kTokenBits; index++) {
      const uint32_t counts = tokens[0][index] % 256, literal = tokens[0][index] - counts;
      tokens[1][index] = literal << 8 | counts;
      tokens[2][index] = literal << 16 | counts;
      tokens[3][index] = literal << 16 | counts | (counts ? kNoMatch : kRare);
    }
    for (uint32_t code = 0; ShortestLength(code + 1) - 1 <= kLongestMatch; code++) {
      const uint32_t bits = lengths.symbols[257 + code], all_bits = bits + LengthExtraBits(code);
      if (bits == 0 || all_bits > kTokenBits) continue;
      for (uint32_t rest = 0, word = symbol_code.WordOf(257 + code, bits); rest < 1u << (kTokenBits - bits); rest++) {
        const uint32_t length = ShortestLength(code) + LowBits(rest, all_bits - bits);
        tokens[3][word | rest << bits] = length << kLengthShift | all_bits;
      }
    }
    distance_bits[0] = kMostStepBits + 1;
    for (uint32_t bits = 1, half = 1; bits <= kDistanceBits; bits++, half *= 2) {
      std::copy_n(distances, half, distances + half);
      std::copy_n(distance_bits, half, distance_bits + half);
      distance_code.ForEach(bits, [&](uint32_t code, uint32_t word) {
        if (code >= kDistanceCodes) return;
        distances[word] = ShortestDistance(code) << 16 | DistanceExtraBits(code) << 8 | bits;
        distance_bits[word] = bits + DistanceExtraBits(code);
      });
    }
    return true;
  }
};

}  // namespace boxwood::inflate
