// Cuts one file into chunks of whole records.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "datasets/records.hpp"
#include "datasets/text_stream.hpp"

namespace warpdex {

// A file that is one document.
struct TextFile {
  std::filesystem::path path;
  std::string id;
};

// Some records, still to be decoded. Reuse one, to keep its memory.
struct Chunk {
  // Either part of a file...
  std::shared_ptr<const File> file;
  std::shared_ptr<const Layout> layout;
  std::string text;
  std::optional<uint64_t> offset;    // Where in the file `text` is still to be read from.
  std::optional<size_t> first_line;  // From 0, for a file's first chunk. The others follow on.
  bool is_last = false;
  bool overflows = false;  // Its one record has no end within the limit, so the rest of the file is lost.

  // ...or whole files, which count as its lines.
  std::vector<TextFile> files;
  std::string encoding;
  size_t binary_files = 0;  // That `decode` passed over.

  size_t size = 0;           // About how much text it is.
  uint64_t stored_size = 0;  // How much of the input it took.

  // Independent of all other chunks.
  void decode(Records& records);
};

class ChunkReader {
 public:
  // The stream must be at a record, on line `first_line`.
  ChunkReader(std::shared_ptr<TextStream> stream, std::shared_ptr<const Layout> layout, size_t first_line);

  // Returns false at the end. A chunk has about `size` bytes, unless one record has more.
  bool next(size_t size, Chunk& chunk);

 private:
  void plan_read(size_t size, Chunk& chunk);
  void read(size_t size, Chunk& chunk);

  std::shared_ptr<TextStream> stream_;
  std::shared_ptr<const Layout> layout_;
  std::optional<size_t> first_line_;
  std::string rest_;  // Read, but part of the next chunk.
  uint64_t offset_;   // Of the next chunk in a plain file.
  uint64_t reported_ = 0;
  bool ended_ = false;
};

}  // namespace warpdex
