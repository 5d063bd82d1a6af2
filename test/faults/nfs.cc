// Preloaded into a command, this makes the folder NFS_FOLDER behave as on an NFS client:
// - A file that is unlinked or replaced while it is open or mapped becomes `.nfsXXXX` in its folder. That name can be
//   neither removed nor renamed, and goes when the file is no longer in use. The process NFS_OTHER counts as a user
//   too.
// - Folders cannot be exchanged, and an exclusive flock needs a descriptor that is open for writing.
// NFS_LACKS takes away more: `locks`, `links`, `type` (statfs does not say NFS) or `quota` (no sync succeeds).
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

// Each has a name of its own, and the C library's only for the linker, so that its headers' declarations do not matter.
#define HOOK(result, name, parameters)                                                           \
  static result(*Real_##name()) parameters {                                                     \
    static std::atomic<void*> real;                                                              \
    if (!real) real = dlsym(RTLD_NEXT, #name);                                                   \
    return reinterpret_cast<result(*) parameters>(real.load());                                  \
  }                                                                                              \
  extern "C" __attribute__((visibility("default"))) result Nfs_##name parameters __asm__(#name); \
  result Nfs_##name parameters

namespace {

using std::string;

int Fail(int error) { return errno = error, -1; }

bool Lacks(const char* what) { return getenv("NFS_LACKS") && strstr(getenv("NFS_LACKS"), what); }

bool IsOnNfs(const string& path) { return getenv("NFS_FOLDER") && path.rfind(getenv("NFS_FOLDER"), 0) == 0; }

string PathOf(int descriptor) {
  char path[PATH_MAX];
  const string link = descriptor == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(descriptor);
  const ssize_t length = readlink(link.c_str(), path, sizeof path);
  return string(path, length > 0 ? length : 0);
}

string PathOf(int folder, const char* name) { return name[0] == '/' ? name : PathOf(folder) + "/" + name; }

std::vector<string> EntriesOf(const string& folder) {
  std::vector<string> paths;
  if (DIR* listing = opendir(folder.c_str())) {
    while (const dirent* entry = readdir(listing)) paths.push_back(folder + "/" + entry->d_name);
    closedir(listing);
  }
  return paths;
}

bool Uses(const string& process, const struct stat& file) {
  struct stat open;
  for (const string& descriptor : EntriesOf("/proc/" + process + "/fd"))
    if (!stat(descriptor.c_str(), &open) && open.st_ino == file.st_ino && open.st_dev == file.st_dev) return true;
  FILE* maps = fopen(("/proc/" + process + "/maps").c_str(), "r");
  bool found = false;
  unsigned long inode;
  for (char line[2 * PATH_MAX]; maps && !found && fgets(line, sizeof line, maps);)
    found = sscanf(line, "%*s %*s %*s %*s %lu", &inode) == 1 && inode == file.st_ino && IsOnNfs(strchrnul(line, '/'));
  if (maps) fclose(maps);
  return found;
}

bool IsInUse(const string& path) {
  struct stat file;
  if (!IsOnNfs(path) || lstat(path.c_str(), &file) || !S_ISREG(file.st_mode)) return false;
  return Uses("self", file) || (getenv("NFS_OTHER") && Uses(getenv("NFS_OTHER"), file));
}

bool IsSilly(const string& path) { return path.compare(path.rfind('/') + 1, 4, ".nfs") == 0; }

int RenameSilly(const string& path) {
  static std::atomic<int> count;
  char name[32];
  snprintf(name, sizeof name, "/.nfs%016x%08x", getpid(), count++);
  return renameat(AT_FDCWD, path.c_str(), AT_FDCWD, (path.substr(0, path.rfind('/')) + name).c_str());
}

int Unlink(const string& path) { return IsSilly(path) ? Fail(EBUSY) : RenameSilly(path); }

// A client does this at the last close. Here it is done before anyone could see the difference.
void RemoveReleased(const string& folder) {
  if (!IsOnNfs(folder)) return;
  for (const string& path : EntriesOf(folder))
    if (IsSilly(path) && !IsInUse(path)) unlink(path.c_str());
}

}  // namespace

HOOK(int, unlinkat, (int folder, const char* name, int flags)) {
  const string path = PathOf(folder, name);
  if (flags & AT_REMOVEDIR) RemoveReleased(path);
  return IsInUse(path) ? Unlink(path) : Real_unlinkat()(folder, name, flags);
}

HOOK(int, unlink, (const char* name)) {
  const string path = PathOf(AT_FDCWD, name);
  return IsInUse(path) ? Unlink(path) : Real_unlink()(name);
}

HOOK(int, remove, (const char* name)) {
  const string path = PathOf(AT_FDCWD, name);
  RemoveReleased(path);
  return IsInUse(path) ? Unlink(path) : Real_remove()(name);
}

HOOK(int, rmdir, (const char* name)) {
  RemoveReleased(PathOf(AT_FDCWD, name));
  return Real_rmdir()(name);
}

#define HOOK_SCANDIR(name)                                                     \
  HOOK(int, name, (const char* path, void* list, void* filter, void* order)) { \
    RemoveReleased(PathOf(AT_FDCWD, path));                                    \
    return Real_##name()(path, list, filter, order);                           \
  }

HOOK_SCANDIR(scandir)
HOOK_SCANDIR(scandir64)

HOOK(int, rename, (const char* from, const char* to)) {
  const string source = PathOf(AT_FDCWD, from), target = PathOf(AT_FDCWD, to);
  if (IsSilly(source) && IsInUse(source)) return Fail(EBUSY);
  if (!access(from, F_OK) && IsInUse(target) && Unlink(target)) return -1;
  return Real_rename()(from, to);
}

HOOK(int, link, (const char* from, const char* to)) {
  return IsOnNfs(to) && Lacks("links") ? Fail(EPERM) : Real_link()(from, to);
}

HOOK(int, fsync, (int file)) { return Lacks("quota") && IsOnNfs(PathOf(file)) ? Fail(EDQUOT) : Real_fsync()(file); }

#define HOOK_STATFS(name)                                                         \
  HOOK(int, name, (const char* path, struct name* facts)) {                       \
    const int result = Real_##name()(path, facts);                                \
    if (result == 0 && IsOnNfs(path)) facts->f_type = Lacks("type") ? 1 : 0x6969; \
    return result;                                                                \
  }

HOOK_STATFS(statfs)
HOOK_STATFS(statfs64)

HOOK(int, flock, (int file, int operation)) {
  if (IsOnNfs(PathOf(file))) {
    if (Lacks("locks")) return Fail(ENOSYS);
    if ((operation & LOCK_EX) && (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY) return Fail(EBADF);
  }
  return Real_flock()(file, operation);
}

// SQLite's locks.
#define HOOK_FCNTL(name)                                                        \
  HOOK(int, name, (int file, int command, ...)) {                               \
    va_list rest;                                                               \
    va_start(rest, command);                                                    \
    void* argument = va_arg(rest, void*);                                       \
    va_end(rest);                                                               \
    const bool isLock = command == F_SETLK || command == F_GETLK;               \
    if (isLock && Lacks("locks") && IsOnNfs(PathOf(file))) return Fail(ENOSYS); \
    return Real_##name()(file, command, argument);                              \
  }

HOOK_FCNTL(fcntl)
HOOK_FCNTL(fcntl64)

HOOK(long, syscall, (long number, ...)) {
  va_list rest;
  va_start(rest, number);
  long words[6];
  for (long& word : words) word = va_arg(rest, long);
  va_end(rest);
  if (number == SYS_renameat2 && IsOnNfs(reinterpret_cast<const char*>(words[3]))) return Fail(EINVAL);
  return Real_syscall()(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
