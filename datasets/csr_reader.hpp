// The sparse matrices of big-ann-benchmarks: the numbers of rows, columns and entries, and where each row
// starts, in 64 bits; then each entry's column in 32; then each entry's float. A row becomes {"vector":
// {...}}.
#pragma once

#include <memory>

#include "datasets/chunk_reader.hpp"

namespace warpdex {

class CsrReader {
 public:
  // Throws InputError unless the file is such a matrix, and whole.
  explicit CsrReader(File file);

  // As ChunkReader::next. Rows count as lines.
  bool next(size_t size, Chunk& chunk);

 private:
  class Rows;

  std::shared_ptr<const Rows> rows_;
  uint64_t next_row_ = 0;
};

}  // namespace warpdex
