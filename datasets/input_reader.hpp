// Reads inputs of any format as one sequence of chunks.
#pragma once

#include <warpdex/input.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "datasets/chunk_reader.hpp"
#include "datasets/csr_reader.hpp"
#include "datasets/input_files.hpp"

namespace warpdex {

class Table;

// What the reader's user knows about the records.
struct InputHints {
  std::vector<std::string> known_names = {};  // Columns of tables match these in any letter case.

  // Whether a column of this name is to be read as numbers, dates or booleans if it can be. Null for none.
  std::function<bool(std::string_view)> is_typed = nullptr;

  bool lines_by_default = false;  // For a file whose format nothing shows. Otherwise that is an error.
};

class InputReader {
 public:
  InputReader(std::vector<InputFile> files, InputOptions options, InputHints hints);

  // Returns false at the end. Throws InputError for a file that cannot be read at all.
  bool next(size_t size, Chunk& chunk);

  // About whatever was passed over, or read in a way that the user might not expect.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  void open(const InputFile& file);
  [[nodiscard]] std::shared_ptr<TextStream> open_stream(const InputFile& file) const;
  void open_table(const InputFile& file, std::shared_ptr<TextStream> stream, char separator);

  std::vector<InputFile> files_;
  InputOptions options_;
  InputHints hints_;
  size_t next_file_ = 0;
  std::optional<ChunkReader> chunks_;
  std::optional<CsrReader> matrix_;
  std::vector<std::string> notes_;
};

// Turns the lines of chunks, which must come in order, into places in files.
class LineCounter {
 public:
  // Call it once for each chunk, before `place`.
  void start(const Chunk& chunk, const Records& records) {
    first_ = chunk.first_line.value_or(next_);
    next_ = first_ + records.line_count;
  }

  // From 0.
  [[nodiscard]] size_t line_in_file(size_t line) const { return first_ + line; }

  // "corpus.jsonl, line 12".
  [[nodiscard]] std::string place(const Chunk& chunk, size_t line) const;

 private:
  size_t first_ = 0;
  size_t next_ = 0;
};

}  // namespace warpdex
