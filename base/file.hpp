// An open file. Every failure is an IoError that names it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace warpdex {

// Throws "cannot <action> <path>: " and what errno says.
[[noreturn]] void throw_io_error(std::string_view action, const std::filesystem::path& path);

// Makes a folder and those above it that are missing, so that a loss of power leaves them. `path` is
// absolute.
void create_synced_folders(const std::filesystem::path& path);

class File {
 public:
  // For reading. A folder can be opened too, in order to sync it.
  static File open(const std::filesystem::path& path);
  // The same, with "-" for standard input.
  static File open_input(const std::filesystem::path& path);

  // For writing, in place of any file that is there.
  static File create(const std::filesystem::path& path);

  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  // Nothing for a pipe or a terminal.
  [[nodiscard]] std::optional<std::uint64_t> size() const;

  // Standard input may have been read in part before this program started.
  [[nodiscard]] bool is_at_start() const;

  // Both fill `buffer` unless the file ends first, and return how many bytes they read.
  [[nodiscard]] std::size_t read(std::span<char> buffer) const;
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;

  // Thread-safe. It starts the bytes on their way to the disk, so that `sync` has less to wait for.
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void sync() const;

 private:
  File(std::filesystem::path path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace warpdex
