// Dates in JSON strings that are not ISO 8601. The source stays as it is, so the field gets a format for
// them.
#pragma once

#include <warpdex/input.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "datasets/records.hpp"
#include "index/mapping/document_parser.hpp"

namespace warpdex {

// The specification of the first format that reads `text`, of those that are tried after `tried`. Each reads
// ISO 8601 too, and one with the day first is tried before its twin. Empty if there is none.
std::string_view find_date_spelling(std::string_view text, DateOrder order, std::string_view tried = {});

// Unlike DateFormat::parse, it takes no bare number for a date.
bool is_date_in(const DateFormat& format, std::string_view text);

// Whether the dates that were guessed to have their day first do.
struct DateEvidence {
  bool shows_day_first = false;
  std::optional<Fault> doubt;  // The first that could be read either way.

  // Of a source whose leaves are resolved and fit their fields.
  void add(const Mapping& mapping, std::span<const Leaf> leaves, size_t line);
};

}  // namespace warpdex
