// Strict base64. Node's own decoder needs a string, and passes over damage without a word.
#include <array>

#include "bytes.h"
#include "kernels.h"
#include "simd.h"

namespace boxwood {
namespace {

constexpr uint8_t kInvalid = 0xff;
constexpr auto kValues = [] {
  std::array<uint8_t, 256> values;
  values.fill(kInvalid);
  const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (uint8_t value = 0; value < 64; value++) values[alphabet[value]] = value;
  return values;
}();

#ifdef BOXWOOD_X86
BOXWOOD_AVX2 __m256i InBothLanes(__m128i table) { return _mm256_broadcastsi128_si256(table); }

// Turns 32 characters into 24 bytes at a time, by the nibble look-ups of Muła and Lemire. It returns how many
// characters it did, and stops before a block with a bad one.
BOXWOOD_AVX2 size_t DecodeAvx2(Bytes text, Room bytes) {
  // A high nibble stands for one bit, and a low nibble for the bits of the high ones with which it is invalid.
  const __m256i bit_of_high = InBothLanes(_mm_setr_epi8(16, 16, 1, 2, 4, 8, 4, 8, 16, 16, 16, 16, 16, 16, 16, 16));
  const __m256i bad_with_low =
      InBothLanes(_mm_setr_epi8(21, 17, 17, 17, 17, 17, 17, 17, 17, 17, 19, 26, 27, 27, 27, 26));
  // From a character to its value, by high nibble. '/' shares its nibble with '+', and takes the slot before it.
  const __m256i shifts = InBothLanes(
      _mm_setr_epi8(0, 63 - '/', 62 - '+', 52 - '0', -'A', -'A', 26 - 'a', 26 - 'a', 0, 0, 0, 0, 0, 0, 0, 0));
  const __m256i big_endian = InBothLanes(_mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
  const __m256i nibble = _mm256_set1_epi8(15);
  size_t read = 0;
  for (size_t written = 0; read + 32 <= text.size() && written + 32 <= bytes.size(); read += 32, written += 24) {
    const __m256i chars = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&text[read]));
    const __m256i high = _mm256_and_si256(_mm256_srli_epi32(chars, 4), nibble);
    const __m256i low = _mm256_and_si256(chars, nibble);
    if (!_mm256_testz_si256(_mm256_shuffle_epi8(bit_of_high, high), _mm256_shuffle_epi8(bad_with_low, low))) break;
    const __m256i slot = _mm256_add_epi8(high, _mm256_cmpeq_epi8(chars, _mm256_set1_epi8('/')));
    const __m256i sixes = _mm256_add_epi8(chars, _mm256_shuffle_epi8(shifts, slot));
    const __m256i twelves = _mm256_maddubs_epi16(sixes, _mm256_set1_epi16(0x0140));
    const __m256i triples = _mm256_shuffle_epi8(_mm256_madd_epi16(twelves, _mm256_set1_epi32(0x00011000)), big_endian);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(&bytes[written]),
                        _mm256_permutevar8x32_epi32(triples, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 7, 7)));
  }
  return read;
}

// The same for 64 characters, whose values one permute finds.
BOXWOOD_AVX512_BYTES size_t DecodeAvx512(Bytes text, Room bytes) {
  static constexpr auto kOrder = [] {
    std::array<uint8_t, 64> order{};
    for (int at = 0; at < 48; at++) order[at] = at / 3 * 4 + 2 - at % 3;
    return order;
  }();
  const __m512i low = _mm512_loadu_si512(&kValues[0]), high = _mm512_loadu_si512(&kValues[64]);
  size_t read = 0;
  for (size_t written = 0; read + 64 <= text.size() && written + 64 <= bytes.size(); read += 64, written += 48) {
    const __m512i chars = _mm512_loadu_si512(&text[read]), sixes = _mm512_permutex2var_epi8(low, chars, high);
    if (_mm512_movepi8_mask(chars | sixes)) break;
    const __m512i triples =
        _mm512_madd_epi16(_mm512_maddubs_epi16(sixes, _mm512_set1_epi16(0x0140)), _mm512_set1_epi32(0x00011000));
    _mm512_storeu_si512(&bytes[written], _mm512_permutexvar_epi8(_mm512_loadu_si512(&kOrder), triples));
  }
  return read;
}
#endif

}  // namespace

double DecodeBase64(Bytes text, Room bytes) {
  size_t read = 0;
#ifdef BOXWOOD_X86
  if (SimdLevel() != Simd::kPlain) read = HasAvx512Bytes() ? DecodeAvx512(text, bytes) : DecodeAvx2(text, bytes);
#endif
  size_t written = read / 4 * 3;
  for (; read + 4 <= text.size(); read += 4, written += 3) {
    const uint32_t a = kValues[text[read]], b = kValues[text[read + 1]], c = kValues[text[read + 2]],
                   d = kValues[text[read + 3]];
    if ((a | b | c | d) == kInvalid) break;
    const uint32_t triple = a << 18 | b << 12 | c << 6 | d;
    for (int i = 0; i < 3; i++) bytes[written + i] = triple >> (16 - 8 * i);
  }
  for (uint32_t bits = 0, held = 0; read < text.size(); read++) {
    const uint8_t value = kValues[text[read]];
    if (value == kInvalid) return read;
    bits = bits << 6 | value;
    if ((held += 6) >= 8) bytes[written++] = bits >> (held -= 8);
  }
  return -1;
}

}  // namespace boxwood
