// Parses the protocol buffers Example and SequenceExample into a column for each feature name.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace boxwood {

using Bytes = std::span<const uint8_t>;

// Thrown for a record that is no valid message.
struct Malformed {
  const char* reason;
};

class Message {
 public:
  enum WireType { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };
  uint64_t field = 0;
  int type = 0;
  // The value: `number` for a varint, else `bytes`.
  uint64_t number = 0;
  Bytes bytes;

  explicit Message(Bytes whole) : at_(whole.data()), end_(at_ + whole.size()) {}

  bool AtEnd() const { return at_ == end_; }
  bool Holds(uint64_t wanted) const { return field == wanted && type == kDelimited; }

  bool Next() {
    if (AtEnd()) return false;
    const uint64_t tag = Varint();
    field = tag >> 3;
    type = tag & 7;
    if (field == 0) throw Malformed{"a field has the number 0"};
    if (type == kVarint) number = Varint();
    else if (type == kDelimited) bytes = Take(Varint());
    else if (type == kFixed32 || type == kFixed64) bytes = Take(type == kFixed32 ? 4 : 8);
    else throw Malformed{"a field has an unknown wire type"};
    return true;
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 70 && at_ < end_; shift += 7) {
      value |= uint64_t{*at_ & 0x7fu} << shift;
      if (*at_++ < 0x80) return value;
    }
    throw Malformed{"a number does not end"};
  }

 private:
  Bytes Take(uint64_t length) {
    if (length > uint64_t(end_ - at_)) throw Malformed{"a field runs past the end of its message"};
    at_ += length;
    return {at_ - length, length};
  }

  const uint8_t *at_, *end_;
};

// The first three are also the field numbers in Feature. kNoSteps stands for an empty feature list.
enum Kind : uint8_t { kNoKind = 0, kBytes = 1, kFloats = 2, kInts = 3, kNoSteps = 4 };

// An entry for each record that has the feature; in a feature list, for each step.
struct Column {
  std::string_view name;
  bool is_list;
  std::vector<uint32_t> rows, counts;
  std::vector<uint8_t> kinds;
  // Values. Those of bytes are pairs of start and end in the input.
  std::vector<uint32_t> spans;
  std::vector<float> floats;
  std::vector<int64_t> ints;

  void DropLastValues() {
    if (kinds.back() == kBytes) spans.resize(spans.size() - 2 * counts.back());
    if (kinds.back() == kFloats) floats.resize(floats.size() - counts.back());
    if (kinds.back() == kInts) ints.resize(ints.size() - counts.back());
    counts.back() = 0;
  }

  void DropRow(uint32_t row) {
    for (; !rows.empty() && rows.back() == row; rows.pop_back(), counts.pop_back(), kinds.pop_back()) DropLastValues();
  }

  void AddEntry(uint32_t row, Kind kind) {
    rows.push_back(row);
    counts.push_back(0);
    kinds.push_back(kind);
  }
};

class ExampleParser {
 public:
  static constexpr size_t kMaxColumns = 100000;
  // An integer may take one byte in the record, and takes eight here. Floats do not grow, so they are not counted.
  static constexpr size_t kMaxValues = 1 << 26;
  std::deque<Column> columns;

  explicit ExampleParser(const uint8_t* input) : input_(input) {}

  // A malformed record leaves no trace in the columns.
  void Parse(Bytes record, uint32_t row) {
    try {
      size_t position = 0;
      values_ = 0;
      for (Message example(record); example.Next();) {
        if (!example.Holds(1) && !example.Holds(2)) continue;
        for (Message features(example.bytes); features.Next();) {
          if (features.Holds(1)) ParseEntry(features.bytes, example.field == 2, row, position++);
        }
      }
    } catch (const Malformed&) {
      for (Column& column : columns) column.DropRow(row);
      throw;
    }
  }

 private:
  void Count(size_t values) {
    if ((values_ += values) > kMaxValues) throw Malformed{"it has more than 67,108,864 values"};
  }

  void ParseEntry(Bytes entry, bool is_list, uint32_t row, size_t position) {
    std::string_view name;
    Bytes value;
    for (Message message(entry); message.Next();) {
      if (message.Holds(1)) name = {reinterpret_cast<const char*>(message.bytes.data()), message.bytes.size()};
      if (message.Holds(2)) value = message.bytes;
    }
    Column& column = Find(name, is_list, position);
    column.DropRow(row);  // Of a repeated name, the last counts.
    if (!is_list) return ParseFeature(value, column, row);
    const size_t before = column.rows.size();
    for (Message steps(value); steps.Next();) {
      if (steps.Holds(1)) ParseFeature(steps.bytes, column, row);
    }
    if (column.rows.size() == before) column.AddEntry(row, kNoSteps);
  }

  Column& Find(std::string_view name, bool is_list, size_t position) {
    // Most files keep their features in one order.
    if (position < columns.size() && columns[position].name == name && columns[position].is_list == is_list) {
      return columns[position];
    }
    const auto known = by_name_[is_list].find(name);
    if (known != by_name_[is_list].end()) return *known->second;
    if (columns.size() == kMaxColumns) throw Malformed{"there are more than 100,000 feature names"};
    return *(by_name_[is_list][name] = &columns.emplace_back(Column{name, is_list}));
  }

  void ParseFeature(Bytes feature, Column& column, uint32_t row) {
    Count(1);
    column.AddEntry(row, kNoKind);
    for (Message kinds(feature); kinds.Next();) {
      if (kinds.type != Message::kDelimited || kinds.field > kInts) continue;
      if (kinds.field != column.kinds.back()) column.DropLastValues();
      column.kinds.back() = kinds.field;
      for (Message values(kinds.bytes); values.Next();) {
        if (values.field == 1) AddValues(values, column);
      }
    }
  }

  // Numbers come packed or one to a field.
  void AddValues(const Message& values, Column& column) {
    const uint8_t kind = column.kinds.back();
    uint32_t& count = column.counts.back();
    if (kind == kInts && values.type == Message::kVarint) {
      Count(1);
      column.ints.push_back(values.number);
      count++;
    } else if (kind == kInts && values.type == Message::kDelimited) {
      Count(std::ranges::count_if(values.bytes, [](uint8_t byte) { return byte < 0x80; }));
      for (Message packed(values.bytes); !packed.AtEnd(); count++) column.ints.push_back(packed.Varint());
    } else if (kind == kFloats && (values.type == Message::kDelimited || values.type == Message::kFixed32)) {
      if (values.bytes.size() % 4 != 0) throw Malformed{"a list of floats has a partial value"};
      if (values.bytes.empty()) return;
      const size_t before = column.floats.size();
      column.floats.resize(before + values.bytes.size() / 4);
      std::memcpy(&column.floats[before], values.bytes.data(), values.bytes.size());
      count += values.bytes.size() / 4;
    } else if (kind == kBytes && values.type == Message::kDelimited) {
      Count(1);
      const uint32_t start = values.bytes.data() - input_;
      column.spans.push_back(start);
      column.spans.push_back(start + values.bytes.size());
      count++;
    } else {
      throw Malformed{"a value has the wrong wire type"};
    }
  }

  const uint8_t* input_;
  size_t values_ = 0;
  std::unordered_map<std::string_view, Column*> by_name_[2];
};

}  // namespace boxwood
