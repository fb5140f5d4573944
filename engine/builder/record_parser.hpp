// Turns a chunk's records into documents: their ids, and their values under a mapping that may have to grow.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "datasets/records.hpp"
#include "engine/builder/date_spellings.hpp"
#include "engine/builder/type_guesses.hpp"
#include "index/mapping/document_parser.hpp"

namespace warpdex {

struct ParsedRecords {
  std::shared_ptr<const Mapping> mapping;
  ParsedDocuments documents;
  StringBatch ids;              // Empty for a document that has none.
  std::vector<size_t> records;  // For each document, which it came from.
  std::vector<Fault> faults;    // Of the other records.
  std::vector<Fault> notes;     // About new fields.
  DateEvidence dates;

  // What stopped the parse, if a guess did.
  std::optional<Misfit> misfit;
  size_t misfit_line = 0;
};

// For one thread.
class RecordParser {
 public:
  RecordParser(std::string id_field, DateOrder date_order)
      : id_field_(std::move(id_field)), date_order_(date_order) {}

  // Returns false, with `parsed` unfinished, at a misfit or, without `guesses`, at a key that has to be
  // mapped.
  bool parse(const Records& records, std::shared_ptr<const Mapping> mapping, const TypeGuesses* guesses,
             ParsedRecords& parsed);

 private:
  bool add(const Records& records, size_t record, const TypeGuesses* guesses, ParsedRecords& parsed);
  [[nodiscard]] std::optional<Guess> first_guess(const Records& records, size_t record,
                                                 const Mapping& mapping, const Leaf& leaf) const;
  [[nodiscard]] const Leaf* find_id() const;

  std::string id_field_;
  DateOrder date_order_;
  DocumentParser parser_;
};

}  // namespace warpdex
