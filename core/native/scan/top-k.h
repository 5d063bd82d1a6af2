#pragma once
#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace boxwood {

// Higher is better here: a distance is held negated.
struct Hit {
  float score;
  int64_t row;
};

inline bool IsBetter(const Hit& a, const Hit& b) { return a.score != b.score ? a.score > b.score : a.row < b.row; }

// The best k hits of one query. Rows must arrive in ascending order, so that a tie keeps the earlier row.
class TopK {
 public:
  explicit TopK(size_t k) : k_(k) {}

  // Only a score above this can enter, which rules out NaN.
  float bar() const { return bar_; }

  void Offer(float score, int64_t row) {
    if (!(score > bar_)) return;
    hits_.push_back({score, row});
    // Selecting now and then costs less than keeping a heap.
    if (hits_.size() >= 2 * k_) KeepBest();
  }

  void Absorb(const TopK& other) { hits_.insert(hits_.end(), other.hits_.begin(), other.hits_.end()); }

  const std::vector<Hit>& Sorted() {
    if (hits_.size() > k_) KeepBest();
    std::sort(hits_.begin(), hits_.end(), IsBetter);
    return hits_;
  }

 private:
  void KeepBest() {
    std::nth_element(hits_.begin(), hits_.begin() + k_ - 1, hits_.end(), IsBetter);
    hits_.resize(k_);
    bar_ = hits_.back().score;
  }

  size_t k_;
  float bar_ = -std::numeric_limits<float>::infinity();
  std::vector<Hit> hits_;
};

}  // namespace boxwood
