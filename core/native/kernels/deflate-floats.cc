// Deflate with a Huffman code and no matches. Dense float data has almost none to find, so this is as small as zlib's
// default, and many times faster.
#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "bytes.h"
#include "kernels.h"

namespace boxwood {
namespace {

constexpr int kEndOfBlock = 256;

// Deflate packs codes starting from their top bit, into bytes that fill from the bottom.
inline uint32_t ReverseBits(uint32_t code, int bits) {
  code = ((code & 0x5555) << 1) | ((code >> 1) & 0x5555);
  code = ((code & 0x3333) << 2) | ((code >> 2) & 0x3333);
  code = ((code & 0x0f0f) << 4) | ((code >> 4) & 0x0f0f);
  return (((code & 0xff) << 8) | (code >> 8)) >> (16 - bits);
}

constexpr int kSymbols = kEndOfBlock + 1;
// Four codes and a partial byte fit in one 64-bit store.
constexpr int kLongestCode = 14;
constexpr size_t kHeaderBytes = 160;
// Data with fewer bits than this in a byte is repetitive, and matches would pay.
constexpr uint64_t kLeastBitsPerByte = 4;

using Counts = std::array<uint64_t, kSymbols>;
// The last two are distance codes, which are never used. zlib writes two as well, as some decoders need them.
using Lengths = std::array<uint8_t, kSymbols + 2>;

Counts CountBytes(std::span<const uint8_t> bytes) {
  // Separate tables keep a run of equal bytes from waiting on one counter.
  uint64_t parts[4][256] = {};
  size_t i = 0;
  for (; i + 4 <= bytes.size(); i += 4) {
    for (int part = 0; part < 4; part++) parts[part][bytes[i + part]]++;
  }
  for (; i < bytes.size(); i++) parts[0][bytes[i]]++;
  Counts counts{};
  for (int byte = 0; byte < 256; byte++)
    counts[byte] = parts[0][byte] + parts[1][byte] + parts[2][byte] + parts[3][byte];
  return counts;
}

// Huffman's algorithm with two queues. Rare symbols count as `floor`, which bounds the longest code.
Lengths CodeLengths(const Counts& counts, uint64_t floor) {
  constexpr int kNodes = 2 * kSymbols - 1;
  std::array<int, kSymbols> order;
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return counts[a] < counts[b]; });
  std::array<uint64_t, kNodes> weight{};
  std::array<int, kNodes> parent{}, depth{};
  for (int leaf = 0; leaf < kSymbols; leaf++) weight[leaf] = std::max(counts[order[leaf]], floor);
  for (int node = kSymbols, leaf = 0, inner = kSymbols; node < kNodes; node++) {
    for (int child = 0; child < 2; child++) {
      const int lightest = leaf < kSymbols && (inner == node || weight[leaf] <= weight[inner]) ? leaf++ : inner++;
      parent[lightest] = node;
      weight[node] += weight[lightest];
    }
  }
  for (int node = kNodes - 2; node >= 0; node--) depth[node] = depth[parent[node]] + 1;
  if (*std::max_element(depth.begin(), depth.end()) > kLongestCode) return CodeLengths(counts, floor * 2);
  Lengths lengths;
  lengths.fill(1);
  for (int leaf = 0; leaf < kSymbols; leaf++) lengths[order[leaf]] = depth[leaf];
  return lengths;
}

// The canonical codes of RFC 1951, section 3.2.2, as they lie in the stream.
std::array<uint16_t, kSymbols> CodesFor(const Lengths& lengths) {
  std::array<uint16_t, kSymbols> codes;
  for (uint32_t bits = 1, next = 0; bits <= kLongestCode; bits++, next <<= 1) {
    for (int symbol = 0; symbol < kSymbols; symbol++) {
      if (lengths[symbol] == bits) codes[symbol] = ReverseBits(next++, bits);
    }
  }
  return codes;
}

struct BitWriter {
  uint8_t* out;
  uint64_t bits = 0;
  uint64_t count = 0;

  void Add(uint64_t value, uint64_t width) {
    bits |= value << count;
    count += width;
  }

  // Stores eight bytes, and moves past the whole ones.
  void Flush() {
    std::memcpy(out, &bits, 8);
    out += count >> 3;
    bits >>= count & ~7;
    count &= 7;
  }

  void Write(uint64_t value, uint64_t width) {
    Add(value, width);
    Flush();
  }
};

void WriteHeader(BitWriter& writer, const Lengths& lengths) {
  writer.Write(1, 1);       // the last block
  writer.Write(2, 2);       // with a code of its own
  writer.Write(0, 5);       // of 257 + 0 symbols
  writer.Write(1, 5);       // 1 + 1 distances
  writer.Write(19 - 4, 4);  // and lengths that are written plainly, in four bits each
  for (const uint8_t symbol : kLengthCodeOrder) writer.Write(symbol < 16 ? 4 : 0, 3);
  for (const uint8_t bits : lengths) writer.Write(ReverseBits(bits, 4), 4);
}

}  // namespace

size_t DeflateFloats(Bytes from, Room to) {
  const Counts counts = CountBytes(from);
  const Lengths lengths = CodeLengths(counts, (from.size() >> (kLongestCode - 1)) + 1);
  const uint64_t total_bits = std::inner_product(counts.begin(), counts.end(), lengths.begin(), uint64_t{0});
  if (total_bits < from.size() * kLeastBitsPerByte || total_bits / 8 + kHeaderBytes > to.size()) return 0;
  const auto codes = CodesFor(lengths);
  BitWriter writer{to.data()};
  WriteHeader(writer, lengths);
  size_t i = 0;
  for (; i + 4 <= from.size(); i += 4) {
    // Pairs are joined first, which halves the chain of shifts that wait for each other.
    const uint8_t a = from[i], b = from[i + 1], c = from[i + 2], d = from[i + 3];
    writer.Add(codes[a] | uint32_t{codes[b]} << lengths[a], lengths[a] + lengths[b]);
    writer.Add(codes[c] | uint32_t{codes[d]} << lengths[c], lengths[c] + lengths[d]);
    writer.Flush();
  }
  for (; i < from.size(); i++) writer.Write(codes[from[i]], lengths[from[i]]);
  writer.Write(codes[kEndOfBlock], lengths[kEndOfBlock]);
  return writer.out - to.data() + (writer.count > 0);
}

void ExportDeflateFloats(Napi::Env env, Napi::Object exports) {
  exports["deflateFloats"] = Napi::Function::New(env, [](const Napi::CallbackInfo& info) {
    return Napi::Number::New(info.Env(), DeflateFloats(BytesOf(info[0]), BytesOf(info[1])));
  });
}

}  // namespace boxwood
