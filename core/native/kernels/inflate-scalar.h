// The decoder for CPUs without AVX-512. It works through a few stretches of a block in turns and without branching, so
// that the CPU overlaps their table look-ups. Gather instructions would be slower than these loads.
//
// All lanes but the first start at a guessed position. As in inflate-lanes.h, a lane is used only from a token that
// the lane before it has reached too.
#pragma once
#include "inflate-format.h"
#include "simd.h"

#define BOXWOOD_BMI2 __attribute__((target("avx2,bmi,bmi2")))

namespace boxwood::inflate {

// Whether this decoder can run: wherever AVX2 can, unless a virtual machine hides BMI.
inline bool HasBmi2() {
  return SimdLevel() != Simd::kPlain && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

// A Huffman code that is decoded a bit at a time, for the rare tokens that the tables leave out.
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

  uint32_t Decode(const uint8_t* bytes, uint32_t& position) const {
    uint64_t bits = BitsAt(bytes, position);
    for (uint32_t length = 1, code = 0;; length++, bits >>= 1) {
      code = 2 * code + bits % 2;
      if (code - first_codes_[length] >= counts_[length]) continue;
      position += length;
      return symbols_[first_ranks_[length] + code - first_codes_[length]];
    }
  }

 private:
  // A bit for each of 32 bytes.
  BOXWOOD_BMI2 static uint64_t Equal(const uint8_t* bytes, uint8_t wanted) {
    const __m256i loaded = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes));
    return uint32_t(_mm256_movemask_epi8(_mm256_cmpeq_epi8(loaded, _mm256_set1_epi8(wanted))));
  }

  static uint32_t Reversed(uint32_t code, uint32_t length) {
    return (kReversedBytes[code & 255] << 8 | kReversedBytes[code >> 8]) >> (16 - length);
  }

  uint32_t counts_[kLongest + 1], first_ranks_[kLongest + 1], first_codes_[kLongest + 1];
  // By length.
  uint16_t symbols_[288];
};

class ScalarDecoder : public Target {
 public:
  BOXWOOD_BMI2 bool Use(const CodeLengths& lengths) {
    if (!symbol_code_.Build(lengths.symbols) || !distance_code_.Build(lengths.distances)) return false;
    // A table doubles as longer words come, so that each word is written once.
    literals_[0] = 0;
    for (uint32_t bits = 1; bits <= kTokenBits; bits++) {
      std::copy_n(literals_, 1 << (bits - 1), literals_ + (1 << (bits - 1)));
      symbol_code_.ForEach(bits, [&](uint32_t symbol, uint32_t word) {
        if (symbol < 256) literals_[word] = symbol << 24 | kOneLiteral | bits;
      });
    }
    std::ranges::transform(literals_, tokens_, [](uint32_t entry) { return entry ? entry : kRare; });
    for (uint32_t code = 0; ShortestLength(code) <= kMatchBytes; code++) {
      const uint32_t bits = lengths.symbols[257 + code], all_bits = bits + LengthExtraBits(code);
      if (bits == 0 || all_bits > kTokenBits) continue;
      for (uint32_t rest = 0, word = symbol_code_.WordOf(257 + code, bits); rest < 1u << (kTokenBits - bits); rest++) {
        tokens_[word | rest << bits] =
            (ShortestLength(code) + LowBits(rest, all_bits - bits)) << 16 | kMatch | all_bits;
      }
    }
    distance_bits_[0] = kMatch + kRare;
    for (uint32_t bits = 1, half = 1; bits <= kDistanceBits; bits++, half *= 2) {
      std::copy_n(distances_, half, distances_ + half);
      std::copy_n(distance_bits_, half, distance_bits_ + half);
      distance_code_.ForEach(bits, [&](uint32_t code, uint32_t word) {
        if (code >= kDistanceCodes) return;
        distances_[word] = ShortestDistance(code) << 16 | DistanceExtraBits(code) << 8 | bits;
        distance_bits_[word] = kMatch + bits + DistanceExtraBits(code);
      });
    }
    distances_[kNoDistance] = kFarEnough << 16;
    distance_bits_[kNoDistance] = 0;
    return true;
  }

