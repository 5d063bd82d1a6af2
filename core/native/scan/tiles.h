// The scan itself. scan.h includes this once for each instruction set, so it has no include guard.
//
// A tile scores four rows against a few queries, with every sum in a register. Each pair is summed in the same order in
// any tile, so a score does not depend on the batch or the thread count, and equal rows tie exactly. Distances are sums
// of squared differences: expanding them into norms and a product would cancel away the small ones.

constexpr size_t kLanes = sizeof(Vec) / sizeof(float);

template <typename Code>
BOXWOOD_TARGET inline Vec Load(const void* bytes) {
  if constexpr (sizeof(Code) == 2) return WidenHalves(static_cast<const uint8_t*>(bytes));
  Vec values;
  std::memcpy(&values, bytes, sizeof values);
  return values;
}

// The last few values of a row, then zeros.
template <typename Code>
BOXWOOD_TARGET inline Vec LoadTail(const uint8_t* bytes, size_t count) {
  Code padded[kLanes] = {};
  std::memcpy(padded, bytes, count * sizeof(Code));
  return Load<Code>(padded);
}

template <bool kL2>
BOXWOOD_TARGET inline Vec Accumulate(Vec row, Vec query, Vec sum) {
  if constexpr (kL2) return MultiplyAdd(row - query, row - query, sum);
  return MultiplyAdd(row, query, sum);
}

template <bool kL2>
BOXWOOD_TARGET inline void OfferTile(Vec a, Vec b, Vec c, Vec d, size_t row, size_t end, TopK& best) {
  const auto scores = kL2 ? -SumEach(a, b, c, d) : SumEach(a, b, c, d);
  if (!AnyAbove(scores, best.bar())) [[likely]] return;
  for (size_t r = 0; r < kTileRows && row + r < end; r++) best.Offer(scores[r], row + r);
}

// One query, straight from the codes. Memory is the limit.
template <typename Code, bool kL2>
BOXWOOD_TARGET void ScanForOne(const Scan& scan, size_t begin, size_t end, TopK& best) {
  const size_t row_bytes = scan.dim * sizeof(Code), whole = scan.dim - scan.dim % kLanes;
  for (size_t row = begin; row < end; row += kTileRows) {
    const uint8_t* rows[kTileRows];
    for (size_t r = 0; r < kTileRows; r++) rows[r] = scan.codes + std::min(row + r, end - 1) * row_bytes;
    // The hardware's own prefetch stops at each page.
    const uint8_t* ahead = rows[0] + std::max<size_t>(4096, kTileRows * row_bytes);
    Vec sums[kTileRows] = {};
    for (size_t i = 0; i < whole; i += kLanes) {
      for (size_t line = 0; line < kTileRows * kLanes * sizeof(Code); line += kCacheLine) {
        __builtin_prefetch(ahead + i * kTileRows * sizeof(Code) + line);
      }
      const Vec query = Load<float>(scan.queries + i);
#pragma GCC unroll 4
      for (size_t r = 0; r < kTileRows; r++) {
        sums[r] = Accumulate<kL2>(Load<Code>(rows[r] + i * sizeof(Code)), query, sums[r]);
      }
    }
    if (whole < scan.dim) {
#pragma GCC unroll 4
      for (size_t r = 0; r < kTileRows; r++) {
        const Vec tail = LoadTail<Code>(rows[r] + whole * sizeof(Code), scan.dim - whole);
        sums[r] = Accumulate<kL2>(tail, Load<float>(scan.queries + whole), sums[r]);
      }
    }
    OfferTile<kL2>(sums[0], sums[1], sums[2], sums[3], row, end, best);
  }
}

// Widens rows into `block`, each tile's four interleaved a vector at a time, so that a tile is one forward read.
template <typename Code>
BOXWOOD_TARGET void Pack(const Scan& scan, size_t begin, size_t end, float* block) {
  for (size_t r = 0; r < end - begin; r++) {
    const uint8_t* from = scan.codes + (begin + r) * scan.dim * sizeof(Code);
    Vec* to = reinterpret_cast<Vec*>(block + (r - r % kTileRows) * scan.stride) + r % kTileRows;
    size_t i = 0;
    for (; i + kLanes <= scan.dim; i += kLanes, to += kTileRows) *to = Load<Code>(from + i * sizeof(Code));
    if (i < scan.dim) *to = LoadTail<Code>(from + i * sizeof(Code), scan.dim - i);
  }
}

// The queries from `first` on against a packed block, kQueries at a time and then the rest. Arithmetic is the limit.
template <bool kL2, size_t kQueries>
BOXWOOD_TARGET void ScanPacked(const Scan& scan, size_t first, size_t begin, size_t end, float* block, TopK* best) {
  const size_t dim = scan.dim, stride = scan.stride;
  for (; first + kQueries <= scan.query_count; first += kQueries) {
    const float* queries = scan.queries + first * stride;
    for (size_t row = begin; row < end; row += kTileRows) {
      const float* tile = block + (row - begin) * stride;
      Vec sums[kQueries][kTileRows];
#pragma GCC unroll 24
      for (size_t s = 0; s < kQueries * kTileRows; s++) sums[s / kTileRows][s % kTileRows] = Vec{};
      size_t i = 0;
      do {
#pragma GCC unroll 4
        for (size_t r = 0; r < kTileRows; r++) {
          const Vec values = Load<float>(tile + i * kTileRows + r * kLanes);
#pragma GCC unroll 6
          for (size_t q = 0; q < kQueries; q++) {
            sums[q][r] = Accumulate<kL2>(values, Load<float>(queries + q * stride + i), sums[q][r]);
          }
        }
      } while ((i += kLanes) < dim);
#pragma GCC unroll 6
      for (size_t q = 0; q < kQueries; q++) {
        OfferTile<kL2>(sums[q][0], sums[q][1], sums[q][2], sums[q][3], row, end, best[first + q]);
      }
    }
  }
  if constexpr (kQueries > 1) ScanPacked<kL2, kQueries / 2>(scan, first, begin, end, block, best);
}

template <typename Code, bool kL2>
BOXWOOD_TARGET void ScanCodes(const Scan& scan, size_t begin, size_t end, float* block, TopK* best) {
  if (scan.query_count == 1) return ScanForOne<Code, kL2>(scan, begin, end, *best);
  Pack<Code>(scan, begin, end, block);
  // A difference needs a register of its own.
  ScanPacked<kL2, kTileQueries - kL2>(scan, 0, begin, end, block, best);
}

inline void ScanRows(const Scan& scan, size_t begin, size_t end, float* block, TopK* best) {
  const auto for_halves = scan.l2 ? ScanCodes<uint16_t, true> : ScanCodes<uint16_t, false>;
  const auto for_floats = scan.l2 ? ScanCodes<float, true> : ScanCodes<float, false>;
  (scan.halves ? for_halves : for_floats)(scan, begin, end, block, best);
}
