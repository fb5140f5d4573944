// An index's fields, from OpenSearch's `settings` and `mappings`.
#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/mapping/field.hpp"
#include "text/analysis_settings.hpp"

namespace warpdex {

// What becomes of a key that the mapping does not have.
enum class Dynamic : uint8_t { kAdd, kIgnore, kRefuse };

// What the first value under a new key looks like.
enum class ValueKind : uint8_t { kObject, kString, kInteger, kFloat, kBoolean, kDate };

// What a dotted path in a source stands for.
struct Property {
  enum class Kind : uint8_t { kObject, kValues, kVector, kIgnored };
  Kind kind = Kind::kObject;
  std::optional<Dynamic> dynamic;  // Of an object, unless it inherits.
  std::vector<FieldId> fields;     // That take the values: the field, then its sub-fields.
};

class IndexSettings;

// A value: copy one to change it, and share it as const. Whatever is unsupported and would change results
// is refused with an InputError that names it, and a change that throws leaves the mapping as it was.
class Mapping {
 public:
  // No fields yet, and every default.
  Mapping();

  // From the body that creates an index: {"settings": ..., "mappings": ...}, each optional.
  explicit Mapping(const nlohmann::json& body);

  // The body for a preset. "anserini" is the only one.
  static nlohmann::json preset(std::string_view name);

  // Keeps the FieldIds, which the JSON forms do not.
  [[nodiscard]] std::string serialize() const;
  static Mapping deserialize(std::string_view text);

  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  [[nodiscard]] const Field& field(FieldId id) const { return fields_[id]; }
  [[nodiscard]] std::optional<FieldId> find(std::string_view name) const;

  // Those that are indexed.
  [[nodiscard]] std::vector<FieldId> text_fields() const;
  [[nodiscard]] const std::vector<FieldId>& vector_fields() const { return vector_fields_; }

  [[nodiscard]] const AnalysisSettings& analysis() const;

  // As `GET _mapping` and `GET _settings` give them.
  [[nodiscard]] nlohmann::json mappings_json() const;
  [[nodiscard]] nlohmann::json settings_json() const;

  // Adds what the body of a `PUT _mapping` has. A field that exists can gain sub-fields but not change.
  void merge(const nlohmann::json& mappings);

  // The same fields, scored with another k1 or b.
  [[nodiscard]] Mapping with_similarity(std::optional<float> k1, std::optional<float> b) const;

  // The rest is for reading documents.

  [[nodiscard]] const Property* property(std::string_view path) const;
  [[nodiscard]] const std::vector<FieldId>& joined_fields() const { return joined_fields_; }

  // What to do about a path that has no property. Throws InputError if it runs through a field.
  [[nodiscard]] Dynamic dynamic_at(std::string_view path) const;

  // `kString`, or what dynamic mapping takes this string for.
  [[nodiscard]] ValueKind kind_of_string(std::string_view text) const;

  // Maps a new path by the first template that fits, or else as `type`, a definition in JSON, or else by
  // default. `sample` is its first value. Unlike the other changes, it may leave a part done when it throws.
  void add_dynamic(std::string_view path, ValueKind kind, std::string_view sample,
                   std::string_view type = {});

 private:
  // A property or sub-field as it was defined, without its children. FieldIds follow their order.
  struct Definition {
    std::string path;
    std::string parent;  // The field of which this is a sub-field, if it is one.
    std::string json;
  };

  void merge_root(const nlohmann::json& mappings);
  void merge_properties(const std::string& prefix, const nlohmann::json& properties);
  void merge_property(const std::string& path, const nlohmann::json& definition);
  void define(const std::string& path, const std::string& parent, const nlohmann::json& definition);
  void define_object(const std::string& path, const nlohmann::json& definition);
  void define_field(const std::string& path, const std::string& parent, const nlohmann::json& definition);
  void define_parents(const std::string& path);

  std::shared_ptr<const IndexSettings> settings_;
  std::shared_ptr<const nlohmann::json> root_;  // The top of `mappings`, without `properties`.
  Dynamic dynamic_ = Dynamic::kAdd;
  std::vector<Definition> definitions_;
  std::vector<Field> fields_;
  std::vector<FieldId> joined_fields_;
  std::vector<FieldId> vector_fields_;
  std::map<std::string, FieldId, std::less<>> ids_;
  std::map<std::string, Property, std::less<>> properties_;
};

}  // namespace warpdex