  BOXWOOD_BMI2 SpanEnd InflateSpan(Bytes input, int first_bit, size_t bits) {
    // Whole bytes apart, so that even a code of nothing but 8-bit words is in step.
    const uint32_t stride = bits / 8 / kLanes * 8, edge = kLanes * stride + kOverrunBits;
    const size_t wanted = edge / 8 + kSlackBytes;
    input_ = wanted <= input.size() ? input.data() : padded_;
    if (input_ == padded_) std::fill(std::ranges::copy(input, padded_).out, padded_ + wanted, 0);
    const uint32_t count = Run(first_bit, stride, edge);

    uint32_t position = first_bit;
    for (uint32_t lane = 0; lane < kLanes; lane++) {
      if (position < lane * stride) return {BlockState::kGoesOn, position, true};
      const Step *step = steps_[lane] + 1, *const end = step + count;
      // Single tokens, until one ends where a step of this lane does.
      for (int left = lane > 0 ? kLongestCatchUp : 0; left > 0; left--) {
        step = std::ranges::lower_bound(step, end, position, {}, &Step::end);
        if (step == end || left == 1) return {BlockState::kGoesOn, position, true};
        if (step->end == position) {
          step++;
          break;
        }
        Step single{};
        position = DecodeRare(position, 0, single);
        if (const BlockState state = WriteCarefully(single); state != BlockState::kGoesOn) return {state, position};
      }
      while ((step = WriteUsual(step, end)) != end) {
        if (const BlockState state = WriteCarefully(*step); state != BlockState::kGoesOn) return {state, step->end};
        step++;
      }
      position = end[-1].end;
    }
    return {BlockState::kGoesOn, position};
  }

 private:
  static constexpr uint32_t kLanes = 8, kRound = 16, kMostSteps = 4096, kLongestCatchUp = 256;
  // One load gives 57 bits. A step that needs more counts as rare.
  static constexpr uint32_t kStepTokens = 5, kStepBits = 57;
  static constexpr uint32_t kTokenBits = 11, kDistanceBits = 9;
  static constexpr uint32_t kMatchBytes = 16, kStepBytes = 8 + kMatchBytes;
  // A round that starts before the edge stays within the slack, since no step takes more than twelve bytes.
  static constexpr uint32_t kOverrunBits = 8 << 10, kSlackBytes = 12 * kRound + 16;

  // The bytes of a token's entry, lowest first: its bits and these flags, 1 for a literal, a match's length, and the
  // literal.
  static constexpr uint32_t kRare = 64, kMatch = 128, kOneLiteral = 1 << 8;
  // A step without a match copies nothing, from far enough back not to wait for a recent store.
  static constexpr uint32_t kNoDistance = 1 << kDistanceBits, kFarEnough = 256;
  static constexpr uint16_t kEnd = UINT16_MAX, kInvalid = kEnd - 1;

  // Up to four literals and then any token.
  struct Step {
    // `distance` is 0 where the step needs more care, and `rare_distance` then holds it.
    uint16_t distance, rare_distance;
    // A fifth literal lies just before these.
    uint8_t literals_backwards[4];
    // The sum of the tokens' entries. With a `distance` of 0, `length` takes in the next byte too.
    uint8_t bits, literals, length, length_high;
    uint32_t end;

    uint64_t Literals() const { return __builtin_bswap64(Load<uint64_t>(this)); }
    // Where a token's entry is stored, over all but the literal of the entry before it.
    uint8_t* PlaceOf(uint32_t token) { return reinterpret_cast<uint8_t*>(this) + 4 - token; }
  };

  static constexpr uint32_t ShortestDistance(uint32_t code) {
    return 1 + (code < 2 ? code : (2 + code % 2) << DistanceExtraBits(code));
  }

  // Takes steps in all lanes until each has reached the next one's start, and returns their count.
  BOXWOOD_BMI2 __attribute__((noinline)) uint32_t Run(uint32_t first_bit, uint32_t stride, uint32_t edge) {
    for (uint32_t lane = 0; lane < kLanes; lane++) steps_[lane][0].end = first_bit + lane * stride;
    for (size_t count = kRound;; count += kRound) {
      for (size_t at = count - kRound; at < count; at++) TakeSteps(at + 1);
      bool arrived = true, at_edge = count == kMostSteps;
      for (uint32_t lane = 0; lane < kLanes; lane++) {
        arrived &= steps_[lane][count].end >= (lane + 1) * stride;
        at_edge |= steps_[lane][count].end >= edge;
      }
      if (arrived || at_edge) return count;
    }
  }

  // Each lane is one look-up ahead of the next. So few instructions wait in the CPU's queues, and few registers are
  // live.
  BOXWOOD_BMI2 __attribute__((always_inline)) void TakeSteps(size_t at) {
    uint64_t bits[kLanes];
    uint32_t sums[kLanes];
    bits[0] = BitsAt(input_, steps_[0][at - 1].end);
#pragma GCC unroll 32
    for (uint32_t turn = 0; turn <= kLanes + kStepTokens; turn++) {
      if (const uint32_t lane = turn - kStepTokens - 1; lane < kLanes)
        EndStep(&steps_[lane][at], bits[lane], sums[lane]);
#pragma GCC unroll 8
      for (uint32_t behind = kStepTokens; behind > 0; behind--) {
        const uint32_t lane = turn - behind, token = behind - 1;
        if (lane >= kLanes) continue;
        const uint64_t entry = (token + 1 < kStepTokens ? literals_ : tokens_)[LowBits(bits[lane], kTokenBits)];
        bits[lane] >>= entry % 64;
        sums[lane] = token > 0 ? sums[lane] + entry : entry;
        std::memcpy(steps_[lane][at].PlaceOf(token), &entry, 4);
        // Otherwise the compiler puts off the sums, and runs out of registers.
        asm("" : "+r"(sums[lane]) : : "memory");
      }
      if (turn + 1 < kLanes) bits[turn + 1] = BitsAt(input_, steps_[turn + 1][at - 1].end);
    }
  }

