// What every kind of input becomes: JSON objects, each with the line that it came from.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "device/string_batch.hpp"

namespace warpdex {

// A record that cannot be used.
struct Fault {
  size_t line = 0;
  std::string cause;
};

// Those of one chunk. Lines count from 0 at its start.
struct Records {
  StringBatch sources;  // UTF-8, but not yet known to be valid JSON.
  std::vector<size_t> lines;
  std::vector<Fault> faults;  // In the order of their lines.
  size_t line_count = 0;
  bool are_rows = false;  // Of a table, whose cells have been given their types already.

  void clear();

  // Adds a fault instead if the source is not UTF-8 or is too long.
  void add(std::string_view source, size_t line);
};

// How a file's text falls into records. Both functions take text that starts where a record does.
class Layout {
 public:
  Layout() = default;
  virtual ~Layout() = default;
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;

  // Whether every line feed ends a record, so that the text can be cut without being read.
  [[nodiscard]] virtual bool has_single_lines() const { return true; }

  // How much of `text` is whole records, given that more follows.
  [[nodiscard]] virtual size_t cut(std::string_view text) const { return text.rfind('\n') + 1; }

  // Thread-safe. `is_last` is set for the end of the file.
  virtual void decode(std::string_view text, bool is_last, Records& records) const = 0;
};

// Spells one flat JSON object at a time.
class ObjectWriter {
 public:
  ObjectWriter();
  ~ObjectWriter();
  ObjectWriter(const ObjectWriter&) = delete;
  ObjectWriter& operator=(const ObjectWriter&) = delete;

  void add_string(std::string_view key, std::string_view text) const;
  void add_json(std::string_view key, std::string_view json) const;

  // Starts the next object.
  void finish(Records& records, size_t line) const;

 private:
  struct Builder;
  std::unique_ptr<Builder> builder_;
};

// Without the white space around it, no-break spaces and the byte-order marks of joined files included.
std::string_view trim_blanks(std::string_view text);

}  // namespace warpdex
