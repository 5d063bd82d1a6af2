// Decodes a stretch of one deflate block in 32 SIMD lanes at once.
//
// All lanes but the first start at a guessed position, in the middle of some token. Huffman decoding soon falls into
// step, though, and a lane is used only from a token that the lane before it has reached too. So nothing is a guess.
#pragma once
#include <span>

#include "inflate-codes.h"

namespace boxwood::inflate {

class Lanes {
 public:
  static constexpr int kCount = 32;
  static constexpr uint32_t kMostSteps = 2048, kLongestStride = 1024;

  // Lanes start `stride` bytes apart, the first at a bit of the first byte. Bits past the input read as zero.
  // Returns how many lanes join up.
  BOXWOOD_AVX512_BYTES int Run(const BlockCodes& codes, std::span<const uint8_t> input, int first_bit,
                               uint32_t stride) {
    stride_ = stride;
    const uint32_t furthest = 2 * stride + kLongestOverlap;
    Mirror(input, (kCount - 1) * stride + furthest + kRound * 2 + 16);
    const __m512i starts = _mm512_mullo_epi16(_mm512_loadu_si512(&kWordIndexes), Words(stride));
    positions_[0] = _mm512_maskz_set1_epi16(1, first_bit);
    states_[0] = Words(kAtToken);
    for (uint32_t steps = kRound;; steps += kRound) {
      RunRound(codes, _mm512_sub_epi16(Words(sizeof mirrored_ - 16), starts), steps - kRound);
      const bool at_edge = steps == kMostSteps || _mm512_cmpgt_epu16_mask(positions_[steps], Words(8 * furthest));
      if (!at_edge && _mm512_cmplt_epu16_mask(positions_[steps], Words(8 * stride + kUsualOverlapBits))) continue;
      const int joined = Join(steps);
      if (at_edge || joined == kCount) return joined;
    }
  }

  // A lane's words, in whole tokens. 64 more can be read.
  std::span<const uint16_t> WordsOf(int lane) const {
    return {words_[lane] + firsts_[lane], words_[lane] + ends_[lane]};
  }

  // The position in the input, in bits, after so many of those words.
  size_t PositionAfter(int lane, size_t words) const {
    return 8 * lane * stride_ +
           Load<uint16_t>(reinterpret_cast<const uint8_t*>(&positions_[firsts_[lane] + words]) + 2 * lane);
  }

 private:
  // A step takes at most 15 bits, so eight of them fit in 16 bytes from any first bit.
  static constexpr int kBurst = 8, kRound = 4 * kBurst;
  static constexpr uint32_t kUsualOverlapBits = 96, kLongestOverlap = 256;

  BOXWOOD_AVX512_BYTES static __m512i Words(uint16_t word) { return _mm512_set1_epi16(word); }

  BOXWOOD_AVX512_BYTES static __m512i LookUp(const void* table, __m512i indexes) {
    return _mm512_permutexvar_epi8(indexes, _mm512_load_si512(table));
  }

  // With all bits in reverse order, code words compare as numbers.
  BOXWOOD_AVX512_BYTES void Mirror(std::span<const uint8_t> input, size_t count) {
    const __m512i backwards = _mm512_loadu_si512(&kByteIndexes) ^ _mm512_set1_epi8(63);
    for (size_t at = 0; at < count; at += 64) {
      const size_t from = std::min(at, input.size());
      const __mmask64 present = _bzhi_u64(~0ull, std::min<size_t>(64, input.size() - from));
      const __m512i bytes = ReverseEachByte(_mm512_maskz_loadu_epi8(present, input.data() + from));
      _mm512_store_si512(std::end(mirrored_) - 64 - at, _mm512_permutexvar_epi8(backwards, bytes));
    }
  }

