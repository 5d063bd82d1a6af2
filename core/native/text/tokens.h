// One text's ids and pieces as msgpack. Short words, which are nearly all, cost one cache line and no call.
#pragma once
#include "words.h"

namespace boxwood {

class Tokens {
 public:
  // From this size on a record is compressed, which the general path does.
  static constexpr size_t kMostBytes = 512, kLongestText = 1000;

  explicit Tokens(Words words) : words_(std::move(words)) {}

  // False if the text has no tokens, too many, or a very long word.
  bool Read(std::string_view text) {
    // Padded, so that words can be read eight bytes at a time.
    char padded[kLongestText + 16];
    std::memcpy(padded, text.data(), text.size());
    std::memset(padded + text.size(), ' ', 16);
    // All lines are asked for before any is read, so that the waits for memory overlap.
    Word* last = split_;
    for (const char *at = padded, *end; at < padded + text.size(); at = end + 1) {
      if ((end = WordEnd(at)) > at) __builtin_prefetch((*last++ = WordAt(at, end - at)).line);
    }
    char *ids = ids_, *pieces = pieces_;
    size_t count = 0;
    for (const Word& each : std::span(split_, last)) {
      const size_t size = each.text.size();
      if (size > Words::kLongestWord || (ids - ids_) + (pieces - pieces_) >= kMostBytes) return false;
      if (const Line* line = each.line; size <= 16 && FillLine(each)) {
        std::memcpy(ids, line->ids, sizeof line->ids);
        std::memcpy(pieces, line->pieces, sizeof line->pieces);
        ids += line->id_bytes;
        pieces += line->piece_bytes;
        count += line->count;
        continue;
      }
      const WordTokens word = words_.TokensOf(each.text);
      if (word.ids.size() + word.pieces.size() >= kMostBytes) return false;
      ids += word.ids.copy(ids, kMostBytes);
      pieces += word.pieces.copy(pieces, kMostBytes);
      count += word.count;
    }
    this->count = count;
    this->ids = {ids_, ids};
    this->pieces = {pieces_, pieces};
    return count > 0;
  }

  uint32_t count;
  std::string_view ids, pieces;

 private:
  static constexpr int kLineBits = 17;
  static constexpr uint64_t kEachByte = 0x0101010101010101;

  struct alignas(64) Line {
    uint64_t head, tail;
    uint8_t size, count, id_bytes, piece_bytes;
    char ids[12], pieces[32];
  };

  struct Word {
    std::string_view text;
    uint64_t head, tail;
    Line* line;
  };

  // Words end at the ASCII characters that Python's str.split splits on.
  static const char* WordEnd(const char* at) {
    for (;;) {
      const uint64_t bytes = Load<uint64_t>(at);
      const uint64_t up_to_space = (bytes - 0x21 * kEachByte) & ~bytes & 0x80 * kEachByte;
      at += up_to_space ? __builtin_ctzll(up_to_space) / 8 : 8;
      if (!up_to_space) continue;
      if (*at >= 0x1c || (*at >= '\t' && *at <= '\r')) return at;
      at++;
    }
  }

  Word WordAt(const char* at, size_t size) {
    const auto first = [](uint64_t bytes, size_t count) {
      return bytes & ~uint64_t{0} >> (64 - 8 * std::min<size_t>(count, 8));
    };
    const uint64_t head = first(Load<uint64_t>(at), size);
    const uint64_t tail = size > 8 ? first(Load<uint64_t>(at + 8), size - 8) : 0;
    const uint64_t mixed = (head ^ head >> 29) + tail * 0xff51afd7ed558ccd;
    return {{at, size}, head, tail, &lines_[mixed * 0x9e3779b97f4a7c15 >> (64 - kLineBits)]};
  }

  // False if the word's tokens do not fit its line.
  bool FillLine(const Word& word) {
    Line& line = *word.line;
    if (line.head == word.head && line.tail == word.tail && line.size == word.text.size()) return true;
    const WordTokens found = words_.TokensOf(word.text);
    if (found.ids.size() > sizeof line.ids || found.pieces.size() > sizeof line.pieces) return false;
    line = {word.head, word.tail, uint8_t(word.text.size()), uint8_t(found.count)};
    line.id_bytes = found.ids.copy(line.ids, sizeof line.ids);
    line.piece_bytes = found.pieces.copy(line.pieces, sizeof line.pieces);
    return true;
  }

  Words words_;
  LargeVector<Line> lines_{1 << kLineBits};
  Word split_[kLongestText / 2 + 1];
  char ids_[2 * kMostBytes], pieces_[2 * kMostBytes];
};

}  // namespace boxwood
