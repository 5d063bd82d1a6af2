// An image's arrays in their two stored encodings: the very bytes that `encodeImageRecord` in core/data/images gives.
#pragma once
#include <algorithm>
#include <stdexcept>
#include <string>

#include "source-array.h"

namespace boxwood {

class RecordEncoder {
 public:
  // Returns the record's size. If that is more than `room` holds, the record is incomplete.
  size_t Encode(std::span<const Array> arrays, bool compressed, Room room) {
    room_ = room;
    size_ = 0;
#ifdef HAVE_LIBDEFLATE
    if (compressed) PutNpz(arrays);
#endif
    if (!compressed) PutMsgpack(arrays);
    return size_;
  }

 private:
  void Put(Bytes bytes) {
    if (size_ + bytes.size() <= room_.size()) std::copy_n(bytes.data(), bytes.size(), room_.data() + size_);
    size_ += bytes.size();
  }
  void Put(std::string_view text) { Put(BytesOfText(text)); }
  void PutByte(uint8_t byte) { Put(Bytes(&byte, 1)); }
  void PutLittle(size_t value, int width) {
    for (int at = 0; at < width; at++) PutByte(value >> 8 * at);
  }
  void PutBig(size_t value, int width) {
    while (width-- > 0) PutByte(value >> 8 * width);
  }

  // msgpack has three consecutive tags for a number of one, two and four bytes.
  void PutTagged(uint8_t first_tag, uint32_t value) {
    const int step = (value > 0xff) + (value > 0xffff);
    PutByte(first_tag + step);
    PutBig(value, 1 << step);
  }
  void PutNumber(uint32_t value) { value < 128 ? PutByte(value) : PutTagged(0xcc, value); }
  void PutString(std::string_view text) {
    text.size() < 32 ? PutByte(0xa0 + text.size()) : PutTagged(0xd9, text.size());
    Put(text);
  }
  void PutBinary(const auto& bytes) {
    PutTagged(0xc4, bytes.size());
    Put(bytes);
  }

  void PutMsgpack(std::span<const Array> arrays) {
    using namespace std::literals;
    constexpr uint8_t kMap = 0x80, kList = 0x90, kTrue = 0xc3;
    constexpr uint8_t kLongMap = 0xde;
    PutByte(arrays.size() < 16 ? kMap + arrays.size() : kLongMap);
    if (arrays.size() >= 16) PutBig(arrays.size(), 2);
    for (const Array& array : arrays) {
      PutString(array.name);
      PutByte(kMap + 5);
      PutBinary("nd"sv);
      PutByte(kTrue);
      PutBinary("type"sv);
      PutString(array.type);
      PutBinary("kind"sv);
      PutBinary(""sv);
      PutBinary("shape"sv);
      PutByte(kList + 1 + array.has_columns);
      PutNumber(array.rows);
      if (array.has_columns) PutNumber(array.columns);
      PutBinary("data"sv);
      PutBinary(Bytes(array.bytes));
    }
  }

  struct Member {
    std::string_view name;
    size_t offset, crc, stored, size;
  };

  // What local and central headers share, from "version needed" to "extra length".
  void PutZipFields(const Member& member) {
    constexpr int kVersion = 20, kDeflated = 8, kDosEpoch = 0x21;
    constexpr int kUtf8Name = 0x800;
    const int flags = std::ranges::any_of(member.name, [](uint8_t byte) { return byte > 127; }) ? kUtf8Name : 0;
    for (const int field : {kVersion, flags, kDeflated, 0, kDosEpoch}) PutLittle(field, 2);
    for (const size_t field : {member.crc, member.stored, member.size, member.name.size() + 4}) PutLittle(field, 4);
  }

  void PutNpz(std::span<const Array> arrays) {
    std::vector<Member> members;
    for (const Array& array : arrays) {
      const Bytes npy = NpyOf(array), stored = Deflated(npy);
      members.push_back({array.name, size_, Crc32(npy), stored.size(), npy.size()});
      Put("PK\3\4");
      PutZipFields(members.back());
      Put(array.name);
      Put(".npy");
      Put(stored);
    }
    const size_t directory = size_;
    for (const Member& member : members) {
      Put("PK\1\2");
      PutLittle(20, 2);
      PutZipFields(member);
      PutLittle(0, 6);
      PutLittle(0, 4);
      PutLittle(member.offset, 4);
      Put(member.name);
      Put(".npy");
    }
    const size_t directory_bytes = size_ - directory;
    Put("PK\5\6");
    PutLittle(0, 4);
    PutLittle(members.size(), 2);
    PutLittle(members.size(), 2);
    PutLittle(directory_bytes, 4);
    PutLittle(directory, 4);
    PutLittle(0, 2);
  }

  Bytes NpyOf(const Array& array) {
    using namespace std::literals;
    // NumPy pads the header of every array with one or two dimensions to this.
    constexpr size_t kHeaderBytes = 128;
    std::string header = "\x93NUMPY\1\0"s + char(kHeaderBytes - 10) + "\0{'descr': '"s + std::string(array.type) +
                         "', 'fortran_order': False, 'shape': (" + std::to_string(array.rows) + "," +
                         (array.has_columns ? " " + std::to_string(array.columns) : "") + "), }";
    header.resize(kHeaderBytes, ' ');
    header.back() = '\n';
    const Room npy = npy_.Take(kHeaderBytes + array.bytes.size());
    std::ranges::copy(array.bytes, std::ranges::copy(header, npy.begin()).out);
    return npy;
  }

  // As `deflate` in core/formats chooses.
  Bytes Deflated(Bytes bytes) {
    const Room room = deflated_.Take(bytes.size() + (bytes.size() + 499) / 500 + 64);
    const size_t dense = bytes.size() >= 16 << 10 ? DeflateFloats(bytes, room) : 0;
    const size_t size = dense ? dense : Deflate(bytes, room);
    if (size == 0) throw std::length_error("deflating needed more room");
    return room.first(size);
  }

  Room room_;
  size_t size_ = 0;
  Scratch npy_, deflated_;
};

}  // namespace boxwood
