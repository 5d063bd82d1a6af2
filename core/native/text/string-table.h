#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <string>
#include <string_view>

#include "large-vector.h"

namespace boxwood {

// Distinct strings, numbered in the order that they came. They lie end to end, so that millions cost few allocations.
class StringTable {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  static uint32_t Hash(std::string_view text) {
    constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
    uint64_t hash = text.size(), part = 0;
    for (; text.size() >= 8; text.remove_prefix(8)) {
      std::memcpy(&part, text.data(), 8);
      hash = (hash ^ part) * kOdd;
      hash ^= hash >> 32;
    }
    part = 0;
    for (const uint8_t byte : text) part = part << 8 | byte;
    hash = (hash ^ part) * kOdd;
    return ((hash ^ hash >> 32) * kOdd) >> 32;
  }

  uint32_t Size() const { return starts_.size() - 1; }

  std::string_view At(uint32_t index) const {
    return {bytes_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }

  uint32_t Find(std::string_view text) const { return slots_[SlotOf(text, Hash(text))].index; }

  // Prefetches for a coming look-up: first the slot, and a little later the string that it points to.
  void FetchSlot(uint32_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  void FetchString(uint32_t hash) const {
    const Slot& slot = slots_[hash & (slots_.size() - 1)];
    if (slot.index != kAbsent) __builtin_prefetch(bytes_.data() + starts_[slot.index]);
  }

  void FetchStart(uint32_t index) const { __builtin_prefetch(&starts_[index]); }

  std::string_view AllBytes() const { return bytes_; }

  // The string's number. A new one gets what `Size` was.
  uint32_t Add(std::string_view text) { return Add(text, Hash(text)); }

  uint32_t Add(std::string_view text, uint32_t hash) {
    Slot& slot = slots_[SlotOf(text, hash)];
    if (slot.index != kAbsent) return slot.index;
    slot = {hash, Size()};
    bytes_.append(text);
    starts_.push_back(bytes_.size());
    if (2 * size_t{Size()} > slots_.size()) Grow();
    return Size() - 1;
  }

  // The strings' numbers in bytewise order. Most comparisons need only the first eight bytes.
  LargeVector<uint32_t> Order() const {
    LargeVector<std::pair<uint64_t, uint32_t>> heads(Size());
    for (uint32_t index = 0; index < Size(); index++) {
      uint64_t head = 0;
      std::memcpy(&head, At(index).data(), std::min<size_t>(8, At(index).size()));
      heads[index] = {__builtin_bswap64(head), index};
    }
    // A radix sort, from the last byte that differs to the first.
    auto moved = heads;
    uint64_t differing = 0;
    for (const auto& head : heads) differing |= head.first ^ heads[0].first;
    for (int shift = 0; shift < 64; shift += 8) {
      if (uint8_t(differing >> shift) == 0) continue;
      size_t next[256] = {};
      for (const auto& head : heads) next[uint8_t(head.first >> shift)]++;
      std::exclusive_scan(next, next + 256, next, size_t{0});
      for (const auto& head : heads) moved[next[uint8_t(head.first >> shift)]++] = head;
      heads.swap(moved);
    }
    for (auto start = heads.begin(), end = start; start < heads.end(); start = end) {
      while (end < heads.end() && end->first == start->first) end++;
      std::sort(start, end, [&](const auto& a, const auto& b) { return At(a.second) < At(b.second); });
    }
    LargeVector<uint32_t> order(Size());
    std::transform(heads.begin(), heads.end(), order.begin(), [](const auto& head) { return head.second; });
    return order;
  }

 private:
  struct Slot {
    uint32_t hash = 0, index = kAbsent;
  };

  size_t SlotOf(std::string_view text, uint32_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].index != kAbsent && (slots_[at].hash != hash || At(slots_[at].index) != text))
      at = (at + 1) & mask;
    return at;
  }

  void Grow() {
    LargeVector<Slot> larger(2 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.index == kAbsent) continue;
      size_t at = slot.hash & (larger.size() - 1);
      while (larger[at].index != kAbsent) at = (at + 1) & (larger.size() - 1);
      larger[at] = slot;
    }
    slots_.swap(larger);
  }

  LargeString bytes_;
  LargeVector<size_t> starts_{0};
  LargeVector<Slot> slots_{1024};
};

}  // namespace boxwood
