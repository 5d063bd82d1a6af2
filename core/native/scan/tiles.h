// The scan itself. scan.h includes this once for each instruction set, so it has no include guard.
//
// A tile scores four rows against a few queries, with every sum in a register. Each pair is summed in the same order in
// any tile, so a score does not depend on the batch or the thread count, and equal rows tie exactly. Distances are sums
// of squared differences: expanding them into norms and a product would cancel away the small ones. The expansion is
// half the work, though, so a batch uses it to rule rows out, with a margin for its rounding.

constexpr size_t kLanes = sizeof(Vec) / sizeof(float);

template <typename Code>
BOXWOOD_TARGET inline Vec Load(const void* bytes) {
  if constexpr (sizeof(Code) == 2) return WidenHalves(static_cast<const uint8_t*>(bytes));
  // Through memcpy, a vector of two registers would go by the stack.
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    Vec values;
  };
  return static_cast<const Unaligned*>(bytes)->values;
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

BOXWOOD_TARGET inline void OfferTile(Quad scores, size_t row, size_t end, TopK& best) {
  if (!AnyAbove(scores, best.bar())) [[likely]]
    return;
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
    const uint8_t* ahead = rows[0] + std::max(kPageBytes, kTileRows * row_bytes);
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
    const Quad totals = SumEach(sums[0], sums[1], sums[2], sums[3]);
    OfferTile(kL2 ? -totals : totals, row, end, best);
  }
}

// Widens rows into `block`, each tile's four interleaved a vector at a time, so that a tile is one forward read.
template <typename Code>
BOXWOOD_TARGET void Pack(const Scan& scan, size_t begin, size_t end, float* block) {
  for (size_t r = 0; r < end - begin; r++) {
    const uint8_t* from = scan.codes + (begin + r) * scan.dim * sizeof(Code);
    Vec* to = reinterpret_cast<Vec*>(block + (r - r % kTileRows) * scan.stride) + r % kTileRows;
    size_t i = 0;
    for (; i + kLanes <= scan.dim; i += kLanes, to += kTileRows) {
      __builtin_prefetch(from + i * sizeof(Code) + kPageBytes);
      *to = Load<Code>(from + i * sizeof(Code));
    }
    if (i < scan.dim) *to = LoadTail<Code>(from + i * sizeof(Code), scan.dim - i);
  }
}

// Negated squared distances from a packed tile's rows to a query, or to the origin if there is none.
BOXWOOD_TARGET inline Quad NegatedDistances(const float* tile, const float* query, size_t dim) {
  Vec sums[kTileRows] = {};
  for (size_t i = 0; i < dim; i += kLanes) {
    const Vec point = query ? Load<float>(query + i) : Vec{};
#pragma GCC unroll 4
    for (size_t r = 0; r < kTileRows; r++) {
      sums[r] = Accumulate<true>(Load<float>(tile + i * kTileRows + r * kLanes), point, sums[r]);
    }
  }
  return -SumEach(sums[0], sums[1], sums[2], sums[3]);
}

// The queries from `first` on against a packed block, kQueries at a time and then the rest. Arithmetic is the limit.
template <bool kL2, size_t kQueries>
BOXWOOD_TARGET void ScanPacked(const Scan& scan, size_t first, size_t begin, size_t end, Block block, TopK* best) {
  const size_t dim = scan.dim, stride = scan.stride;
  for (; first + kQueries <= scan.query_count; first += kQueries) {
    const float* queries = scan.queries + first * stride;
    for (size_t row = begin; row < end; row += kTileRows) {
      const float* tile = block.rows + (row - begin) * stride;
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
            sums[q][r] = MultiplyAdd(values, Load<float>(queries + q * stride + i), sums[q][r]);
          }
        }
      } while ((i += kLanes) < dim);
      Quad products[kQueries];
