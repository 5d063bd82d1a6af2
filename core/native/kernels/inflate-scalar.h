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
  bool Build(Bytes lengths) {
    uint32_t ranks[kLongest + 1] = {}, patterns = 0;
    std::ranges::fill(counts_, 0);
    for (const uint8_t length : lengths) counts_[length]++;
    for (int length = 1; length <= kLongest; length++) {
      ranks[length] = ranks[length - 1] + counts_[length - 1];
      patterns += counts_[length] << (kLongest - length);
    }
    for (size_t symbol = 0; symbol < lengths.size(); symbol++) symbols_[ranks[lengths[symbol]]++] = symbol;
    return patterns == 1 << kLongest;
  }

  // Gives `visit` each symbol of up to `longest` bits, with its code word as the input has it, and that word's length.
  void ForEach(uint32_t longest, auto visit) const {
    for (uint32_t length = 1, code = 0, rank = counts_[0]; length <= longest; length++, code *= 2) {
      for (uint32_t left = counts_[length]; left > 0; left--, code++) {
        visit(symbols_[rank++], (kReversedBytes[code & 255] << 8 | kReversedBytes[code >> 8]) >> (16 - length), length);
      }
    }
  }

  uint32_t Decode(const uint8_t* bytes, uint32_t& position) const {
    uint64_t bits = BitsAt(bytes, position);
    for (uint32_t length = 1, code = 0, rank = counts_[0];; length++, bits >>= 1) {
      code = 2 * code + bits % 2;
      if (code < counts_[length]) {
        position += length;
        return symbols_[rank + code];
      }
      code -= counts_[length];
      rank += counts_[length];
    }
  }

 private:
  uint32_t counts_[kLongest + 1];
  // By length, starting with the unused ones.
  uint16_t symbols_[288];
};

// An entry for each pattern of `kBits`. It doubles as longer words come, so that a short word is written few times.
template <int kBits>
class CodeTable {
 public:
  void Start(uint32_t missing) { entries_[0] = missing, size_ = 1; }
  void Set(uint32_t word, uint32_t bits, uint32_t entry) {
    Grow(bits);
    for (size_t at = word; at < size_; at += 1 << bits) entries_[at] = entry;
  }
  void Finish() { Grow(kBits); }

  uint32_t operator[](uint64_t bits) const { return entries_[LowBits(bits, kBits)]; }

 private:
  void Grow(uint32_t bits) {
    for (; size_ < 1u << bits; size_ *= 2) std::copy_n(entries_, size_, entries_ + size_);
  }

  uint32_t entries_[1 << kBits];
  size_t size_;
};

class ScalarDecoder : public Target {
 public:
  BOXWOOD_BMI2 bool Use(const CodeLengths& lengths) {
    if (!symbol_code_.Build(lengths.symbols) || !distance_code_.Build(lengths.distances)) return false;
    tokens_.Start(kRare);
    symbol_code_.ForEach(kTokenBits, [&](uint32_t symbol, uint32_t word, uint32_t bits) {
      if (symbol < 256) return tokens_.Set(word, bits, symbol << 24 | kOneLiteral | bits);
      if (symbol == 256 || symbol >= 257 + kLengthCodes) return;
      const uint32_t shortest = ShortestLength(symbol - 257), all_bits = bits + LengthExtraBits(symbol - 257);
      if (shortest > kMatchBytes || all_bits > kTokenBits) return;
      for (uint32_t extra = 0; extra < 1u << (all_bits - bits); extra++) {
        tokens_.Set(word | extra << bits, all_bits, (shortest + extra) << 16 | kMatch | all_bits);
      }
    });
    tokens_.Finish();
    for (size_t at = 0; at < std::size(literals_); at++) literals_[at] = tokens_[at] & kOneLiteral ? tokens_[at] : 0;
    distances_.Start(kRare);
    distance_code_.ForEach(kDistanceBits, [&](uint32_t code, uint32_t word, uint32_t bits) {
      if (code >= kDistanceCodes) return;
      distances_.Set(word, bits, ShortestDistance(code) << 16 | bits << 8 | (bits + DistanceExtraBits(code)));
    });
    distances_.Finish();
    return true;
  }

