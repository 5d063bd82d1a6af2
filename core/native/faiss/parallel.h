// Loops on the OpenMP that libfaiss brings. Linking the compiler's own could load a second one, and threads of our own
// would compete with OpenMP's, which spin for a while after each loop.
#pragma once
#include <omp.h>

#include <atomic>
#include <exception>
#include <functional>
#include <mutex>

#include "job.h"

extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);

namespace boxwood {

// The job that this thread runs. FAISS has one interrupt hook for the process, and asks it from the calling thread.
struct RunningJob {
  CancelFlag cancel;
  int threads = 1;
};
inline thread_local RunningJob running_job;

// Calls work(begin, end) for each piece of [0, count). The pieces are the same on any number of threads, and FAISS and
// BLAS run on one thread inside each, so results do not depend on the thread count.
inline void InPieces(size_t count, size_t piece, const std::function<void(size_t, size_t)>& work) {
  const RunningJob job = running_job;
  std::atomic<size_t> next = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  std::function<void()> body = [&] {
    omp_set_num_threads(1);
    try {
      for (size_t begin; (begin = next.fetch_add(piece)) < count;) {
        if (job.cancel.IsSet()) throw Failure("cancelled", "cancelled");
        work(begin, std::min(count, begin + piece));
      }
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };
  const unsigned threads = count > piece ? job.threads : 1;
  GOMP_parallel([](void* data) { (*static_cast<std::function<void()>*>(data))(); }, &body, threads, 0);
  if (failure) std::rethrow_exception(failure);
}

// For FAISS's calls whose results depend on the thread count. `InPieces` still uses them all.
struct OnOneThread {
  OnOneThread() { omp_set_num_threads(1); }
  ~OnOneThread() { omp_set_num_threads(running_job.threads); }
};

}  // namespace boxwood
