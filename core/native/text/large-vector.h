#pragma once
#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <string>
#include <vector>

namespace boxwood {

// Asks for 2 MiB pages. In tables that are read at random, finding small pages takes longer than reading them.
template <typename T>
struct LargePageAllocator {
  using value_type = T;
  static constexpr size_t kPageBytes = 2 << 20;

  T* allocate(size_t count) {
    const size_t wanted = count * sizeof(T), unit = wanted < kPageBytes / 4 ? 64 : kPageBytes;
    const size_t bytes = (wanted + unit - 1) / unit * unit;
    void* const memory = std::aligned_alloc(unit, bytes);
    if (!memory) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (unit == kPageBytes) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t) { std::free(memory); }
  bool operator==(const LargePageAllocator&) const = default;
};

template <typename T>
using LargeVector = std::vector<T, LargePageAllocator<T>>;
using LargeString = std::basic_string<char, std::char_traits<char>, LargePageAllocator<char>>;

}  // namespace boxwood
