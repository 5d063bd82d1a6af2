// The tokens of each word seen so far, ready as msgpack. ASCII words are split here;
// core/data/text/tokenizers/word-piece.ts is the definition, and does all others.
#pragma once
#include <napi.h>

#include <algorithm>

#include "job.h"
#include "packer.h"
#include "string-table.h"

namespace boxwood {

struct WordTokens {
  size_t count;
  std::string_view ids, pieces;
};

class Words {
 public:
  static constexpr size_t kLongestWord = 100;

  Words(std::string_view vocabulary, bool lower_case, Napi::Function tokenize)
      : lower_case_(lower_case), tokenize_(Napi::Persistent(tokenize)) {
    for (uint32_t id = 0; !vocabulary.empty(); id++) {
      const std::string_view piece = vocabulary.substr(0, vocabulary.find('\n'));
      const uint32_t index = pieces_.Add(piece);
      ids_.resize(pieces_.Size());
      ids_[index] = id;
      vocabulary.remove_prefix(std::min(piece.size() + 1, vocabulary.size()));
    }
  }

  // Valid until the next call. `word` has at most kLongestWord bytes.
  WordTokens TokensOf(std::string_view word) {
    uint32_t index = words_.Find(word);
    if (index == StringTable::kAbsent) index = Learn(word);
    const Known& known = known_[index];
    const char* const ids = packed_.data() + known.start;
    return {known.count, {ids, known.id_bytes}, {ids + known.id_bytes, known.piece_bytes}};
  }

 private:
  static constexpr size_t kMostWords = 1 << 19;

  struct Known {
    uint32_t start, count, id_bytes, piece_bytes;
  };

  uint32_t Learn(std::string_view word) {
    if (words_.Size() == kMostWords) {
      words_ = {};
      known_.clear();
      packed_.clear();
    }
    // A bracket may open a special token.
    const bool is_plain = std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~' && c != '['; });
    known_.push_back(is_plain ? SplitHere(std::string(word)) : AskTokenizer(word));
    return words_.Add(word);
  }

  Known AskTokenizer(std::string_view word) {
    const Napi::HandleScope scope(tokenize_.Env());
    const auto answer =
        tokenize_.Call({Napi::String::New(tokenize_.Env(), word.data(), word.size())}).As<Napi::Array>();
    const auto packed = ElementsOf<char>(answer.Get(2u));
    const size_t id_bytes = SizeOf(answer.Get(1u));
    return Keep(SizeOf(answer.Get(0u)), {packed.data(), id_bytes},
                {packed.data() + id_bytes, packed.size() - id_bytes});
  }

  Known SplitHere(std::string word) {
    const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
    const auto joins = [&](char c) { return is_upper(c) || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
    for (char& c : word) c += lower_case_ && is_upper(c) ? 'a' - 'A' : 0;
    found_.clear();
    for (size_t start = 0, end; start < word.size(); start = end) {
      for (end = start + 1; joins(word[start]) && end < word.size() && joins(word[end]);) end++;
      SplitToken(std::string_view(word).substr(start, end - start));
    }
    // At worst each letter is a piece, of 5 bytes as an id and 8 as text.
    char id_room[5 * kLongestWord], piece_room[8 * kLongestWord];
    Packer ids{id_room}, pieces{piece_room};
    for (size_t place = 0; place < found_.size(); place++) {
      const std::string_view mark = place > 0 ? "@@" : "", piece = pieces_.At(found_[place]);
      ids.Number(ids_[found_[place]]);
      pieces.StringOf(mark.size() + piece.size());
      pieces.Raw(mark);
      pieces.Raw(piece);
    }
    return Keep(found_.size(), {id_room, ids.at}, {piece_room, pieces.at});
  }

  // The longest match from the left, again and again.
  void SplitToken(std::string_view token) {
    const size_t first = found_.size();
    std::string piece;
    for (size_t start = 0, end = token.size(); start < token.size();) {
      const uint32_t index = pieces_.Find(piece.assign(start > 0 ? "##" : "").append(token, start, end - start));
      if (index != StringTable::kAbsent) {
        found_.push_back(index);
        start = end;
        end = token.size();
      } else if (--end == start) {
        found_.resize(first);
        return found_.push_back(pieces_.Find("[UNK]"));
      }
    }
  }

  Known Keep(size_t count, std::string_view ids, std::string_view pieces) {
    const Known known{uint32_t(packed_.size()), uint32_t(count), uint32_t(ids.size()), uint32_t(pieces.size())};
    packed_.append(ids).append(pieces);
    return known;
  }

  const bool lower_case_;
  Napi::FunctionReference tokenize_;
  StringTable pieces_, words_;
  std::vector<uint32_t> ids_, found_;
  std::vector<Known> known_;
  std::string packed_;
};

}  // namespace boxwood
