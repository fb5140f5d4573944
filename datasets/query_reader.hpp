// Reads a file of queries a batch at a time.
#pragma once

#include <warpdex/input.hpp>

#include <filesystem>
#include <memory>
#include <string>

#include "device/string_batch.hpp"

namespace warpdex {

struct QueryFileOptions {
  InputOptions input = {};
  bool wants_vectors = false;  // Whether a query's `vector`, `row` or `set` goes before its text.
};

// The file is `id<TAB>text`, JSON Lines, a JSON array or a table with `_id` and `text`, or one query a line.
// It may be compressed, and saved in any of the ways that documents may. A query without an id gets the
// number of its line or, in a table or an array, its position; both count from 0.
class QueryReader {
 public:
  // "-" is standard input.
  explicit QueryReader(const std::filesystem::path& path, const QueryFileOptions& options = {});
  ~QueryReader();
  QueryReader(const QueryReader&) = delete;
  QueryReader& operator=(const QueryReader&) = delete;

  // Replaces the contents of both with up to `most` queries, and returns whether there were any. Throws an
  // InputError that names the file, the line and the cause.
  bool read(size_t most, StringBatch& ids, StringBatch& texts);

  // Whether the text of one of the queries just read is the JSON of a vector.
  [[nodiscard]] bool is_vector(size_t query) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpdex
