// Preloaded into a command, this counts every call that changes a file under TRIP_FOLDER, lists them in TRIP_LOG, and
// makes TRIP_FAULT happen at call number TRIP_STEP. So a fault lands while the command writes, however fast the
// machine. With TRIP_CALL, only calls of that name are counted.
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <string>

// Each is looked up once, and `rename` at the start: a killed thread may keep the loader's lock from the renaming
// child.
#define REAL(name, type)                                                     \
  ([] {                                                                      \
    static const auto real = reinterpret_cast<type>(dlsym(RTLD_NEXT, name)); \
    return real;                                                             \
  }())

namespace {

enum Effect { kNeedsRoom, kNeedsNone };

// Of the process that loaded this. A child that borrows its memory to rename files sees the same.
const pid_t kEngine = getpid(), kLauncher = getppid(), kGroup = getpgrp();

std::string Setting(const char* name) { return getenv(name) ? getenv(name) : ""; }

void Log(const std::string& line) {
  const int log = REAL("open", int (*)(const char*, int, ...))(getenv("TRIP_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0666);
  REAL("write", ssize_t (*)(int, const void*, size_t))(log, line.c_str(), line.size() + 1);
  close(log);
}

std::string PathOf(int descriptor) {
  char path[4096];
  const ssize_t length = readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path, sizeof path);
  return std::string(path, length > 0 ? length : 0);
}

std::string PathOf(int folder, const char* name) { return name[0] == '/' ? name : PathOf(folder) + "/" + name; }

// Whether the call is to fail.
bool Step(const char* call, const std::string& path, Effect effect) {
  static std::atomic<long> steps;
  if (!getenv("TRIP_FOLDER") || path.rfind(Setting("TRIP_FOLDER"), 0) != 0) return false;
  const bool counts = Setting("TRIP_CALL").empty() || Setting("TRIP_CALL") == call;
  const long step = counts ? ++steps : 0, chosen = atol(Setting("TRIP_STEP").c_str());
  const std::string fault = Setting("TRIP_FAULT");
  Log(std::string(call) + " " + path);
  if (counts && step == chosen) {
    Log("tripped");
    Log("pid=" + std::to_string(getpid()));
    if (fault == "kill-engine") kill(kEngine, SIGKILL);
    if (fault == "kill-both") kill(-kGroup, SIGKILL);
    if (fault == "ctrl-c") kill(-kGroup, SIGINT);
    if (fault == "pause") kill(getpid(), SIGSTOP);
    if (fault == "kill-all") kill(-kGroup, SIGKILL), kill(getpid(), SIGKILL);
    if (fault == "kill-launcher") kill(kLauncher, SIGKILL);
    if (fault == "kill-launcher" && getpid() == kEngine) {
      sleep(30);
      Log("survived");
    }
  }
  if (fault != "disk-full" || step < chosen || effect != kNeedsRoom) return false;
  errno = ENOSPC;
  return true;
}

}  // namespace

// Each has a name of its own, and the C library's only for the linker, so that its headers' declarations do not matter.
#define WATCH(result, name, parameters, arguments, path, effect) \
  extern "C" result Watch_##name parameters __asm__(#name);      \
  result Watch_##name parameters {                               \
    const auto real = REAL(#name, result(*) parameters);         \
    return Step(#name, path, effect) ? -1 : real arguments;      \
  }

WATCH(ssize_t, write, (int file, const void* bytes, size_t size), (file, bytes, size), PathOf(file), kNeedsRoom)
WATCH(ssize_t, writev, (int file, const iovec* parts, int count), (file, parts, count), PathOf(file), kNeedsRoom)
WATCH(ssize_t, pwrite, (int file, const void* bytes, size_t size, off_t at), (file, bytes, size, at), PathOf(file),
      kNeedsRoom)
WATCH(ssize_t, pwrite64, (int file, const void* bytes, size_t size, off_t at), (file, bytes, size, at), PathOf(file),
      kNeedsRoom)
WATCH(ssize_t, pwritev, (int file, const iovec* parts, int count, off_t at), (file, parts, count, at), PathOf(file),
      kNeedsRoom)
WATCH(ssize_t, pwritev64, (int file, const iovec* parts, int count, off_t at), (file, parts, count, at), PathOf(file),
      kNeedsRoom)
WATCH(int, mkdir, (const char* path, mode_t mode), (path, mode), path, access(path, F_OK) ? kNeedsRoom : kNeedsNone)
WATCH(int, fsync, (int file), (file), PathOf(file), kNeedsNone)
WATCH(int, fdatasync, (int file), (file), PathOf(file), kNeedsNone)
WATCH(int, rename, (const char* from, const char* to), (from, to), to, kNeedsNone)
WATCH(int, unlink, (const char* path), (path), path, kNeedsNone)
WATCH(int, unlinkat, (int folder, const char* name, int flags), (folder, name, flags), PathOf(folder, name), kNeedsNone)
WATCH(int, remove, (const char* path), (path), path, kNeedsNone)
WATCH(int, rmdir, (const char* path), (path), path, kNeedsNone)

static const int kRenameIsLookedUp = Watch_rename("", "");

#define WATCH_OPEN(name)                                                                                    \
  extern "C" int Watch_##name(const char* path, int flags, ...) __asm__(#name);                             \
  int Watch_##name(const char* path, int flags, ...) {                                                      \
    const auto real = REAL(#name, int (*)(const char*, int, ...));                                          \
    va_list rest;                                                                                           \
    va_start(rest, flags);                                                                                  \
    const int mode = va_arg(rest, int);                                                                     \
    va_end(rest);                                                                                           \
    if ((flags & O_CREAT) && Step("create", path, access(path, F_OK) ? kNeedsRoom : kNeedsNone)) return -1; \
    return real(path, flags, mode);                                                                         \
  }

WATCH_OPEN(open)
WATCH_OPEN(open64)

// Two folders are exchanged by number. With TRIP_NO_EXCHANGE that fails, as on NFS.
extern "C" long syscall(long number, ...) noexcept {
  va_list rest;
  va_start(rest, number);
  long words[6];
  for (long& word : words) word = va_arg(rest, long);
  va_end(rest);
  if (number == SYS_renameat2) {
    if (getenv("TRIP_NO_EXCHANGE")) return errno = EINVAL, -1;
    Step("rename", reinterpret_cast<const char*>(words[3]), kNeedsNone);
  }
  // No guarded static here: its guard may itself wait through this function.
  static std::atomic<long (*)(long, ...)> real;
  if (!real) real = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
  return real.load()(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
