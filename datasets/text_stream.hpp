// A file's contents as UTF-8: decompressed, converted, and without a byte-order mark.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/file.hpp"

namespace warpdex {

class ByteSource;

// Damaged compression and bytes that the encoding lacks are InputErrors. UTF-8 is passed on unchecked.
class TextStream {
 public:
  // gzip and zstd are known by their first bytes. A byte-order mark overrules `encoding`.
  TextStream(File file, const std::string& encoding);
  ~TextStream();
  TextStream(const TextStream&) = delete;
  TextStream& operator=(const TextStream&) = delete;

  [[nodiscard]] const File& file() const { return file_; }

  // The next `size` bytes, or all that are left, until the next call.
  std::string_view peek(std::size_t size);

  // Fills `buffer` unless the text ends first, and returns how many bytes it read.
  std::size_t read(std::span<char> buffer);

  void skip(std::size_t size);

  // Spreadsheets on a Mac end lines with a carriage return alone. If the next lines do, from here on each is
  // read as a line feed.
  void mend_line_ends();

  // How far into the file reading has got.
  [[nodiscard]] std::uint64_t file_position() const;

  // Whether the text is a regular file's own bytes from `file_position` on, for any thread to read.
  [[nodiscard]] bool is_plain_file() const { return is_plain_ && is_regular_; }

 private:
  File file_;
  std::unique_ptr<ByteSource> source_;
  std::uint64_t bytes_from_file_ = 0;
  bool is_plain_ = true;
  bool is_regular_;
};

// All of a file, which is UTF-8 unless a byte-order mark says otherwise. Throws InputError past `most_bytes`.
std::string read_text(File file, std::size_t most_bytes);

// Throws InputError unless ICU knows the name or it is empty.
void check_encoding(const std::string& encoding);

}  // namespace warpdex