  BOXWOOD_BMI2 SpanEnd InflateSpan(Bytes input, int first_bit, size_t bits) {
    // Whole bytes apart, so that even a code of nothing but 8-bit words is in step.
    const uint32_t stride = bits / 8 / kLanes * 8, edge = kLanes * stride + kOverrunBits;
    const size_t wanted = edge / 8 + kSlackBytes, present = std::min(wanted, input.size());
    std::fill(std::copy_n(input.data(), present, input_), input_ + wanted, 0);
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
  static constexpr uint32_t kLanes = 5, kRound = 16, kMostSteps = 4096, kLongestCatchUp = 256;
  // One load gives 57 bits. A step that needs more counts as rare: adding the spare bits carries into that flag.
  static constexpr uint32_t kStepTokens = 4, kSpareBits = 63 - 57;
  static constexpr uint32_t kTokenBits = 11, kDistanceBits = 10;
  static constexpr uint32_t kMatchBytes = 16, kStepBytes = kStepTokens + kMatchBytes;
  // A round that starts before the edge stays within the slack, since no step takes more than eleven bytes.
  static constexpr uint32_t kOverrunBits = 8 << 10, kSlackBytes = 11 * kRound + 16;

  // The bytes of a token's entry, lowest first: its bits and these flags, 1 for a literal, a match's length, and the
  // literal. Those of a distance's: all its bits, the bits of its code word, and the shortest distance in two.
  static constexpr uint32_t kBitCount = 63, kRare = 64, kMatch = 128, kOneLiteral = 1 << 8;
  // A step without a match copies nothing, from far enough back not to wait for a recent store.
  static constexpr uint32_t kNoDistance = 256 << 16;
  static constexpr uint16_t kEnd = UINT16_MAX, kInvalid = kEnd - 1;

  // Up to three literals and then any token.
  struct Step {
    // `distance` is 0 where the step needs more care, and `rare_distance` then holds it.
    uint16_t distance, rare_distance;
    uint8_t backwards[kStepTokens];
    // The sum of the tokens' entries. With a `distance` of 0, `length` takes in the next byte too.
    uint8_t unused, literals, length, length_high;
    uint32_t end;

    uint32_t Literals() const { return __builtin_bswap32(Load<uint32_t>(backwards)); }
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

  // Each look-up is made in all lanes before the next, or else waiting instructions would fill the CPU's queues.
  BOXWOOD_BMI2 __attribute__((always_inline)) void TakeSteps(size_t at) {
    uint64_t bits[kLanes];
    uint32_t sums[kLanes] = {};
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < kLanes; lane++) bits[lane] = BitsAt(input_, steps_[lane][at - 1].end);
#pragma GCC unroll 8
    for (uint32_t token = 0; token < kStepTokens; token++) {
#pragma GCC unroll 8
      for (uint32_t lane = 0; lane < kLanes; lane++) {
        const uint32_t entry =
            token + 1 < kStepTokens ? literals_[LowBits(bits[lane], kTokenBits)] : tokens_[bits[lane]];
        bits[lane] >>= entry & kBitCount;
        sums[lane] += entry;
        // Each store leaves its highest byte standing.
        std::memcpy(reinterpret_cast<uint8_t*>(&steps_[lane][at]) + offsetof(Step, backwards) - token, &entry, 4);
      }
    }
#pragma GCC unroll 8
    for (uint32_t lane = 0; lane < kLanes; lane++) {
      Step& step = steps_[lane][at];
      const uint32_t start = steps_[lane][at - 1].end, sum = sums[lane];
      uint32_t distance = distances_[bits[lane]];
      // The compiler would make a branch of this choice.
      asm("test %2, %b1; cmovz %3, %0" : "+r"(distance) : "q"(sum), "n"(int8_t(kMatch)), "rm"(kNoDistance) : "cc");
      const uint32_t all = sum + distance + kSpareBits;
      if (__builtin_expect(all & kRare, false)) {
        const uint8_t last_token = reinterpret_cast<uint8_t*>(&step)[offsetof(Step, backwards) + 1 - kStepTokens];
        DecodeRare(start + ((sum - last_token) & kBitCount), uint8_t(sum >> 8), step);
        continue;
      }
      std::memcpy(reinterpret_cast<uint8_t*>(&step) + offsetof(Step, unused), &sum, 4);
      step.distance = (distance >> 16) + (_bzhi_u32(bits[lane], distance) >> (distance >> 8 & 31));
      step.end = start + (all & kBitCount) - kSpareBits;
    }
  }

  // Completes a step that has some literals with the token at `position`, and returns its end.
  BOXWOOD_BMI2 __attribute__((noinline)) uint32_t DecodeRare(uint32_t position, uint32_t literals, Step& step) const {
    const auto take = [&](uint32_t count) {
      position += count;
      return LowBits(BitsAt(input_, position - count), count);
    };
    const uint32_t symbol = symbol_code_.Decode(input_, position);
    uint16_t length = symbol < 256 ? 0 : symbol == 256 ? kEnd : kInvalid, distance = kNoDistance >> 16;
    if (symbol < 256) step.backwards[kStepTokens - ++literals] = symbol;
    if (symbol > 256 && symbol < 257 + kLengthCodes) {
      length = ShortestLength(symbol - 257) + take(LengthExtraBits(symbol - 257));
      const uint32_t code = distance_code_.Decode(input_, position);
      distance = ShortestDistance(code) + take(DistanceExtraBits(code));
      if (code >= kDistanceCodes) length = kInvalid;
    }
    step.rare_distance = distance;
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
      const uint32_t literals = step->Literals();
      std::memcpy(target + filled, &literals, 4);
      std::memmove(target + after_literals, target + (after_literals - distance), kMatchBytes);
      filled = after_literals + length;
    }
    filled_ = filled;
    return step;
  }

  BlockState WriteCarefully(const Step& step) {
    const uint32_t literals = step.Literals();
    if (!Append(reinterpret_cast<const uint8_t*>(&literals), step.literals)) return BlockState::kFailed;
    const uint32_t length = step.distance ? step.length : step.length | step.length_high << 8;
    if (length == kEnd) return BlockState::kBlockEnded;
    if (length == 0) return BlockState::kGoesOn;
    const uint32_t distance = step.distance ? step.distance : step.rare_distance;
    return length != kInvalid && Repeat(distance, length) ? BlockState::kGoesOn : BlockState::kFailed;
  }

  // As `tokens_`, but anything else than a literal is 0 and so takes no bits.
  uint32_t literals_[1 << kTokenBits];
  CodeTable<kTokenBits> tokens_;
  CodeTable<kDistanceBits> distances_;
  CanonicalCode symbol_code_, distance_code_;
  // A copy of the span. Bits past the input read as zero.
  uint8_t input_[(kLongestSpanBits + kOverrunBits) / 8 + kSlackBytes];
  // A lane's first entry holds only its start. The excess keeps the lanes in different cache sets.
  alignas(64) Step steps_[kLanes][kMostSteps + 20];
};

}  // namespace boxwood::inflate
