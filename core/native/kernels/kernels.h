// The kernels that other kernels call.
#pragma once
#include <cstdint>
#include <span>

namespace boxwood {

using Bytes = std::span<const uint8_t>;
using Room = std::span<uint8_t>;

// The order in which a deflate block's header gives the lengths of the code for code lengths.
constexpr uint8_t kLengthCodeOrder[19] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};

// False unless the stream is valid and fills `to` exactly.
bool Inflate(Bytes from, Room to);
// The bytes written, or 0 if they do not fit.
size_t Deflate(Bytes from, Room to);
// The bytes written, or 0 if the data is not dense enough for this method or would not fit.
size_t DeflateFloats(Bytes from, Room to);
uint32_t Crc32(Bytes bytes);

// `text` has no padding, and `bytes` three quarters of its length. The index of the first bad character, or -1.
double DecodeBase64(Bytes text, Room bytes);

// `halves` may start where `floats` does.
void NarrowFloats(Bytes floats, Room halves);
// The index of the first NaN or infinity, or -1.
double FindNonFinite(Bytes values, size_t bytes_per_value);

}  // namespace boxwood
