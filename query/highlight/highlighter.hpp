// Passages of a document with the words that a query found marked.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "index/snapshot.hpp"
#include "query/query.hpp"

namespace warpdex {

struct HighlightStyle {
  std::string before = "<em>";
  std::string after = "</em>";
  bool escape_html = true;
  uint32_t fragment_size = 100;  // In characters, about; 0 for whole sentences.
  uint32_t fragments = 5;        // 0 for whole values.
  uint32_t no_match_size = 0;    // How much of its start a field without a match shows.
  bool best_first = false;       // Otherwise fragments are in the document's order.
  bool require_field_match = true;
};

struct HighlightField {
  FieldId field{};
  HighlightStyle style;
  std::shared_ptr<const Query> query;  // In place of the search's, unless null.
};

// Reads the value of `highlight`.
std::vector<HighlightField> parse_highlight(const Mapping& mapping, const nlohmann::json& highlight);

// Made once for a search, and used for each of its hits. Its arguments must outlive it.
class Highlighter {
 public:
  Highlighter(const Snapshot& snapshot, const Query& query, std::span<const HighlightField> fields);
  ~Highlighter();
  Highlighter(const Highlighter&) = delete;
  Highlighter& operator=(const Highlighter&) = delete;

  // For each field, its fragments.
  [[nodiscard]] std::vector<std::vector<std::string>> highlight(std::string_view source) const;

 private:
  struct Target;
  const Mapping* mapping_;
  std::vector<Target> targets_;
};

// One line of about `width` characters from the text field that shows the query best, or else from the start
// of the text. Control characters become spaces, so that it is safe to print on a terminal.
std::string snippet(const Snapshot& snapshot, const Query& query, std::string_view source, uint32_t width,
                    std::string_view before = "", std::string_view after = "");

}  // namespace warpdex
