#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace boxwood {

// Distinct strings, numbered in the order that they came. They lie end to end, so that millions cost few allocations.
class StringTable {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  uint32_t Size() const { return starts_.size() - 1; }

  std::string_view At(uint32_t index) const {
    return {bytes_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }

  uint32_t Find(std::string_view text) const { return slots_[SlotOf(text, Hash(text))].index; }

  // The string's number. A new one gets what `Size` was.
  uint32_t Add(std::string_view text) {
    const uint32_t hash = Hash(text);
    Slot& slot = slots_[SlotOf(text, hash)];
    if (slot.index != kAbsent) return slot.index;
    slot = {hash, Size()};
    bytes_.append(text);
    starts_.push_back(bytes_.size());
    if (2 * size_t{Size()} > slots_.size()) Grow();
    return Size() - 1;
  }

  // The strings' numbers in bytewise order. Most comparisons need only the first eight bytes.
  std::vector<uint32_t> Order() const {
    std::vector<std::pair<uint64_t, uint32_t>> heads(Size());
    for (uint32_t index = 0; index < Size(); index++) {
      uint64_t head = 0;
      std::memcpy(&head, At(index).data(), std::min<size_t>(8, At(index).size()));
      heads[index] = {__builtin_bswap64(head), index};
    }
    std::sort(heads.begin(), heads.end(), [&](const auto& a, const auto& b) {
      return a.first != b.first ? a.first < b.first : At(a.second) < At(b.second);
    });
    std::vector<uint32_t> order(Size());
    std::transform(heads.begin(), heads.end(), order.begin(), [](const auto& head) { return head.second; });
    return order;
  }

 private:
  struct Slot {
    uint32_t hash = 0, index = kAbsent;
  };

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

  size_t SlotOf(std::string_view text, uint32_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].index != kAbsent && (slots_[at].hash != hash || At(slots_[at].index) != text)) at = (at + 1) & mask;
    return at;
  }

  void Grow() {
    std::vector<Slot> larger(2 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.index == kAbsent) continue;
      size_t at = slot.hash & (larger.size() - 1);
      while (larger[at].index != kAbsent) at = (at + 1) & (larger.size() - 1);
      larger[at] = slot;
    }
    slots_.swap(larger);
  }

  std::string bytes_;
  std::vector<size_t> starts_{0};
  std::vector<Slot> slots_{1024};
};

}  // namespace boxwood
