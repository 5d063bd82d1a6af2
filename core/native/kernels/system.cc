// System calls that Node does not offer.
#include <fcntl.h>
#include <napi.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string>
#include <vector>

#include "bytes.h"

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace boxwood {
namespace {

// Only a lock that someone holds is a refusal: some cluster file systems have no locks, and work must go on there.
Napi::Value TryLock(const Napi::CallbackInfo& info) {
  const int descriptor = info[0].As<Napi::Number>();
  const bool held = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  return Napi::Boolean::New(info.Env(), !held);
}

void DropFromCache([[maybe_unused]] const Napi::CallbackInfo& info) {
#ifdef __linux__
  const auto number = [&](int index) { return info[index].As<Napi::Number>().Int64Value(); };
  posix_fadvise(number(0), number(1), number(2), POSIX_FADV_DONTNEED);
#endif
}

Napi::Value UseLargePages(const Napi::CallbackInfo& info) {
#ifdef __linux__
  const auto bytes = BytesOf(info[0]);
  const size_t large = info[1].As<Napi::Number>().Uint32Value(), small = getpagesize();
  const size_t skipped = -reinterpret_cast<uintptr_t>(bytes.data()) % large;
  if (skipped + large > bytes.size()) return info.Env().Undefined();
  uint8_t* const first = &bytes[skipped];
  madvise(first, (bytes.size() - skipped) / large * large, MADV_HUGEPAGE);
  // The advice is accepted even where it is not followed. Only a large page arrives whole when its start is touched.
  madvise(first, large, MADV_DONTNEED);
  *static_cast<volatile uint8_t*>(first) = 0;
  unsigned char state = 0;
  if (mincore(first + large - small, small, &state) == 0 && state & 1) return Napi::Number::New(info.Env(), skipped);
#endif
  return info.Env().Undefined();
}

bool Swap(const char* first, const char* second) {
#if defined(__linux__)
  constexpr unsigned kExchange = 2;  // RENAME_EXCHANGE, which older C libraries do not declare
  return syscall(SYS_renameat2, AT_FDCWD, first, AT_FDCWD, second, kExchange) == 0;
#elif defined(__APPLE__)
  return renamex_np(first, second, RENAME_SWAP) == 0;
#else
  errno = ENOTSUP;
  return false;
#endif
}

struct Move {
  std::string from, to;
  bool swap;
};

// Returns 0, or undoes what it did and returns the error's number.
int MoveAll(const std::vector<Move>& moves) {
  const auto make = [](const char* from, const char* to, bool swap) {
    return swap ? Swap(from, to) : rename(from, to) == 0;
  };
  for (size_t done = 0; done < moves.size(); done++) {
    if (make(moves[done].from.c_str(), moves[done].to.c_str(), moves[done].swap)) continue;
    const int error = errno;
    while (done-- > 0) make(moves[done].to.c_str(), moves[done].from.c_str(), moves[done].swap);
    return error;
  }
  return 0;
}

// No system call renames several things at once. A child outside our process group does the next best: it finishes
// even if we are killed meanwhile.
Napi::Value MoveTogether(const Napi::CallbackInfo& info) {
  const auto list = info[0].As<Napi::Array>();
  std::vector<Move> moves;
  for (uint32_t index = 0; index < list.Length(); index++) {
    const auto move = list.Get(index).As<Napi::Object>();
    moves.push_back({move.Get("from").ToString(), move.Get("to").ToString(), move.Get("swap").ToBoolean()});
  }
  if (moves.size() == 1) return Napi::Number::New(info.Env(), MoveAll(moves));
#ifdef __linux__
  // The child borrows our memory, so it must run none of our signal handlers. It cannot report there, because under an
  // emulator it gets a copy.
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t child = vfork();
  if (child == 0) {
    setsid();
    _exit(MoveAll(moves));
  }
  int status;
  const bool has_exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (child > 0) return Napi::Number::New(info.Env(), has_exited ? WEXITSTATUS(status) : EINTR);
#endif
  return Napi::Number::New(info.Env(), MoveAll(moves));
}

void DieWithParent(const Napi::CallbackInfo&) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

// Only C's stream moves. Descriptor 2, which JavaScript and child processes write to, stays the terminal.
void SendNativeErrorsTo(const Napi::CallbackInfo& info) {
  const int descriptor = info[0].As<Napi::Number>();
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
#if defined(__GLIBC__) || defined(__APPLE__)
  if (FILE* stream = fdopen(descriptor, "w")) {
    setvbuf(stream, nullptr, _IONBF, 0);
    stderr = stream;
  }
#endif
}

}  // namespace

void ExportSystem(Napi::Env env, Napi::Object exports) {
  exports["tryLock"] = Napi::Function::New(env, TryLock);
  exports["dropFromCache"] = Napi::Function::New(env, DropFromCache);
  exports["useLargePages"] = Napi::Function::New(env, UseLargePages);
  exports["moveTogether"] = Napi::Function::New(env, MoveTogether);
  exports["dieWithParent"] = Napi::Function::New(env, DieWithParent);
  exports["sendNativeErrorsTo"] = Napi::Function::New(env, SendNativeErrorsTo);
}

}  // namespace boxwood
