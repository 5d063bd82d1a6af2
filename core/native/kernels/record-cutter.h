// From a source's arrays to those that are stored: what `prepareRecord` in core/data/images does, without its
// explanations.
#pragma once
#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>

#include "half.h"
#include "source-array.h"

namespace boxwood {

struct BoxRule {
  enum Mode { kAll, kFixed, kThreshold } mode;
  // A fixed count is both.
  uint32_t least, most;
  // Rounded to each precision that confidences come in.
  float half_threshold, float_threshold;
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
  // Changes `arrays`. Gives nothing for a record that is faulty or unusual.
  std::optional<RecordFacts> Cut(std::span<Array> arrays, const BoxRule& rule) {
    const Array *features = Find(arrays, "features"), *boxes = Find(arrays, "norm_bb"), *conf = Find(arrays, "conf");
    if (!features || !features->has_columns || features->bytes.empty()) return {};
    if (!boxes || boxes->columns != 6 || !IsShortFloat(*boxes)) return {};
    if (conf ? conf->columns != 1 || !IsShortFloat(*conf) : rule.mode == BoxRule::kThreshold) return {};
    const uint32_t rows = features->rows;
    if (std::ranges::any_of(arrays, [&](const Array& array) { return array.rows != rows; })) return {};

    // Boxes are counted and ordered before their confidences are narrowed.
    confidences_.clear();
    for (uint32_t row = 0; conf && row < rows; row++) confidences_.push_back(ValueAt(*conf, row));
    RecordFacts facts{rule.mode == BoxRule::kAll ? rows : std::min(rows, rule.most), features->columns};
    if (rule.mode == BoxRule::kThreshold) {
      const float threshold = conf->type == "<f2" ? rule.half_threshold : rule.float_threshold;
      const uint32_t above = std::ranges::count_if(confidences_, [&](float value) { return value > threshold; });
      facts.nbb = std::min(rule.most, std::max(rule.least, above));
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

  static bool IsShortFloat(const Array& array) { return array.type == "<f2" || array.type == "<f4"; }

  static float ValueAt(const Array& array, size_t index) {
    uint16_t half;
    float value;
    if (array.ValueBytes() == 4) return std::memcpy(&value, &array.bytes[4 * index], 4), value;
    return std::memcpy(&half, &array.bytes[2 * index], 2), HalfToFloat(half);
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

  std::vector<float> confidences_;
  Scratch unordered_;
};

}  // namespace boxwood
