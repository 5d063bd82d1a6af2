// Turns a lane's words into bytes, in passes that do not branch on whether a token is a literal or a match.
#pragma once
#include "inflate-lanes.h"

namespace boxwood::inflate {

class Output : public Target {
 public:
  // Sets `used` to the count of words up to where it stopped.
  BOXWOOD_AVX512_BYTES BlockState Write(const BlockCodes& codes, std::span<const uint16_t> words, size_t& used) {
    const size_t matches = Split(codes, words);
    Resolve(codes, words, matches);
    for (size_t match = 0; match < matches; match++) {
      const size_t most = words.size() - copies_[kRunStart][match] + (matches - match) * kMatchBytes + kRunBytes;
      if (most <= target_.size() - filled_ && (match = CopyUsual(match, matches)) == matches) break;
      if (!Append(literals_ + copies_[kRunStart][match], copies_[kRun][match])) return BlockState::kFailed;
      used = places_[match] + 1;
      if (copies_[kLength][match] == kEnd) return BlockState::kBlockEnded;
      if (!Repeat(copies_[kDistance][match], copies_[kLength][match])) return BlockState::kFailed;
    }
    used = words.size();
    return Append(literals_ + copies_[kRunStart][matches], used - copies_[kRunStart][matches]) ? BlockState::kGoesOn
                                                                                               : BlockState::kFailed;
  }

 private:
  // What to copy for each match: the run of literals before it, and then itself. A match that needs more care than
  // `CopyUsual` takes has kInvalid as its usual distance.
  enum Column { kRunStart, kRun, kLength, kDistance, kUsualDistance, kColumns };
  static constexpr size_t kRows = (Lanes::kMostSteps / 3 + 64) / 16 * 16;
  static constexpr uint32_t kRunBytes = 32, kMatchBytes = 16;
  // Lengths and distances that no output can have.
  static constexpr uint32_t kInvalid = UINT32_MAX, kEnd = kInvalid - 1;

  BOXWOOD_AVX512_BYTES static __m512i Ints(uint32_t value) { return _mm512_set1_epi32(value); }

  BOXWOOD_AVX512_BYTES static __m512i LookUp(const std::array<uint32_t, 32>& table, __m512i indexes) {
    return _mm512_permutex2var_epi32(_mm512_loadu_si512(&table[0]), indexes, _mm512_loadu_si512(&table[16]));
  }

  // Fills `literals_`, `matches_` and `places_`, and returns the count of matches.
  BOXWOOD_AVX512_BYTES size_t Split(const BlockCodes& codes, std::span<const uint16_t> words) {
    const __m512i indexes = _mm512_loadu_si512(&kByteIndexes), low_bytes = _mm512_add_epi8(indexes, indexes);
    const __m512i high_bytes = indexes | _mm512_set1_epi8(1), wanted = _mm512_set1_epi16(kExtraTag | kMatchTag >> 8);
    __m512i literals[4], places = _mm512_loadu_si512(&kWordIndexes);
    for (int i = 0; i < 4; i++) literals[i] = _mm512_load_si512(codes.literals + 64 * i);
    const size_t count = words.size();
    size_t match_bytes = 0, matches = 0;
    for (size_t at = 0; at < count; at += 64) {
      const __m512i halves[] = {_mm512_loadu_si512(words.data() + at), _mm512_loadu_si512(words.data() + at + 32)};
      const __m512i ranks = _mm512_permutex2var_epi8(halves[0], low_bytes, halves[1]);
      _mm512_store_si512(
          literals_ + at,
          _mm512_mask_mov_epi8(_mm512_permutex2var_epi8(literals[0], ranks, literals[1]), _mm512_movepi8_mask(ranks),
                               _mm512_permutex2var_epi8(literals[2], ranks, literals[3])));
      for (const __m512i half : halves) {
        const __mmask64 parts =
            _mm512_test_epi8_mask(_mm512_shuffle_epi8(half, high_bytes & _mm512_set1_epi8(15)), wanted);
        _mm512_storeu_si512(matches_ + match_bytes, _mm512_mask_compress_epi8(half, parts, half));
        match_bytes += __builtin_popcountll(parts);
        const __mmask32 starts = _mm512_test_epi16_mask(half, _mm512_set1_epi16(kLengthTag));
        _mm256_storeu_epi16(places_ + matches,
                            _mm512_castsi512_si256(_mm512_mask_compress_epi16(places, starts, places)));
        matches += __builtin_popcount(starts);
        places = _mm512_add_epi16(places, _mm512_set1_epi16(32));
      }
    }
    // Without those that lie past the end.
    while (matches > 0 && places_[matches - 1] >= count) matches--;
    return matches;
  }

