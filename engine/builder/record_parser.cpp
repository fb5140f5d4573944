#include "engine/builder/record_parser.hpp"

#include <warpdex/errors.hpp>

#include <format>

#include "base/ascii.hpp"
#include "datasets/ids.hpp"
#include "datasets/tables/cells.hpp"
#include "datasets/tables/table_shape.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

// The value under a key, in any letter case unless the document has it exactly.
const Leaf* find_value(std::span<const Leaf> leaves, std::string_view key) {
  const Leaf* found = nullptr;
  for (const Leaf& leaf : leaves) {
    if (leaf.type == Leaf::Type::kNull || !equal_ignoring_case(leaf.path, key)) continue;
    if (found != nullptr && found->path == leaf.path)
      throw InputError(std::format("the id [{}] has several values", leaf.path));
    if (found == nullptr || leaf.path == key) found = &leaf;
  }
  return found;
}

bool is_quoted_number(const Mapping& mapping, const Leaf& leaf) {
  const std::optional<FieldId> id = mapping.find(leaf.path);
  return id && mapping.field(*id).guessed && !is_text_column(leaf.path) &&
         read_cell(leaf.text, Reading::kPointNumber);
}

}  // namespace

bool RecordParser::parse(const Records& records, std::shared_ptr<const Mapping> mapping,
                         const TypeGuesses* guesses, ParsedRecords& parsed) {
  parsed.mapping = std::move(mapping);
  parsed.documents.clear();
  parsed.documents.values.reserve(0, records.sources.byte_size());
  parsed.ids.clear();
  parsed.records.clear();
  parsed.faults.clear();
  parsed.notes.clear();
  parsed.dates = {};
  parsed.misfit.reset();
  for (size_t record = 0; record < records.sources.size(); ++record) {
    try {
      parsed.misfit_line = records.lines[record];
      if (!add(records, record, guesses, parsed)) return false;
      parsed.records.push_back(record);
    } catch (const InputError& error) {
      parsed.faults.push_back({records.lines[record], error.what()});
    }
  }
  return true;
}

bool RecordParser::add(const Records& records, size_t record, const TypeGuesses* guesses,
                       ParsedRecords& parsed) {
  parser_.read(records.sources[record]);
  const std::span<const Leaf> leaves = parser_.leaves();
  const Leaf* id_leaf = find_id();
  const std::string_view id =
      id_leaf == nullptr ? "" : clean_id(id_leaf->text, id_leaf->type == Leaf::Type::kNumber);
  if (id_leaf != nullptr) check_id(id);

  std::shared_ptr<Mapping> grown;
  if (parser_.resolve(*parsed.mapping) < leaves.size()) {
    if (guesses == nullptr) return false;
    grown = std::make_shared<Mapping>(*parsed.mapping);
    for (size_t next = 0; (next = parser_.resolve(*grown, next)) < leaves.size();) {
      const Leaf& leaf = leaves[next];
      const bool is_id = &leaf == id_leaf;
      const bool may_hide_type = !records.are_rows && !is_id && leaf.type == Leaf::Type::kString;
      guesses->add(*grown, leaf, is_id,
                   may_hide_type ? first_guess(records, record, *grown, leaf) : std::nullopt);
      if (may_hide_type && !guesses->has_widened(leaf.path) && is_quoted_number(*grown, leaf)) {
        parsed.notes.push_back(
            {records.lines[record],
             std::format(
                 "field [{}] is indexed as a string, because {} is in quotes; --mapping can make it a number",
                 leaf.path, bracketed(leaf.text))});
      }
    }
  }
  const Mapping& mapping = grown ? *grown : *parsed.mapping;
  parsed.misfit = find_misfit(mapping, leaves, date_order_);
  if (parsed.misfit) return false;
  parser_.append_to(parsed.documents, mapping);
  parsed.ids.push_back(id);
  if (date_order_ == DateOrder::kAuto) parsed.dates.add(mapping, leaves, records.lines[record]);
  if (grown) parsed.mapping = std::move(grown);
  return true;
}

// A word such as N/A says nothing about a field, so the next value under its path speaks for it.
std::optional<Guess> RecordParser::first_guess(const Records& records, size_t record, const Mapping& mapping,
                                               const Leaf& leaf) const {
  constexpr size_t kMostAhead = 1000;
  if (!is_missing(leaf.text)) {
    return kind_of_leaf(mapping, leaf) == ValueKind::kString ? guess_from(mapping, leaf, date_order_)
                                                             : std::nullopt;
  }
  DocumentParser ahead;
  for (const size_t end = std::min(record + kMostAhead, records.sources.size()); record < end; ++record) {
    try {
      ahead.read(records.sources[record]);
    } catch (const InputError&) {
      continue;  // It is reported in its turn.
    }
    for (const Leaf& each : ahead.leaves()) {
      if (each.path == leaf.path && !is_missing(each.text)) return guess_from(mapping, each, date_order_);
    }
  }
  return std::nullopt;
}

const Leaf* RecordParser::find_id() const {
  const std::span<const Leaf> leaves = parser_.leaves();
  const Leaf* id = nullptr;
  if (id_field_.empty()) {
    for (const std::string_view key : {"_id", "id", "docno"}) {
      if (id == nullptr) id = find_value(leaves, key);
    }
  } else {
    id = find_value(leaves, id_field_);
    if (id == nullptr) throw InputError(std::format("the document has no [{}] to be its id", id_field_));
  }
  if (id == nullptr || id->type != Leaf::Type::kObject) return id;
  const Leaf* from_mongodb = find_value(leaves, std::format("{}.$oid", id->path));
  if (from_mongodb == nullptr) {
    throw InputError(
        std::format("the id [{}] must be a string or a number; --id-field names another key", id->path));
  }
  return from_mongodb;
}

}  // namespace warpdex