  // Eight by eight words, in each quarter of the registers.
  BOXWOOD_AVX512_BYTES __attribute__((always_inline)) static void Transpose(__m512i (&rows)[8]) {
    __m512i pairs[8], quads[8];
    for (int i = 0; i < 4; i++) {
      pairs[i] = _mm512_unpacklo_epi16(rows[2 * i], rows[2 * i + 1]);
      pairs[i + 4] = _mm512_unpackhi_epi16(rows[2 * i], rows[2 * i + 1]);
    }
    for (int i = 0; i < 4; i++) {
      quads[i / 2 * 4 + i % 2] = _mm512_unpacklo_epi32(pairs[2 * i], pairs[2 * i + 1]);
      quads[i / 2 * 4 + i % 2 + 2] = _mm512_unpackhi_epi32(pairs[2 * i], pairs[2 * i + 1]);
    }
    for (int i = 0; i < 4; i++) {
      rows[2 * i] = _mm512_unpacklo_epi64(quads[2 * i], quads[2 * i + 1]);
      rows[2 * i + 1] = _mm512_unpackhi_epi64(quads[2 * i], quads[2 * i + 1]);
    }
  }

  // Each lane's next 121 bits or more, the first of them in `bits[7]`. Gather instructions are slower than these loads.
  BOXWOOD_AVX512_BYTES __attribute__((always_inline)) void Fetch(__m512i origins, __m512i position,
                                                                 __m512i (&bits)[8]) {
    // In halves, because a load must wait for a whole register's store to reach the cache.
    const __m512i offsets = _mm512_sub_epi16(origins, _mm512_srli_epi16(position, 3));
    _mm256_storeu_epi16(offsets_, _mm512_castsi512_si256(offsets));
    _mm256_storeu_epi16(offsets_ + 16, _mm512_extracti64x4_epi64(offsets, 1));
    asm("" : "+m"(offsets_));  // Otherwise the compiler extracts each offset from the register, which is slower.
    const auto source = [&](int lane) { return reinterpret_cast<const __m128i*>(mirrored_ + offsets_[lane]); };
    for (int i = 0; i < 8; i++) {
      bits[i] = _mm512_castsi128_si512(_mm_loadu_si128(source(i)));
      bits[i] = _mm512_inserti32x4(bits[i], _mm_loadu_si128(source(i + 8)), 1);
      bits[i] = _mm512_inserti32x4(bits[i], _mm_loadu_si128(source(i + 16)), 2);
      bits[i] = _mm512_inserti32x4(bits[i], _mm_loadu_si128(source(i + 24)), 3);
    }
    Transpose(bits);
    const __m512i used = position & Words(7);
    for (int i = 7; i >= 0; i--) bits[i] = _mm512_shldv_epi16(bits[i], bits[std::max(i - 1, 0)], used);
  }

  // The size of the code word that each lane is at, as an index for `BySize`.
  BOXWOOD_AVX512_BYTES __attribute__((always_inline)) static __m512i SizeOf(const BlockCodes& codes, __m512i next,
                                                                            __m512i pattern, __m512i state,
                                                                            __mmask32 at_code) {
    const __m512i first_six = _mm512_multishift_epi64_epi8(_mm512_set1_epi64(0x3a3a2a2a1a1a0a0a), next);
    const __m512i high_byte = Words(32 << 8), one = Words(0x0101);
    const __m512i least = _mm512_mask_add_epi16(_mm512_add_epi16(LookUp(codes.least_sizes[0], first_six), high_byte),
                                                _mm512_test_epi16_mask(state, Words(kBeforeDistance)),
                                                LookUp(codes.least_sizes[1], first_six), high_byte);
    __m512i size = least;
    for (int ahead = 0; ahead < 2; ahead++) {
      const __m512i room = _mm512_sub_epi16(LookUp(&codes.last_patterns[ahead], least), pattern);
      size = _mm512_sub_epi8(size, _mm512_srai_epi16(room, 15));
    }
    __mmask32 longer = _mm512_mask_cmpgt_epi16_mask(at_code, pattern, LookUp(&codes.last_patterns[2], least));
    while (__builtin_expect(!_kortestz_mask32_u8(longer, longer), false)) {
      size = _mm512_mask_add_epi16(size, longer, size, one);
      longer = _mm512_mask_cmpgt_epi16_mask(longer, pattern, LookUp(&codes.last_patterns[0], size));
    }
    return size;
  }

