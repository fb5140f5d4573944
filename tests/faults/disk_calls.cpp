// The C library's calls that change files. The test program's own definitions come before the library's, for
// RocksDB too. They have other names here, as the system's headers define some of them inline.
#include <dlfcn.h>
#include <fcntl.h>

#include <cstdarg>

#include "tests/faults/disk.hpp"

namespace warpdex::testing {
namespace {

template <class Result, class... Arguments>
Result call_library(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <class... Arguments>
int watch_call(Disk::Call call, const char* path, int descriptor, const char* name, Arguments... arguments) {
  return static_cast<int>(
      Disk::intercept(call, path, descriptor, [&](bool) { return call_library<int>(name, arguments...); }));
}

template <class... Offset>
ssize_t watch_write(const char* name, int file, const void* bytes, size_t size, Offset... offset) {
  return Disk::intercept(Disk::Call::kTakesSpace, nullptr, file, [&](bool whole) {
    return call_library<ssize_t>(name, file, bytes, whole ? size : (size + 1) / 2, offset...);
  });
}

}  // namespace

ssize_t watched_write(int file, const void* bytes, size_t size) asm("write");
ssize_t watched_write(int file, const void* bytes, size_t size) {
  return watch_write("write", file, bytes, size);
}

ssize_t watched_pwrite(int file, const void* bytes, size_t size, off_t offset) asm("pwrite");
ssize_t watched_pwrite(int file, const void* bytes, size_t size, off_t offset) {
  return watch_write("pwrite", file, bytes, size, offset);
}

int watched_fsync(int file) asm("fsync");
int watched_fsync(int file) { return watch_call(Disk::Call::kSync, nullptr, file, "fsync", file); }

int watched_fdatasync(int file) asm("fdatasync");
int watched_fdatasync(int file) { return watch_call(Disk::Call::kSync, nullptr, file, "fdatasync", file); }

int watched_ftruncate(int file, off_t size) asm("ftruncate");
int watched_ftruncate(int file, off_t size) {
  return watch_call(Disk::Call::kOther, nullptr, file, "ftruncate", file, size);
}

int watched_open(const char* path, int flags, ...) asm("open");
int watched_open(const char* path, int flags, ...) {  // NOLINT(*-variadic-functions)
  const bool creates = (flags & O_CREAT) != 0;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = creates || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return watch_call(creates ? Disk::Call::kTakesSpace : Disk::Call::kOther, path, -1, "open", path, flags,
                    mode);
}

int watched_mkdir(const char* path, mode_t mode) asm("mkdir");
int watched_mkdir(const char* path, mode_t mode) {
  return watch_call(Disk::Call::kTakesSpace, path, -1, "mkdir", path, mode);
}

int watched_link(const char* from, const char* to) asm("link");
int watched_link(const char* from, const char* to) {
  return watch_call(Disk::Call::kTakesSpace, to, -1, "link", from, to);
}

int watched_rename(const char* from, const char* to) asm("rename");
int watched_rename(const char* from, const char* to) {
  return watch_call(Disk::Call::kOther, to, -1, "rename", from, to);
}

int watched_unlink(const char* path) asm("unlink");
int watched_unlink(const char* path) { return watch_call(Disk::Call::kOther, path, -1, "unlink", path); }

}  // namespace warpdex::testing
