// The box rule of every build: counts an image's boxes, narrows, sorts and cuts. cut-record.ts words its refusals.
#pragma once
#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>

#include "bytes.h"
#include "half.h"
#include "source-array.h"

namespace boxwood {

struct BoxRule {
  enum Mode { kAll, kFixed, kThreshold } mode;
  // For a fixed count, both are that count.
  uint32_t min_boxes, max_boxes;
  // Rounded to each precision that confidences come in.
  double half_threshold, float_threshold, double_threshold;
  bool keep_order;
  // How far outside the frame a box may reach before it is reported.
  double edge_tolerance;
};

struct RecordFacts {
  uint32_t nbb, dim;
  bool reordered, has_box_outside;
};

class RecordCutter {
 public:
  // Changes `arrays`. Gives nothing for a record that is faulty.
  std::optional<RecordFacts> Cut(std::span<Array> arrays, const BoxRule& rule) {
    const Array *features = Find(arrays, "features"), *boxes = Find(arrays, "norm_bb"), *conf = Find(arrays, "conf");
    if (!features || !features->has_columns || features->bytes.empty()) return {};
    if (!boxes || boxes->columns != 6) return {};
    if (conf ? conf->columns != 1 : rule.mode == BoxRule::kThreshold) return {};
    const uint32_t rows = features->rows;
    if (std::ranges::any_of(arrays, [&](const Array& array) { return array.rows != rows; })) return {};

    // Boxes are counted and ordered before their confidences are narrowed.
    confidences_.clear();
    for (uint32_t row = 0; conf && row < rows; row++) confidences_.push_back(ValueAt(*conf, row));
    RecordFacts facts{rule.mode == BoxRule::kAll ? rows : std::min(rows, rule.max_boxes), features->columns};
    if (rule.mode == BoxRule::kThreshold) {
      const double threshold = conf->type == "<f2"   ? rule.half_threshold
                               : conf->type == "<f4" ? rule.float_threshold
                                                     : rule.double_threshold;
      const uint32_t above = std::ranges::count_if(confidences_, [&](double value) { return value > threshold; });
      facts.nbb = std::min(rule.max_boxes, std::max(rule.min_boxes, above));
    }
    if (!std::ranges::all_of(arrays, Narrow)) return {};

    facts.reordered = !rule.keep_order && !std::ranges::is_sorted(confidences_, std::greater());
    if (facts.reordered) Reorder(arrays);
    for (Array& array : arrays) {
      array.rows = std::min(rows, facts.nbb);
      array.bytes = array.bytes.first(array.rows * array.RowBytes());
    }
    for (size_t at = 0; at < 6 * boxes->rows; at++) {
      const double value = ValueAt(*boxes, at);
      facts.has_box_outside |= value < -rule.edge_tolerance || value > 1 + rule.edge_tolerance;
    }
    return facts;
  }

 private:
  static const Array* Find(std::span<const Array> arrays, std::string_view name) {
    const auto found = std::ranges::find(arrays, name, &Array::name);
    return found == arrays.end() ? nullptr : &*found;
  }

  static double ValueAt(const Array& array, size_t index) {
    const size_t size = array.ValueBytes();
    if (array.type[1] == 'f') {
      if (size == 2) return HalfToFloat(Load<uint16_t>(array.bytes.data(), index));
      return size == 4 ? Load<float>(array.bytes.data(), index) : Load<double>(array.bytes.data(), index);
    }
    uint64_t bits = 0;
    std::memcpy(&bits, &array.bytes[size * index], size);
    const int unused_bits = 64 - 8 * size;
    return array.type[1] == 'i' ? double(int64_t(bits << unused_bits) >> unused_bits) : double(bits);
  }

  // False if a value is not finite.
  static bool Narrow(Array& array) {
    if (array.type == "<f4") {
      const Room halves = array.bytes.first(array.bytes.size() / 2);
      NarrowFloats(array.bytes, halves);
      array.type = "<f2";
      array.bytes = halves;
    }
    return array.type[1] != 'f' || FindNonFinite(array.bytes, array.ValueBytes()) < 0;
  }

  void Reorder(std::span<Array> arrays) {
    std::vector<uint32_t> order(confidences_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](uint32_t row) { return confidences_[row]; });
    for (Array& array : arrays) {
      const Room before = unordered_.Take(array.bytes.size());
      std::ranges::copy(array.bytes, before.begin());
      auto to = array.bytes.begin();
      for (const uint32_t row : order)
        to = std::ranges::copy(before.subspan(row * array.RowBytes(), array.RowBytes()), to).out;
    }
  }

  std::vector<double> confidences_;
  Scratch unordered_;
};

}  // namespace boxwood
