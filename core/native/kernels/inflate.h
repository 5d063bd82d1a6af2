// Inflates dense data, such as arrays of floats.
//
// In such data literals and short matches alternate at random, so an ordinary decoder mispredicts a branch every few
// bytes. This one decodes without branching, in many places of a block at once.
#pragma once
#include "inflate-format.h"

namespace boxwood::inflate {

template <typename Decoder>
class DenseInflater {
 public:
  // False if the stream is invalid, does not fill `target` exactly, or does not suit this method.
  bool Inflate(std::span<const uint8_t> source, std::span<uint8_t> target) {
    if (target.size() > INT32_MAX) return false;
    source_ = source;
    position_ = setbacks_ = 0;
    decoder_.Start(target);
    size_t expected = kUsualBlockBits;
    for (bool last = false; !last;) {
      const uint8_t* const header = Header();
      size_t read = position_ % 8 + 3;
      last = BitsAt(header, read - 3) & 1;
      const uint32_t type = BitsAt(header, read - 2) & 3;
      if (type == kFixed) lengths_.UseFixed();
      if (type > kDynamic || (type == kDynamic && !lengths_.Read(header, read)) || !Advance(read)) return false;
      if (type != kStored && !decoder_.Use(lengths_)) return false;
      const size_t start = position_;
      if (!(type == kStored ? CopyStoredBlock() : InflateBlock(expected + expected / 128))) return false;
      if (type == kStored) continue;
      if (!last && position_ - start < expected / 4 && !Setback()) return false;
      expected = std::max(position_ - start, kShortestSpanBits * 4);
    }
    return decoder_.IsFull();
  }

 private:
  enum BlockType { kStored, kFixed, kDynamic };

  // zlib ends a block after 16,383 tokens, so one block's size predicts the next.
  static constexpr size_t kUsualBlockBits = 160'000;

  // The input from the current byte on, where a whole header can be read even past its end.
  const uint8_t* Header() {
    const auto rest = source_.subspan(position_ / 8);
    if (rest.size() >= sizeof last_header_) return rest.data();
    std::ranges::copy(rest, last_header_);
    return last_header_;
  }

  // Moves to a position counted from the current byte. False if that is past the input.
  bool Advance(size_t position) {
    position_ = position_ / 8 * 8 + position;
    return position_ <= source_.size() * 8;
  }

  // Counts work that was thrown away. False once an ordinary decoder would do better.
  bool Setback() { return ++setbacks_ <= 2 + position_ / (2 * kUsualBlockBits); }

  bool CopyStoredBlock() {
    const size_t start = (position_ + 7) / 8 + 4;
    if (start > source_.size()) return false;
    const uint16_t size = Load<uint16_t>(&source_[start - 4]), complement = Load<uint16_t>(&source_[start - 2]);
    position_ = (start + size) * 8;
    return (size ^ complement) == 0xffff && size <= source_.size() - start &&
           decoder_.Append(source_.data() + start, size);
  }

  bool InflateBlock(size_t expected) {
    for (size_t beyond = kShortestSpanBits;; beyond = std::min(3 * beyond, kLongestSpanBits)) {
      const size_t start = position_, left = source_.size() * 8 - position_;
      const BlockState state = InflateSpan(std::clamp(std::min(expected, left), kShortestSpanBits, kLongestSpanBits));
      if (state != BlockState::kGoesOn) return state == BlockState::kBlockEnded;
      expected = std::max(expected - std::min(expected, position_ - start), beyond);
    }
  }

  BlockState InflateSpan(size_t bits) {
    const SpanEnd end = decoder_.InflateSpan(source_.subspan(position_ / 8), position_ % 8, bits);
    return (!end.is_early || Setback()) && Advance(end.position) ? end.state : BlockState::kFailed;
  }

  CodeLengths lengths_;
  Decoder decoder_;
  std::span<const uint8_t> source_;
  size_t position_ = 0;  // in bits
  size_t setbacks_ = 0;
  uint8_t last_header_[CodeLengths::kMostHeaderBytes] = {};
};

}  // namespace boxwood::inflate
