// System calls that Node does not offer.
#include <fcntl.h>
#include <napi.h>
#include <sys/file.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string>

#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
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

Napi::Value SwapPaths(const Napi::CallbackInfo& info) {
  const std::string first = info[0].As<Napi::String>(), second = info[1].As<Napi::String>();
#if defined(__linux__)
  constexpr unsigned kExchange = 2;  // RENAME_EXCHANGE, which older C libraries do not declare
  const bool swapped = syscall(SYS_renameat2, AT_FDCWD, first.c_str(), AT_FDCWD, second.c_str(), kExchange) == 0;
#elif defined(__APPLE__)
  const bool swapped = renamex_np(first.c_str(), second.c_str(), RENAME_SWAP) == 0;
#else
  const bool swapped = false;
#endif
  return Napi::Boolean::New(info.Env(), swapped);
}

void DieWithParent(const Napi::CallbackInfo&) {
#ifdef __linux__
  prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

}  // namespace

void ExportSystem(Napi::Env env, Napi::Object exports) {
  exports["tryLock"] = Napi::Function::New(env, TryLock);
  exports["swapPaths"] = Napi::Function::New(env, SwapPaths);
  exports["dieWithParent"] = Napi::Function::New(env, DieWithParent);
}

}  // namespace boxwood