#pragma GCC unroll 6
      for (size_t q = 0; q < kQueries; q++) products[q] = SumEach(sums[q][0], sums[q][1], sums[q][2], sums[q][3]);
      for (size_t q = 0; q < kQueries; q++) {
        Quad scores = products[q];
        if constexpr (kL2) {
          const Quad half_of_best_case =
              scores - *reinterpret_cast<const Quad*>(block.half_norms + row - begin) - scan.half_norms[first + q];
          if (!AnyAbove(half_of_best_case, best[first + q].bar() / 2)) [[likely]]
            continue;
          scores = NegatedDistances(tile, queries + q * stride, dim);
        }
        OfferTile(scores, row, end, best[first + q]);
      }
    }
  }
  if constexpr (kQueries > 1) ScanPacked<kL2, kQueries / 2>(scan, first, begin, end, block, best);
}

template <typename Code, bool kL2>
BOXWOOD_TARGET void ScanCodes(const Scan& scan, size_t begin, size_t end, Block block, TopK* best) {
  if (scan.query_count == 1) return ScanForOne<Code, kL2>(scan, begin, end, *best);
  Pack<Code>(scan, begin, end, block.rows);
  for (size_t row = 0; kL2 && row < end - begin; row += kTileRows) {
    const Quad norms = -NegatedDistances(block.rows + row * scan.stride, nullptr, scan.dim);
    for (size_t r = 0; r < kTileRows; r++) block.half_norms[row + r] = HalfNormAtLeast(norms[r], scan.dim);
  }
  ScanPacked<kL2, kTileQueries>(scan, 0, begin, end, block, best);
}

inline void ScanRows(const Scan& scan, size_t begin, size_t end, Block block, TopK* best) {
  const auto for_halves = scan.l2 ? ScanCodes<uint16_t, true> : ScanCodes<uint16_t, false>;
  const auto for_floats = scan.l2 ? ScanCodes<float, true> : ScanCodes<float, false>;
  (scan.halves ? for_halves : for_floats)(scan, begin, end, block, best);
}

template <typename CodeA, typename CodeB, bool kL2>
BOXWOOD_TARGET float ScoreCodes(const uint8_t* a, const uint8_t* b, size_t dim) {
  Vec sum = {};
  size_t i = 0;
  for (; i + kLanes <= dim; i += kLanes) {
    sum = Accumulate<kL2>(Load<CodeA>(a + i * sizeof(CodeA)), Load<CodeB>(b + i * sizeof(CodeB)), sum);
  }
  if (i < dim) {
    const Vec tail = LoadTail<CodeA>(a + i * sizeof(CodeA), dim - i);
    sum = Accumulate<kL2>(tail, LoadTail<CodeB>(b + i * sizeof(CodeB), dim - i), sum);
  }
  const Quad totals = SumEach(sum, sum, sum, sum);
  return kL2 ? -totals[0] : totals[0];
}

// One pair's score, to the bit as a scan gives it.
template <bool kL2>
float ScorePair(const Matrix& a, size_t row_a, const Matrix& b, size_t row_b) {
  const auto for_halves = b.halves ? ScoreCodes<uint16_t, uint16_t, kL2> : ScoreCodes<uint16_t, float, kL2>;
  const auto for_floats = b.halves ? ScoreCodes<float, uint16_t, kL2> : ScoreCodes<float, float, kL2>;
  return (a.halves ? for_halves : for_floats)(a.Row(row_a), b.Row(row_b), a.dim);
}

// The nearest integers to a row times `factor`, then zeros up to a whole vector.
template <typename Code>
BOXWOOD_TARGET void RoundRow(const uint8_t* row, size_t dim, float factor, void* out) {
  using Ints = int32_t __attribute__((vector_size(sizeof(Vec))));
  using Shorts = int16_t __attribute__((vector_size(sizeof(Vec) / 2)));
  for (size_t i = 0; i < dim; i += kLanes) {
    const uint8_t* from = row + i * sizeof(Code);
    const Vec values = i + kLanes <= dim ? Load<Code>(from) : LoadTail<Code>(from, dim - i);
    // At this magnitude a float's last place is 1, so the sum does the rounding.
    const Vec shifted = MultiplyAdd(values, Vec{} + factor, Vec{} + 0x1.8p23f);
    const Shorts rounded = __builtin_convertvector(__builtin_bit_cast(Ints, shifted), Shorts);
    std::memcpy(static_cast<int16_t*>(out) + i, &rounded, sizeof rounded);
  }
}
