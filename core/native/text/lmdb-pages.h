// Put before LMDB's own sources. They ask sysconf only for the size of a page, and give a new DB pages of that size.
// With a fixed one, a DB has the same bytes and fingerprint on Apple silicon (16 KiB) and Arm servers (up to 64 KiB).
#ifndef __cplusplus
#define _GNU_SOURCE 1
#include <unistd.h>
#define sysconf(name) 4096
#endif
