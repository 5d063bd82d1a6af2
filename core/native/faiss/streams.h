// FAISS reads and writes through descriptors that JavaScript opened, so any path works and a failure has a code.
#pragma once
#include <faiss/impl/io.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "job.h"

// Node has libuv, but not every Node comes with its header.
extern "C" const char* uv_err_name(int);

namespace boxwood {

// Repeats `call` (read or write) until all bytes are moved or the file ends, and returns how many were.
template <typename Byte, typename Call>
size_t Transfer(Call call, int descriptor, Byte* bytes, size_t length, CancelFlag cancel) {
  constexpr size_t kLargestCall = 64 << 20;
  size_t done = 0;
  while (done < length) {
    if (cancel.IsSet()) throw Failure("cancelled", "cancelled");
    const ssize_t moved = call(descriptor, bytes + done, std::min(length - done, kLargestCall));
    if (moved == 0) break;
    if (moved > 0) done += moved;
    else if (errno != EINTR) throw Failure(errno == EDQUOT ? "EDQUOT" : uv_err_name(-errno), std::strerror(errno));
  }
  return done;
}

struct DescriptorReader : faiss::IOReader {
  DescriptorReader(int descriptor, CancelFlag cancel) : descriptor(descriptor), cancel(cancel) {}

  size_t operator()(void* to, size_t size, size_t count) override {
    if (Transfer(::read, descriptor, static_cast<char*>(to), size * count, cancel) == size * count) return count;
    throw Failure("truncated", "truncated: the file ends in the middle of the index");
  }

  int descriptor;
  CancelFlag cancel;
};

struct DescriptorWriter : faiss::IOWriter {
  DescriptorWriter(int descriptor, CancelFlag cancel) : descriptor(descriptor), cancel(cancel) {}

  size_t operator()(const void* from, size_t size, size_t count) override {
    return size ? Transfer(::write, descriptor, static_cast<const char*>(from), size * count, cancel) / size : count;
  }

  int descriptor;
  CancelFlag cancel;
};

}  // namespace boxwood
