// The decoder for CPUs without AVX-512. It works through a few stretches of a block in turns and without branching, so
// that the CPU overlaps their table look-ups. Gather instructions would be slower than these loads.
//
// All lanes but the first start at a guessed position. As in inflate-lanes.h, a lane is used only from a token that
// the lane before it has reached too.
#pragma once
#include "inflate-tables.h"

namespace boxwood::inflate {

// Whether this decoder can run: wherever AVX2 can, unless a virtual machine hides BMI.
inline bool HasBmi2() {
  return SimdLevel() != Simd::kPlain && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
}

class ScalarDecoder : public Target {
 public:
  BOXWOOD_BMI2 bool Use(const CodeLengths& lengths) { return tables_.Build(lengths); }

  BOXWOOD_BMI2 SpanEnd InflateSpan(Bytes input, int first_bit, size_t bits) {
    // Whole bytes apart, so that even a code of nothing but 8-bit words is in step.
    const uint32_t stride = bits / 8 / kLanes * 8, edge = kLanes * stride + kOverrunBits;
    const size_t wanted = edge / 8 + kSlackBytes;
    input_ = wanted <= input.size() ? input.data() : padded_;
    if (input_ == padded_) std::fill(std::ranges::copy(input, padded_).out, padded_ + wanted, 0);
    const uint32_t count = Run(tables_, first_bit, stride, edge);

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
        position = DecodeRare(position, single);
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
  static constexpr uint32_t kStepTokens = StepTables::kStepTokens, kStepBytes = 16;
  static_assert(kStepTokens - 1 + StepTables::kLongestMatch <= kStepBytes);
  // One lane for each stage of a step: the load, the tokens and the end.
  static constexpr uint32_t kLanes = kStepTokens + 2;
  static constexpr uint32_t kRound = 16, kMostSteps = 4096, kLongestCatchUp = 256;
  // A round that starts before the edge stays within the slack, and so does the step that is under way after it, since
  // none takes more than eleven bytes.
  static constexpr uint32_t kOverrunBits = 8 << 10, kSlackBytes = 11 * (kRound + 1) + 16;
  // Lengths that no match has.
  static constexpr uint32_t kEnd = 259, kInvalid = 260;

  struct alignas(16) Step {
    // In `distance`, with the length in the bits below it. No output is long enough to have such a distance.
    static constexpr uint32_t kUnusual = 1u << 31;

    uint32_t first_sum, last_sum, distance, end;

    uint32_t LiteralCount() const { return last_sum / StepTables::kOneLiteral % 8; }
    uint32_t UsualLength() const { return uint16_t(last_sum) >> StepTables::kLengthShift; }
    uint8_t& Literal(uint32_t index) { return reinterpret_cast<uint8_t*>(this)[StepTables::kPlaceOfLiteral[index]]; }
  };

  // What the lanes keep in registers.
  struct Progress {
    uint64_t bits[kLanes];
    uint32_t sums[kLanes];
  };

  // Takes steps in all lanes until each has reached the next one's start, and returns their count. `tables` is an
  // argument so that one register reaches them all.
  BOXWOOD_BMI2 __attribute__((noinline)) uint32_t Run(const StepTables& tables, uint32_t first_bit, uint32_t stride,
                                                      uint32_t edge) {
    for (uint32_t lane = 0; lane < kLanes; lane++) steps_[lane][0].end = first_bit + lane * stride;
    const uint8_t* const input = input_;
    Progress progress;
    TakeTurns<true>(tables, input, 1, progress);
    for (size_t count = kRound;; count += kRound) {
      for (size_t at = count - kRound; at < count; at++) TakeTurns<false>(tables, input, at + 2, progress);
      bool arrived = true, at_edge = count == kMostSteps;
      for (uint32_t lane = 0; lane < kLanes; lane++) {
        arrived &= steps_[lane][count].end >= (lane + 1) * stride;
        at_edge |= steps_[lane][count].end >= edge;
      }
      if (arrived || at_edge) return count;
    }
  }

  // Starts step `at` in each lane in turn. In every turn each other lane does one stage, of this step or the one before
  // it. So no instruction waits for a look-up of its own turn, and the work never runs dry between steps.
  template <bool kIsFirst>
  BOXWOOD_BMI2 __attribute__((always_inline)) void TakeTurns(const StepTables& tables, const uint8_t* input, size_t at,
                                                             Progress& progress) {
#pragma GCC unroll 8
    for (uint32_t turn = 0; turn < kLanes; turn++) {
      [&]<uint32_t... kIndexes>(std::integer_sequence<uint32_t, kIndexes...>) BOXWOOD_BMI2
          __attribute__((always_inline)) {
            (DoStage<kIsFirst, kLanes - 1 - kIndexes>(tables, input, at, turn, progress), ...);
          }(std::make_integer_sequence<uint32_t, kLanes>());
    }
  }

  // The registers are just enough. Left to itself, the compiler keeps addresses in them and the lanes in memory.
  template <bool kIsFirst, uint32_t kStage>
  BOXWOOD_BMI2 __attribute__((always_inline)) void DoStage(const StepTables& tables, const uint8_t* input, size_t at,
                                                           uint32_t turn, Progress& progress) {
    if (kIsFirst && kStage > turn) return;
    const uint32_t lane = (turn + kLanes - kStage) % kLanes;
    Step* const step = &steps_[lane][at - (kStage > turn)];
    uint64_t& bits = progress.bits[lane];
    uint32_t& sum = progress.sums[lane];
    if constexpr (kStage == 0) {
      // As `BitsAt`.
      uint64_t position = step[-1].end;
      asm("mov %k1, %k0; shr $3, %k0; and $7, %k1; shrx %1, (%2,%0), %0"
          : "=&r"(bits), "+r"(position)
          : "r"(input)
          : "cc", "memory");
    } else if constexpr (kStage <= kStepTokens) {
      // Looks up the lowest bits, and shifts out those that the entry counts.
      constexpr size_t kOffset =
          offsetof(StepTables, tokens) + sizeof tables.tokens[0] * StepTables::kTableOfToken[kStage - 1];
      uint64_t entry;
      asm("mov %k1, %k0; and %4, %k0; mov %c3(%2,%0,4), %k0; shrx %0, %1, %1"
          : "=&r"(entry), "+r"(bits)
          : "r"(&tables), "n"(kOffset), "n"((1 << StepTables::kTokenBits) - 1)
          : "cc", "memory");
      sum = kStage > 1 ? sum + entry : entry;
      if (kStage == StepTables::kFirstSumTokens) sum = uint8_t(step->first_sum = sum);
      // Otherwise the compiler puts off the sums.
      asm("" : "+r"(sum) : : "memory");
    } else {
      const uint32_t index =
          LowBits(bits, StepTables::kDistanceBits) | (sum & (StepTables::kNoMatch | StepTables::kRare));
      step->last_sum = sum;
      const uint32_t all = sum % StepTables::kOneLiteral + tables.distance_bits[index];
      if (__builtin_expect(all > StepTables::kMostStepBits, false)) return EndRareStep(step);
      step->distance = (tables.distances[index] >> 16) + __bextr_u32(bits, tables.distances[index]);
      step->end = step[-1].end + all;
    }
  }

  // Keeps the step's literals, and decodes its last token anew.
  BOXWOOD_BMI2 __attribute__((noinline)) void EndRareStep(Step* step) const {
    constexpr uint32_t kFourthLiteral = 0xff0000, kLiteralCount = 7 * StepTables::kOneLiteral;
    uint32_t position = step[-1].end + step->first_sum % StepTables::kOneLiteral;
    position += tables_.tokens[0][LowBits(BitsAt(input_, position), StepTables::kTokenBits)] % StepTables::kOneLiteral;
    step->last_sum &= kFourthLiteral | kLiteralCount;
    DecodeRare(position, *step);
  }

  // Completes a step that has some literals with the token at `position`, and returns its end.
  BOXWOOD_BMI2 uint32_t DecodeRare(uint32_t position, Step& step) const {
    const auto take = [&](uint32_t count) {
      position += count;
      return LowBits(BitsAt(input_, position - count), count);
    };
    const uint32_t symbol = tables_.symbol_code.Decode(input_, position);
    uint32_t length = symbol < 256 ? 0 : symbol == 256 ? kEnd : kInvalid;
    step.distance = StepTables::kFarEnough;
    if (symbol > 256 && symbol < 257 + kLengthCodes) {
      length = ShortestLength(symbol - 257) + take(LengthExtraBits(symbol - 257));
      const uint32_t code = tables_.distance_code.Decode(input_, position);
      if (code >= kDistanceCodes) length = kInvalid;
      else step.distance = ShortestDistance(code) + take(DistanceExtraBits(code));
    }
    if (symbol < 256) step.Literal(step.LiteralCount()) = symbol;
    if (length > StepTables::kLongestMatch) step.distance |= Step::kUnusual | length << 16;
    else step.last_sum += symbol < 256 ? StepTables::kOneLiteral : length << StepTables::kLengthShift;
    return step.end = position;
  }

  // Writes a step's literals and its match with one store. Returns the first step that needs more care.
  BOXWOOD_BMI2 __attribute__((noinline)) const Step* WriteUsual(const Step* step, const Step* end) {
    // By the count of literals: where each lies in the step. The high bit picks a byte of the match instead.
    alignas(16) static constexpr auto kOrders = Tabulate<uint8_t, (kStepTokens + 1) * kStepBytes>([](uint32_t at) {
      return at % kStepBytes < at / kStepBytes ? StepTables::kPlaceOfLiteral[at % kStepBytes] : 128;
    });
    const auto load = [](const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); };
    uint8_t* const target = target_.data();
    size_t filled = filled_;
    end = step + std::min<size_t>(end - step, (target_.size() - filled) / kStepBytes);
#pragma GCC unroll 8
    for (; step != end; step++) {
      const size_t literals = step->LiteralCount(), size = literals + step->UsualLength(), distance = step->distance;
      if (distance < size || distance > filled) break;
      const __m128i order = load(&kOrders[literals * kStepBytes]);
      const __m128i bytes =
          _mm_blendv_epi8(_mm_shuffle_epi8(load(step), order), load(target + (filled - distance)), order);
      _mm_storeu_si128(reinterpret_cast<__m128i*>(target + filled), bytes);
      filled += size;
    }
    filled_ = filled;
    return step;
  }

  BlockState WriteCarefully(Step step) {
    uint8_t literals[kStepTokens];
    for (uint32_t index = 0; index < kStepTokens; index++) literals[index] = step.Literal(index);
    if (!Append(literals, step.LiteralCount())) return BlockState::kFailed;
    const uint32_t length =
        step.distance >= Step::kUnusual ? (step.distance - Step::kUnusual) >> 16 : step.UsualLength();
    if (length == kEnd) return BlockState::kBlockEnded;
    if (length == 0) return BlockState::kGoesOn;
    return length != kInvalid && Repeat(uint16_t(step.distance), length) ? BlockState::kGoesOn : BlockState::kFailed;
  }

  StepTables tables_;
  const uint8_t* input_;
  // A copy of a span near the end, so that bits past the input read as zero.
  uint8_t padded_[(kLongestSpanBits + kOverrunBits) / 8 + kSlackBytes];
  // A lane's first entry holds only its start. The excess has room for the step that is under way at the end, and keeps
  // the lanes in different cache sets.
  alignas(64) Step steps_[kLanes][kMostSteps + 20];
};

}  // namespace boxwood::inflate
