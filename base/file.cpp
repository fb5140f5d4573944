#include "base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <warpdex/errors.hpp>

#include <cerrno>
#include <format>
#include <system_error>

namespace warpdex {
namespace {

// Repeats `step`, a read or write that is told how much is done, until all is or the file ends.
template <class Step>
std::size_t transfer(std::size_t size, std::string_view action, const std::filesystem::path& path,
                     Step step) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = step(done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_io_error(action, path);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

}  // namespace

void throw_io_error(std::string_view action, const std::filesystem::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw IoError(std::format("cannot {} {}: {}", action, path.string(), cause));
}

void create_synced_folders(const std::filesystem::path& path) {
  if (access(path.c_str(), F_OK) == 0) return;
  create_synced_folders(path.parent_path());
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) throw_io_error("create", path);
  try {
    File::open(path.parent_path()).sync();
  } catch (const IoError&) {
    rmdir(path.c_str());  // Or the next attempt would take it for synced.
    throw;
  }
}

File File::open(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_io_error("open", path);
  return {path, descriptor};
}

File File::open_input(const std::filesystem::path& path) {
  if (path != "-") return open(path);
  const int descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0) throw_io_error("open", "standard input");
  return {"standard input", descriptor};
}

File File::create(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_io_error("create", path);
  return {path, descriptor};
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<std::uint64_t> File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) throw_io_error("examine", path_);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

bool File::is_at_start() const { return lseek(descriptor_, 0, SEEK_CUR) == 0; }

std::size_t File::read(std::span<char> buffer) const {
  return transfer(buffer.size(), "read", path_, [&](std::size_t done) {
    return ::read(descriptor_, buffer.data() + done, buffer.size() - done);
  });
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  return transfer(buffer.size(), "read", path_, [&](std::size_t done) {
    return pread(descriptor_, buffer.data() + done, buffer.size() - done, static_cast<off_t>(offset + done));
  });
}

void File::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  const std::size_t written = transfer(bytes.size(), "write", path_, [&](std::size_t done) {
    return pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
  });
  if (written < bytes.size()) throw IoError(std::format("cannot write all of {}", path_.string()));
  // Only a hint: `sync` reports what went wrong.
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(written),
                  SYNC_FILE_RANGE_WRITE);
}

void File::sync() const {
  if (fsync(descriptor_) != 0) throw_io_error("sync", path_);
}

}  // namespace warpdex