  BOXWOOD_AVX512_BYTES __attribute__((noinline)) void RunRound(const BlockCodes& __restrict codes, __m512i origins,
                                                               size_t first_step) {
    __m512i position = positions_[first_step], state = states_[first_step];
    for (size_t done = first_step; done < first_step + kRound; done += kBurst) {
      __m512i bits[8], words[kBurst];
      Fetch(origins, position, bits);
#pragma GCC unroll 8
      for (int step = 0; step < kBurst; step++) {
        const __m512i next = bits[7], pattern = _mm512_srli_epi16(next, 1);
        const __mmask32 at_code = _mm512_testn_epi16_mask(state, Words(kInLengthExtra | kInDistanceExtra));
        const __m512i size = SizeOf(codes, next, pattern, state, at_code);
        const __m512i count = _mm512_mask_mov_epi16(state, at_code, size);
        const __m512i taken = _mm512_shldv_epi16(_mm512_setzero_si512(), next, count);
        for (int i = 7; i > step; i--) bits[i] = _mm512_shldv_epi16(bits[i], bits[i - 1], count);

        const __mmask32 in_match =
            _mm512_mask_cmpgt_epi16_mask(at_code, pattern, LookUp(&codes.last_literal_patterns, size));
        const __m512i match_word = _mm512_add_epi16(taken, LookUp(&codes.match_offsets, size));
        const __m512i extra_word = taken | (_mm512_slli_epi16(state, 8) & Words(kMatchTag | kExtraTag));
        const __m512i word = _mm512_mask_add_epi16(extra_word, at_code, taken, LookUp(&codes.literal_offsets, size));
        words[step] = _mm512_mask_mov_epi16(word, in_match, match_word);

        state = _mm512_mask_mov_epi16(state & Words(kBeforeDistance), in_match, LookUp(codes.next_states, match_word));
        position = _mm512_add_epi16(position, count & Words(15));
        states_[done + step + 1] = state;
        positions_[done + step + 1] = position;
      }
      Transpose(words);
      const auto target = [&](int lane) { return reinterpret_cast<__m128i*>(words_[lane] + done); };
      for (int i = 0; i < 8; i++) {
        _mm_store_si128(target(i), _mm512_castsi512_si128(words[i]));
        _mm_store_si128(target(i + 8), _mm512_extracti32x4_epi32(words[i], 1));
        _mm_store_si128(target(i + 16), _mm512_extracti32x4_epi32(words[i], 2));
        _mm_store_si128(target(i + 24), _mm512_extracti32x4_epi32(words[i], 3));
      }
    }
  }

  // Ends each lane at its last whole token, and starts the next where it has that position. Returns how many join up.
  BOXWOOD_AVX512_BYTES int Join(uint32_t steps) {
    const __m512i low_byte = Words(255);
    __m512i ends = Words(0), end_positions = Words(0), firsts = Words(0);
    for (uint32_t step = steps - 3; step <= steps; step++) {
      const __mmask32 at_token = _mm512_testn_epi16_mask(states_[step], low_byte);
      ends = _mm512_mask_set1_epi16(ends, at_token, step);
      end_positions = _mm512_mask_mov_epi16(end_positions, at_token, positions_[step]);
    }
    const __m512i previous = _mm512_sub_epi16(_mm512_loadu_si512(&kWordIndexes), Words(1));
    const __m512i wanted = _mm512_sub_epi16(_mm512_permutexvar_epi16(previous, end_positions), Words(8 * stride_));
    uint32_t found = 1;
    for (uint32_t step = 0; step <= steps && _mm512_mask_cmple_epi16_mask(~1u, positions_[step], wanted); step++) {
      const __mmask32 at_token = _mm512_mask_testn_epi16_mask(~1u, states_[step], low_byte);
      const __mmask32 here = _mm512_mask_cmpeq_epi16_mask(at_token, positions_[step], wanted);
      firsts = _mm512_mask_set1_epi16(firsts, here, step);
      found |= here;
    }
    _mm512_store_si512(firsts_, firsts);
    _mm512_store_si512(ends_, ends);
    return _tzcnt_u32(~found);
  }

  uint32_t stride_ = 0;
  alignas(64) uint8_t mirrored_[(kCount + 1) * kLongestStride + kLongestOverlap + 256];
  alignas(64) uint16_t offsets_[kCount], firsts_[kCount], ends_[kCount];
  // Before each step. Positions are in bits, from the lane's first byte.
  __m512i positions_[kMostSteps + 1], states_[kMostSteps + 1];
  // The excess also keeps the lanes in different cache sets.
  alignas(64) uint16_t words_[kCount][kMostSteps + 96] = {};
};

}  // namespace boxwood::inflate
