// CRC-32C (Castagnoli), which is not zlib's CRC-32, and TFRecord's masking of it.
#pragma once
#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "simd.h"

namespace boxwood {

inline uint32_t Crc32cByTable(std::span<const uint8_t> bytes) {
  static const auto table = [] {
    std::array<uint32_t, 256> entries;
    for (uint32_t byte = 0; byte < 256; byte++) {
      uint32_t crc = byte;
      for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
      entries[byte] = crc;
    }
    return entries;
  }();
  uint32_t crc = ~0u;
  for (const uint8_t byte : bytes) crc = (crc >> 8) ^ table[(crc ^ byte) & 0xff];
  return ~crc;
}

#ifdef BOXWOOD_X86
BOXWOOD_AVX2 inline uint32_t Crc32cByInstruction(std::span<const uint8_t> bytes) {
  uint64_t crc = ~0u, word;
  size_t i = 0;
  for (; i + 8 <= bytes.size(); i += 8) {
    std::memcpy(&word, &bytes[i], 8);
    crc = _mm_crc32_u64(crc, word);
  }
  for (; i < bytes.size(); i++) crc = _mm_crc32_u8(crc, bytes[i]);
  return ~crc;
}
#endif

inline uint32_t MaskedCrc32c(std::span<const uint8_t> bytes) {
#ifdef BOXWOOD_X86
  const uint32_t crc = SimdLevel() == Simd::kPlain ? Crc32cByTable(bytes) : Crc32cByInstruction(bytes);
#else
  const uint32_t crc = Crc32cByTable(bytes);
#endif
  return ((crc >> 15) | (crc << 17)) + 0xa282ead8;
}

}  // namespace boxwood