  BOXWOOD_BMI2 __attribute__((always_inline)) void EndStep(Step* step, uint64_t bits, uint32_t sum) {
    uint64_t index = LowBits(bits, kDistanceBits);
    // The compiler would make a branch of this choice.
    asm("test %2, %b1; cmovz %3, %0" : "+r"(index) : "q"(sum), "n"(int8_t(kMatch)), "m"(no_distance_) : "cc");
    std::memcpy(reinterpret_cast<uint8_t*>(step) + offsetof(Step, bits), &sum, 4);
    const uint8_t all = sum + distance_bits_[index];
    if (__builtin_expect(all > kStepBits, false)) {
      DecodeRare(step[-1].end + uint8_t(step->bits - *step->PlaceOf(kStepTokens - 1)), step->literals, *step);
      return;
    }
    step->distance = (distances_[index] >> 16) + __bextr_u32(bits, distances_[index]);
    step->end = step[-1].end + all;
  }

  // Completes a step that has some literals with the token at `position`, and returns its end.
  BOXWOOD_BMI2 __attribute__((noinline)) uint32_t DecodeRare(uint32_t position, uint32_t literals, Step& step) const {
    const auto take = [&](uint32_t count) {
      position += count;
      return LowBits(BitsAt(input_, position - count), count);
    };
    const uint32_t symbol = symbol_code_.Decode(input_, position);
    uint16_t length = symbol < 256 ? 0 : symbol == 256 ? kEnd : kInvalid, distance = kFarEnough;
    if (symbol > 256 && symbol < 257 + kLengthCodes) {
      length = ShortestLength(symbol - 257) + take(LengthExtraBits(symbol - 257));
      const uint32_t code = distance_code_.Decode(input_, position);
      distance = ShortestDistance(code) + take(DistanceExtraBits(code));
      if (code >= kDistanceCodes) length = kInvalid;
    }
    if (symbol < 256) step.PlaceOf(literals++)[3] = symbol;
    else step.rare_distance = distance;
    step.distance = length > kMatchBytes ? 0 : distance;
    step.literals = literals;
    step.length = length;
    step.length_high = length >> 8;
    return step.end = position;
  }

  // Copies literals and matches with fixed sizes. Returns the first step that needs more care.
  BOXWOOD_BMI2 __attribute__((noinline)) const Step* WriteUsual(const Step* step, const Step* end) {
    uint8_t* const target = target_.data();
    size_t filled = filled_;
    end = step + std::min<size_t>(end - step, (target_.size() - filled) / kStepBytes);
#pragma GCC unroll 4
    for (; step != end; step++) {
      const size_t after_literals = filled + step->literals, length = step->length, distance = step->distance;
      if (distance <= length || distance > after_literals) break;
      const uint64_t literals = step->Literals();
      std::memcpy(target + filled, &literals, 8);
      std::memmove(target + after_literals, target + (after_literals - distance), kMatchBytes);
      filled = after_literals + length;
    }
    filled_ = filled;
    return step;
  }

  BlockState WriteCarefully(const Step& step) {
    const uint64_t literals = step.Literals();
    if (!Append(reinterpret_cast<const uint8_t*>(&literals), step.literals)) return BlockState::kFailed;
    const uint32_t length = step.distance ? step.length : step.length | step.length_high << 8;
    if (length == kEnd) return BlockState::kBlockEnded;
    if (length == 0) return BlockState::kGoesOn;
    const uint32_t distance = step.distance ? step.distance : step.rare_distance;
    return length != kInvalid && Repeat(distance, length) ? BlockState::kGoesOn : BlockState::kFailed;
  }

  // In memory, since registers are short.
  const uint64_t no_distance_ = kNoDistance;
  // As `tokens_`, but anything else than a literal is 0 and so takes no bits.
  uint32_t literals_[1 << kTokenBits];
  uint32_t tokens_[1 << kTokenBits];
  // Where a distance's extra bits lie, as BEXTR takes it, and above that the shortest distance.
  uint32_t distances_[kNoDistance + 1] = {};
  // All its bits, and what cancels `kMatch` in the lowest byte of a sum.
  uint8_t distance_bits_[kNoDistance + 1];
  CanonicalCode symbol_code_, distance_code_;
  const uint8_t* input_;
  // A copy of a span near the end, so that bits past the input read as zero.
  uint8_t padded_[(kLongestSpanBits + kOverrunBits) / 8 + kSlackBytes];
  // A lane's first entry holds only its start. The excess keeps the lanes in different cache sets.
  alignas(64) Step steps_[kLanes][kMostSteps + 20];
};

}  // namespace boxwood::inflate
