#include "index/mapping/document_parser.hpp"

#include <simdjson.h>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <format>
#include <memory_resource>

#include "base/ascii.hpp"
#include "index/mapping/values.hpp"
#include "index/mapping/vector_terms.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr uint64_t kPositionLimit = uint64_t{1} << 31;

size_t utf16_length(std::string_view text) {
  size_t units = 0;
  for (const char each : text) {
    const auto byte = static_cast<uint8_t>(each);
    units += ((byte & 0xC0) != 0x80 ? 1 : 0) + (byte >= 0xF0 ? 1 : 0);
  }
  return units;
}

bool is_too_long(const Field& field, std::string_view keyword) {
  return keyword.size() > field.ignore_above && utf16_length(keyword) > field.ignore_above;
}

std::string_view explain(simdjson::error_code error) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return "it is not UTF-8";
    case simdjson::UNESCAPED_CHARS:
      return "a string holds a tab, line break or other control character that is not escaped";
    case simdjson::UNCLOSED_STRING:
      return "a string has no closing quote";
    case simdjson::STRING_ERROR:
      return "a string has a wrong backslash escape";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
    case simdjson::TRAILING_CONTENT:
      return "it does not end where its object does";
    case simdjson::TAPE_ERROR:
      return "a comma, colon, bracket or double quote is missing or out of place";
    case simdjson::EMPTY:
      return "it is empty";
    default:
      return "a value is not a string in double quotes, a number, true, false or null";
  }
}

}  // namespace

// Flattens a source into leaves. Visiting every value is also what validates it.
struct DocumentParser::Reader {
  ondemand::parser parser;
  std::string padded;
  std::pmr::monotonic_buffer_resource paths;
  size_t path_bytes = 0;
  std::string_view last_path;
  std::vector<Leaf>* leaves = nullptr;

  void read(std::string_view source) {
    if (padded.size() < source.size() + simdjson::SIMDJSON_PADDING) {
      padded.resize(source.size() + simdjson::SIMDJSON_PADDING);
    }
    std::ranges::copy(source, padded.data());
    last_path = {};
    if (std::exchange(path_bytes, 0) > 0) paths.release();
    ondemand::document document = parser.iterate(padded.data(), source.size(), padded.size());
    if (document.type() != ondemand::json_type::object) throw InputError("a document must be a JSON object");
    visit_members(document.get_object(), {}, 1);
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  }

  void visit_members(ondemand::object object, std::string_view path, size_t depth) {
    for (auto member : object) {
      const std::string_view key = member.unescaped_key(true);
      visit(member.value(), depth == 1 ? key : child_path(path, key), depth);
    }
  }

  std::string_view child_path(std::string_view parent, std::string_view key) {
    const size_t size = parent.size() + 1 + key.size();
    path_bytes += size;
    if (path_bytes > limits::kRecordBytes) {
      throw InputError(
          std::format("a document's dotted paths are past the limit of {} bytes", limits::kRecordBytes));
    }
    char* path = static_cast<char*>(paths.allocate(size, 1));
    std::ranges::copy(parent, path);
    path[parent.size()] = '.';
    std::ranges::copy(key, path + parent.size() + 1);
    return {path, size};
  }

  void visit(ondemand::value value, std::string_view path, size_t depth) {
    const auto add = [&](Leaf::Type type, std::string_view text) {
      leaves->push_back({.type = type, .path = path, .text = text});
    };
    last_path = path;
    const ondemand::json_type type = value.type();
    if ((type == ondemand::json_type::object || type == ondemand::json_type::array) &&
        depth >= limits::kJsonDepth) {
      throw InputError(
          std::format("a document is past the limit of {} levels of nesting", limits::kJsonDepth));
    }
    switch (type) {
      case ondemand::json_type::object: {
        const size_t place = leaves->size();
        add(Leaf::Type::kObject, {});
        visit_members(value.get_object(), path, depth + 1);
        (*leaves)[place].inside = static_cast<uint32_t>(leaves->size() - place - 1);
        break;
      }
      case ondemand::json_type::array:
        for (auto element : value.get_array()) visit(element.value(), path, depth + 1);
        break;
      case ondemand::json_type::string:
        add(Leaf::Type::kString, value.get_string(true));
        break;
      case ondemand::json_type::number:
        add(Leaf::Type::kNumber, trim(value.raw_json_token()));
        static_cast<void>(value.get_double().value());
        break;
      case ondemand::json_type::boolean:
        add(Leaf::Type::kBoolean, value.get_bool().value() ? "true" : "false");
        break;
      default:
        if (type != ondemand::json_type::null || !value.is_null().value()) {
          throw simdjson::simdjson_error(simdjson::INCORRECT_TYPE);
        }
        add(Leaf::Type::kNull, {});
    }
  }
};

void ParsedDocuments::clear() {
  values.clear();
  fields.clear();
  ends.clear();
}

ValueKind kind_of_leaf(const Mapping& mapping, const Leaf& leaf) {
  switch (leaf.type) {
    case Leaf::Type::kObject:
      return ValueKind::kObject;
    case Leaf::Type::kBoolean:
      return ValueKind::kBoolean;
    case Leaf::Type::kNumber:
      return leaf.text.find_first_of(".eE") == std::string_view::npos ? ValueKind::kInteger
                                                                      : ValueKind::kFloat;
    default:
      return mapping.kind_of_string(leaf.text);
  }
}

DocumentParser::DocumentParser() : reader_(std::make_unique<Reader>()) { reader_->leaves = &leaves_; }

DocumentParser::~DocumentParser() = default;

