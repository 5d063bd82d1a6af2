// Puts rows of a table into the bytewise order of their strings, eight bytes at a time.
#pragma once
#include <numeric>

#include "job.h"
#include "string-table.h"

namespace boxwood {

namespace sorting {

struct __attribute__((packed)) Item {
  // Eight of the string's bytes, with zeros past its end.
  uint64_t head;
  uint32_t row;
};

// Below this, comparing is quicker than counting.
constexpr size_t kLeastForRadix = 128;

// A radix sort, from the last byte that differs to the first.
inline void SortByHead(std::span<Item> items, std::span<Item> spare, CancelFlag cancel) {
  if (std::ranges::is_sorted(items, {}, [](const Item& item) { return item.head; })) return;
  if (items.size() < kLeastForRadix)
    return std::sort(items.begin(), items.end(), [](Item a, Item b) { return a.head < b.head; });
  uint64_t differing = 0;
  for (const Item& item : items) differing |= item.head ^ items[0].head;
  std::span<Item> from = items, to = spare.first(items.size());
  for (int shift = 0; shift < 64 && !cancel.IsSet(); shift += 8) {
    if (uint8_t(differing >> shift) == 0) continue;
    uint32_t next[256] = {};
    for (const Item& item : from) next[uint8_t(item.head >> shift)]++;
    std::exclusive_scan(next, next + 256, next, 0u);
    for (const Item& item : from) to[next[uint8_t(item.head >> shift)]++] = item;
    std::swap(from, to);
  }
  if (from.data() != items.data()) std::ranges::copy(from, items.begin());
}

// The strings agree in their first `depth` bytes.
inline void Sort(const StringTable& table, std::span<Item> items, std::span<Item> spare, size_t depth,
                 CancelFlag cancel) {
  // No LMDB key is this long. It keeps the recursion shallow.
  constexpr size_t kDeepest = 512;
  size_t longest = 0;
  for (Item& item : items) {
    const std::string_view text = table.At(item.row);
    uint64_t head = 0;
    if (text.size() > depth) std::memcpy(&head, text.data() + depth, std::min<size_t>(8, text.size() - depth));
    item.head = __builtin_bswap64(head);
    longest = std::max(longest, text.size());
  }
  if (longest <= depth || depth >= kDeepest) {
    // They are equal, or differ only in zeros at their ends, or are too long to be keys.
    return std::sort(items.begin(), items.end(), [&](Item a, Item b) { return table.At(a.row) < table.At(b.row); });
  }
  SortByHead(items, spare, cancel);
  for (size_t start = 0, end = 0; start < items.size() && !cancel.IsSet(); start = end) {
    while (end < items.size() && items[end].head == items[start].head) end++;
    if (end - start > 1) Sort(table, items.subspan(start, end - start), spare, depth + 8, cancel);
  }
}

}  // namespace sorting

// After a cancel, the rows are in no order.
inline void SortStrings(const StringTable& table, std::span<uint32_t> rows, CancelFlag cancel) {
  LargeVector<sorting::Item> items(rows.size()), spare(rows.size());
  for (size_t at = 0; at < rows.size(); at++) items[at].row = rows[at];
  sorting::Sort(table, items, spare, 0, cancel);
  for (size_t at = 0; at < rows.size() && !cancel.IsSet(); at++) rows[at] = items[at].row;
}

}  // namespace boxwood
