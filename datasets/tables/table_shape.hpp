// Works out a table's separator and header from its first lines.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpdex {

struct TableShape {
  char separator = ',';
  std::vector<std::string> names;        // Of the columns, as keys.
  std::vector<std::string> header;       // Its cells as they are. Empty if there is none.
  std::size_t data_offset = 0;           // In bytes.
  std::size_t data_line = 0;             // From 0.
  std::optional<std::size_t> float_ids;  // The column of ids, if they are whole numbers written as 12.0.
  std::vector<std::string> notes;        // About what was guessed or passed over.
};

// `is_all` says that `head` is the whole file, and `separator` is the one that its name suggests. A column's
// name is in lower case, unless `known_names` spells it otherwise. Without a header, two columns are `_id`
// and `text`, and four those of MS MARCO's documents. Throws InputError if the columns cannot be named.
TableShape find_table_shape(std::string_view head, bool is_all, char separator,
                            const std::vector<std::string>& known_names);

// The comma or semicolon, if the first line is a header that names ids and texts with that between them.
std::optional<char> separator_in_header(std::string_view head);

// The comma or semicolon, if every line has that after an id.
std::optional<char> separator_after_ids(std::string_view head);

// Whether the name is one of those that always hold ids or prose, whatever their cells look like.
bool is_text_column(std::string_view name);

}  // namespace warpdex