void DocumentParser::read(std::string_view source) {
  if (source.size() > limits::kRecordBytes) {
    throw InputError(std::format("a document is past the limit of {} bytes", limits::kRecordBytes));
  }
  leaves_.clear();
  try {
    reader_->read(source);
  } catch (const simdjson::simdjson_error& error) {
    const std::string place =
        reader_->last_path.empty() ? "" : ", at or after " + bracketed(reader_->last_path);
    throw InputError(std::format("the document is not valid JSON: {}{}", explain(error.error()), place));
  }
}

size_t DocumentParser::resolve(const Mapping& mapping, size_t first) {
  for (size_t index = first; index < leaves_.size(); ++index) {
    Leaf& leaf = leaves_[index];
    leaf.property = mapping.property(leaf.path);
    if (leaf.property != nullptr && leaf.property->kind == Property::Kind::kVector) index += leaf.inside;
    if (leaf.property != nullptr || leaf.path == "_id" || leaf.path.starts_with("_id.")) continue;
    const Dynamic dynamic = mapping.dynamic_at(leaf.path);
    if (dynamic == Dynamic::kRefuse) {
      throw InputError(
          std::format("the mapping is strict, and does not have the field {}", bracketed(leaf.path)));
    }
    if (dynamic == Dynamic::kAdd && leaf.type != Leaf::Type::kNull) return index;
  }
  return leaves_.size();
}

void DocumentParser::add_value(const Field& field, FieldId id, const Leaf& leaf) {
  const bool is_number = field.type == FieldType::kInteger || field.type == FieldType::kFloat;
  const bool is_null = leaf.type == Leaf::Type::kNull ||
                       (leaf.text.empty() && (is_number ? field.coerce : field.type == FieldType::kDate));
  if (is_null && !field.null_value) return;
  const std::string_view text = is_null ? *field.null_value : leaf.text;
  if (field.type == FieldType::kText || field.type == FieldType::kKeyword) {
    if (!is_too_long(field, text)) values_.push_back({.field = id, .text = text, .made = {}});
    return;
  }
  std::optional<std::string> term;
  if (field.coerce || leaf.type != Leaf::Type::kString) term = term_of_value(field, text);
  if (term) {
    values_.push_back({.field = id, .text = {}, .made = std::move(*term)});
  } else if (!field.ignore_malformed) {
    const bool is_date = field.type == FieldType::kDate;
    throw InputError(std::format("field [{}] of type [{}] cannot take the value {}{}", field.name,
                                 field.type_name, bracketed(text),
                                 is_date ? ", as its format is " + field.date_format.specification() : ""));
  }
}

void DocumentParser::append_to(ParsedDocuments& documents, const Mapping& mapping) {
  values_.clear();
  for (const Leaf& leaf : leaves_) {
    if (leaf.property == nullptr || leaf.property->kind >= Property::Kind::kVector) continue;
    const bool is_object = leaf.type == Leaf::Type::kObject;
    if (is_object != (leaf.property->kind == Property::Kind::kObject) && leaf.type != Leaf::Type::kNull) {
      throw InputError(is_object
                           ? std::format("field [{}] holds values, so it cannot take an object", leaf.path)
                           : std::format("field [{}] is an object, so it cannot take the value {}", leaf.path,
                                         bracketed(leaf.text)));
    }
    for (const FieldId id : leaf.property->fields) add_value(mapping.field(id), id, leaf);
  }

  for (const FieldId id : mapping.vector_fields()) {
    read_vector_terms(mapping.field(id), leaves_, [&](std::string_view term, uint32_t code) {
      std::string& made = values_.emplace_back(id, std::string_view(), std::string(term)).made;
      if (code != 0) append_code(made, code);
    });
  }

  uint64_t positions = 0;
  for (const Value& value : values_) {
    const Field& field = mapping.field(value.field);
    if (!field.positions) continue;
    if (positions >= kPositionLimit) {
      throw InputError(
          std::format("field [{}] is past the limit of {} positions", field.name, kPositionLimit));
    }
    positions += field.position_gap + value.text.size();
  }

  for (const Value& value : values_) {
    documents.values.push_back(value.made.empty() ? value.text : value.made);
    documents.fields.push_back(value.field);
  }
  for (const FieldId id : mapping.joined_fields()) {
    if (!join(mapping.field(id), joined_)) continue;
    documents.values.push_back(joined_);
    documents.fields.push_back(id);
  }
  documents.ends.push_back(documents.fields.size());
}

bool DocumentParser::join(const Field& field, std::string& text) const {
  text.clear();
  bool found = false;
  for (const std::string& key : field.source_paths) {
    for (const Leaf& leaf : leaves_) {
      if (leaf.type < Leaf::Type::kString || !equal_ignoring_case(leaf.path, key)) continue;
      if (std::exchange(found, true)) text += '\n';
      text += leaf.text;
    }
  }
  return found;
}

std::vector<std::string> DocumentParser::values_of_text(const Field& field) const {
  std::vector<std::string> values;
  if (field.joined) {
    if (std::string text; join(field, text)) values.push_back(std::move(text));
    return values;
  }
  for (const Leaf& leaf : leaves_) {
    if (leaf.type >= Leaf::Type::kString && leaf.path == field.source_paths.front())
      values.emplace_back(leaf.text);
  }
  return values;
}

void check_id(std::string_view id) {
  if (id.empty()) throw InputError("an id cannot be empty");
  if (id.size() > limits::kIdBytes) {
    throw InputError(std::format("the id {} is past the limit of {} bytes", bracketed(id), limits::kIdBytes));
  }
}

}  // namespace warpdex
