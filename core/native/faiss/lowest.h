// The lowest of many 16-bit costs, found by counting. A heap would mispredict a branch at each entry.
#pragma once
#include <cstddef>
#include <cstdint>

#include "simd.h"

namespace boxwood {

#ifdef BOXWOOD_X86
// Costs come in blocks of this many, padded with `kNoCost`.
constexpr size_t kBlockCosts = 32;
constexpr int16_t kNoCost = INT16_MAX;

inline size_t InWholeBlocks(size_t count) { return (count + kBlockCosts - 1) / kBlockCosts * kBlockCosts; }

// A bit for each cost of a block.
BOXWOOD_AVX2 inline uint32_t Below(const int16_t* block, int limit) {
  const auto* const costs = reinterpret_cast<const __m256i*>(block);
  const __m256i limits = _mm256_set1_epi16(limit);
  const __m256i below = _mm256_packs_epi16(_mm256_cmpgt_epi16(limits, _mm256_loadu_si256(costs)),
                                           _mm256_cmpgt_epi16(limits, _mm256_loadu_si256(costs + 1)));
  return _mm256_movemask_epi8(_mm256_permute4x64_epi64(below, 0xd8));
}

// It stops once the count is above `most`.
BOXWOOD_AVX2 inline size_t CountBelow(const int16_t* costs, size_t slots, int limit, size_t most = SIZE_MAX) {
  size_t count = 0;
  for (size_t slot = 0; slot < slots && count <= most; slot += kBlockCosts)
    count += __builtin_popcount(Below(costs + slot, limit));
  return count;
}

// Calls take(slot) for the `wanted` lowest, in the order of their slots; of equal ones, the first. Gives a limit that
// they are all below.
template <typename Take>
BOXWOOD_AVX2 int TakeLowest(const int16_t* costs, size_t slots, size_t wanted, Take take) {
  // Fewer than `wanted` are below `low`. That many or more are below `high`, if there are so many.
  int low = INT16_MIN, high = kNoCost;
  size_t open = wanted;
  while (high - low > 1) {
    const int middle = (low + high) >> 1;
    const size_t count = CountBelow(costs, slots, middle, wanted);
    if (count >= wanted) high = middle;
    else low = middle, open = wanted - count;
    if (count == wanted) break;
  }
  for (size_t block = 0; block < slots; block += kBlockCosts) {
    for (uint32_t bits = Below(costs + block, high); bits; bits &= bits - 1) {
      const size_t slot = block + __builtin_ctz(bits);
      const bool is_sure = costs[slot] < low;
      if (open == 0 && !is_sure) continue;
      open -= !is_sure;
      take(slot);
    }
  }
  return high;
}
#endif

}  // namespace boxwood
