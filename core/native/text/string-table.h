#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "large-vector.h"

namespace boxwood {

// Strings, numbered in the order that they came. They lie end to end, so that millions cost few allocations.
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

  uint32_t Find(std::string_view text) const { return Find(text, Hash(text)); }

  uint32_t Find(std::string_view text, uint32_t hash) const { return slots_[SlotOf(text, hash)].index; }

  // Prefetches for a coming look-up: first the slot, and a little later the string that it points to.
  void FetchSlot(uint32_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  void FetchString(uint32_t hash) const {
    const Slot& slot = slots_[hash & (slots_.size() - 1)];
    if (slot.index != kAbsent && slot.hash == hash) __builtin_prefetch(bytes_.data() + starts_[slot.index]);
  }

  void FetchStart(uint32_t index) const { __builtin_prefetch(&starts_[index]); }

  std::string_view AllBytes() const { return bytes_; }

  // The string's number. A new one gets what `Size` was.
  uint32_t Add(std::string_view text) { return Add(text, Hash(text)); }

  uint32_t Add(std::string_view text, uint32_t hash) {
    Slot& slot = slots_[SlotOf(text, hash)];
    if (slot.index != kAbsent) return slot.index;
    slot = {hash, Size()};
    Push(text);
    if (IsTooFull(++indexed_, slots_.size())) Grow(2 * slots_.size());
    return Size() - 1;
  }

  // Appends without a look-up, so a string may come twice. `Index` must catch up before the next `Find` or `Add`.
  void Push(std::string_view text) {
    bytes_.append(text);
    starts_.push_back(bytes_.size());
  }

  // Takes up to `most` pushed strings into the index, and says whether that was all. Of equal ones, the last counts.
  bool Index(size_t most = kAbsent) {
    if (indexed_ == Size()) return true;
    size_t slots = slots_.size();
    while (IsTooFull(Size(), slots)) slots *= 2;
    if (slots > slots_.size()) Grow(slots);
    for (const size_t end = std::min<size_t>(Size(), indexed_ + most); indexed_ < end;) {
      uint32_t hashes[64];
      const size_t count = std::min(std::size(hashes), end - indexed_);
      for (size_t i = 0; i < count; i++) FetchSlot(hashes[i] = Hash(At(indexed_ + i)));
      for (size_t i = 0; i < count; i++, indexed_++) slots_[SlotOf(At(indexed_), hashes[i])] = {hashes[i], indexed_};
    }
    return indexed_ == Size();
  }

  void DropIndex() {
    slots_ = LargeVector<Slot>(kLeastSlots);
    indexed_ = 0;
  }

  // The string that `order` names at `turn`. It starts fetching those of later turns.
  std::string_view InTurn(std::span<const uint32_t> order, size_t turn) const {
    if (turn + 32 < order.size()) {
      FetchStart(order[turn + 32]);
      __builtin_prefetch(At(order[turn + 16]).data());
    }
    return At(order[turn]);
  }

 private:
  struct Slot {
    uint32_t hash = 0, index = kAbsent;
  };

  static constexpr size_t kLeastSlots = 1024;

  // Small tables are kept emptier for speed, and large ones fuller for memory.
  static bool IsTooFull(size_t count, size_t slots) { return 4 * count > (slots < 1 << 23 ? 2 : 3) * slots; }

  size_t SlotOf(std::string_view text, uint32_t hash) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].index != kAbsent && (slots_[at].hash != hash || At(slots_[at].index) != text))
      at = (at + 1) & mask;
    return at;
  }

  void Grow(size_t count) {
    LargeVector<Slot> larger(count);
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
  LargeVector<Slot> slots_{kLeastSlots};
  uint32_t indexed_ = 0;
};

}  // namespace boxwood
