// Takes a JSON source apart into the values of a mapping's fields.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/string_batch.hpp"
#include "index/mapping/mapping.hpp"

namespace warpdex {

// Documents on their way to analysis. Outside text a value is already its term.
struct ParsedDocuments {
  StringBatch values;
  std::vector<FieldId> fields;  // For each value.
  std::vector<size_t> ends;     // For each document, in values.

  [[nodiscard]] size_t size() const { return ends.size(); }
  void clear();
};

// A scalar in a source, or an object, which comes before its members. An array is its elements.
struct Leaf {
  enum class Type : uint8_t { kObject, kNull, kString, kNumber, kBoolean };
  Type type = Type::kNull;
  uint32_t inside = 0;  // How many of the leaves that follow are in this object.
  std::string_view path;
  std::string_view text;               // A string's contents; anything else as it is spelled.
  const Property* property = nullptr;  // Set by `resolve`, unless the leaf is passed over.

  [[nodiscard]] std::span<const Leaf> members() const { return {this + 1, inside}; }
};

// What dynamic mapping takes a leaf for.
ValueKind kind_of_leaf(const Mapping& mapping, const Leaf& leaf);

// Holds one source at a time; keep one for each thread. Errors are InputErrors that concern that source
// alone.
class DocumentParser {
 public:
  DocumentParser();
  ~DocumentParser();
  DocumentParser(const DocumentParser&) = delete;
  DocumentParser& operator=(const DocumentParser&) = delete;

  // Checks that `source` is a JSON object within the limits.
  void read(std::string_view source);

  // Until the next `read`.
  [[nodiscard]] std::span<const Leaf> leaves() const { return leaves_; }

  // Matches the leaves from `first` on with properties, and stops at one that dynamic mapping has to add.
  // Returns where it stopped, or the number of leaves. A top-level `_id` is passed over.
  size_t resolve(const Mapping& mapping, size_t first = 0);

  // Once all leaves are resolved with this mapping. If it throws, `documents` is as it was.
  void append_to(ParsedDocuments& documents, const Mapping& mapping);

  // Needs no resolving.
  [[nodiscard]] std::vector<std::string> values_of_text(const Field& field) const;

 private:
  struct Reader;
  struct Value {
    FieldId field = 0;
    std::string_view text;  // Unless the value is `made` instead.
    std::string made;
  };

  void add_value(const Field& field, FieldId id, const Leaf& leaf);
  bool join(const Field& field, std::string& text) const;

  std::unique_ptr<Reader> reader_;
  std::vector<Leaf> leaves_;
  std::vector<Value> values_;
  std::string joined_;
};

// Throws InputError if it is empty or too long.
void check_id(std::string_view id);

}  // namespace warpdex
