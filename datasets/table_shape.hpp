// Works out a table's separator and header from its first lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpdex {

struct TableShape {
  char separator = ',';
  std::vector<std::string> names;   // Of the columns, as keys.
  std::vector<std::string> header;  // Its cells as they are. Empty if there is none.
  std::size_t data_offset = 0;      // In bytes.
  std::size_t data_line = 0;        // From 0.
  std::size_t title_lines = 0;      // Above the header, and not blank.
};

// `is_all` says that `head` is the whole file, and `separator` is the one that its name suggests. A column's
// name takes the letter case of the one among `known_names` that it matches. Without a header, two columns
// are
// `_id` and `text`, and four those of MS MARCO's documents. Throws InputError if the columns cannot be named.
TableShape find_table_shape(std::string_view head, bool is_all, char separator,
                            const std::vector<std::string>& known_names);

// Whether the name is one of those that always hold ids or prose, whatever their cells look like.
bool is_text_column(std::string_view name);

}  // namespace warpdex
