#include "engine/record_parser.hpp"

#include <warpdex/errors.hpp>

#include <format>

#include "datasets/ascii.hpp"
#include "datasets/ids.hpp"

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

}  // namespace

bool RecordParser::parse(const Records& records, std::shared_ptr<const Mapping> mapping,
                         const TypeGuesses* guesses, ParsedRecords& parsed) {
  parsed.mapping = std::move(mapping);
  parsed.documents.clear();
  parsed.documents.values.reserve(0, records.sources.byte_size());
  parsed.ids.clear();
  parsed.records.clear();
  parsed.faults.clear();
  parsed.misfit.reset();
  for (size_t record = 0; record < records.sources.size(); ++record) {
    try {
      parsed.misfit_line = records.lines[record];
      if (!add(records.sources[record], guesses, parsed)) return false;
      parsed.records.push_back(record);
    } catch (const InputError& error) {
      parsed.faults.push_back({records.lines[record], error.what()});
    }
  }
  return true;
}

bool RecordParser::add(std::string_view source, const TypeGuesses* guesses, ParsedRecords& parsed) {
  parser_.read(source);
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
      guesses->add(*grown, leaves[next], &leaves[next] == id_leaf);
    }
  }
  const Mapping& mapping = grown ? *grown : *parsed.mapping;
  parsed.misfit = find_misfit(mapping, leaves);
  if (parsed.misfit) return false;
  parser_.append_to(parsed.documents, mapping);
  parsed.ids.push_back(id);
  if (grown) parsed.mapping = std::move(grown);
  return true;
}

const Leaf* RecordParser::find_id() const {
  const std::span<const Leaf> leaves = parser_.leaves();
  const Leaf* id = nullptr;
  if (id_field_.empty()) {
    for (const std::string_view key : {"_id", "id", "docno"}) {
      if ((id = find_value(leaves, key)) != nullptr) break;
    }
  } else if ((id = find_value(leaves, id_field_)) == nullptr) {
    throw InputError(std::format("the document has no [{}] to be its id", id_field_));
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