  BOXWOOD_AVX512_BYTES void Resolve(const BlockCodes& codes, std::span<const uint16_t> words, size_t matches) {
    static constexpr auto kLeading =
        Tabulate<uint32_t, 32>([](uint32_t code) { return (code < 2 ? code : 2 + code % 2) << 16; });
    static constexpr auto kShifts = Tabulate<uint32_t, 32>([](uint32_t code) { return 16 - DistanceExtraBits(code); });
    static constexpr auto kLengthExtraBits = Tabulate<uint32_t, 32>(LengthExtraBits);
    static constexpr auto kLengths = Tabulate<uint32_t, 32>([](uint32_t code) {
      return code < kLengthCodes ? ShortestLength(code) : code == kEndOfBlock ? kEnd : kInvalid;
    });
    const __m512i swapped_high_half = _mm512_set4_epi32(0x80800e0f, 0x80800a0b, 0x80800607, 0x80800203);
    __m512i earlier_ends = Ints(0);
    for (size_t at = 0; at <= matches; at += 16) {
      const __m512i match = _mm512_load_si512(matches_ + 4 * at);
      const __m512i both_codes = _mm512_permutexvar_epi8(match, _mm512_load_si512(codes.match_codes));
      const __m512i length_code = both_codes & Ints(31), distance_code = _mm512_srli_epi32(both_codes, 8) & Ints(31);
      const __m512i extra = _mm512_shuffle_epi8(ReverseEachByte(match), swapped_high_half);
      const __m512i less_one =
          _mm512_srlv_epi32(LookUp(kLeading, distance_code) | extra, LookUp(kShifts, distance_code));
      const __mmask16 valid = _mm512_cmplt_epu32_mask(distance_code, Ints(kDistanceCodes));
      const __m512i distance = _mm512_mask_add_epi32(Ints(kInvalid), valid, less_one, Ints(1));

      const __m512i place = _mm512_cvtepu16_epi32(_mm256_loadu_epi16(places_ + at));
      __m512i length = LookUp(kLengths, length_code), ends = _mm512_add_epi32(place, Ints(3));
      const __m512i length_bits = LookUp(kLengthExtraBits, length_code);
      const __mmask16 present = _bzhi_u32(0xffff, std::min<size_t>(16, matches - at));
      if (const __mmask16 with_extra = _mm512_mask_test_epi32_mask(present, length_bits, length_bits)) {
        const __m512i next_words = _mm512_mask_i32gather_epi32(Ints(0), with_extra, place, words.data() + 1, 2);
        const __m512i reversed = ReverseEachByte(next_words) & Ints(255);
        length = _mm512_add_epi32(length, _mm512_srli_epi32(_mm512_sllv_epi32(reversed, length_bits), 8));
        ends = _mm512_mask_add_epi32(ends, with_extra, ends, Ints(1));
      }
      const __m512i run_start = _mm512_alignr_epi32(ends, earlier_ends, 15), run = _mm512_sub_epi32(place, run_start);
      earlier_ends = ends;

      const __mmask16 is_short = _mm512_cmple_epu32_mask(length, _mm512_min_epu32(distance, Ints(kMatchBytes)));
      const __mmask16 usual = _mm512_mask_cmple_epu32_mask(is_short, run, Ints(kRunBytes));
      _mm512_store_si512(copies_[kRunStart] + at, run_start);
      _mm512_store_si512(copies_[kRun] + at, run);
      _mm512_store_si512(copies_[kLength] + at, length);
      _mm512_store_si512(copies_[kDistance] + at, distance);
      _mm512_store_si512(copies_[kUsualDistance] + at, _mm512_mask_mov_epi32(Ints(kInvalid), usual, distance));
    }
  }

  // Copies runs of literals and the matches after them with fixed sizes. Returns the first match that needs more care.
  BOXWOOD_AVX512_BYTES __attribute__((noinline)) size_t CopyUsual(size_t match, size_t matches) {
    uint8_t* const target = target_.data();
    uint8_t* to = target + filled_;
    const uint32_t* row = copies_[0] + match;
    for (const uint32_t* const end = copies_[0] + matches; row != end; row++) {
      std::memcpy(to, literals_ + row[kRunStart * kRows], kRunBytes);
      uint8_t* const after_run = to + row[kRun * kRows];
      const intptr_t source = reinterpret_cast<intptr_t>(after_run) - row[kUsualDistance * kRows];
      if (source < reinterpret_cast<intptr_t>(target)) break;
      std::memmove(after_run, reinterpret_cast<const uint8_t*>(source), kMatchBytes);
      to = after_run + row[kLength * kRows];
    }
    filled_ = to - target;
    return row - copies_[0];
  }

  // A byte for each word, which means something only for a literal.
  alignas(64) uint8_t literals_[Lanes::kMostSteps + 128] = {};
  // Four bytes for each match: the ranks of its length and its distance, and the word with the extra bits.
  alignas(64) uint8_t matches_[4 * kRows] = {};
  // The index of each match's first word.
  alignas(64) uint16_t places_[kRows] = {};
  alignas(64) uint32_t copies_[kColumns][kRows];
};

// The decoder for AVX-512, as `DenseInflater` uses it.
class VectorDecoder : public Output {
 public:
  BOXWOOD_AVX512_BYTES bool Use(const CodeLengths& lengths) { return codes_.Build(lengths); }

  BOXWOOD_AVX512_BYTES SpanEnd InflateSpan(Bytes input, int first_bit, size_t bits) {
    static_assert(kLongestSpanBits <= Lanes::kCount * Lanes::kLongestStride * 8);
    const int joined = lanes_.Run(codes_, input, first_bit, bits / 8 / Lanes::kCount);
    for (int lane = 0;; lane++) {
      size_t used = 0;
      const BlockState state = Write(codes_, lanes_.WordsOf(lane), used);
      if (state == BlockState::kGoesOn && lane + 1 < joined) continue;
      return {state, lanes_.PositionAfter(lane, used), state == BlockState::kGoesOn && joined < Lanes::kCount};
    }
  }

 private:
  BlockCodes codes_;
  Lanes lanes_;
};

}  // namespace boxwood::inflate
