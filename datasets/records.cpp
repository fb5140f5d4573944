#include "datasets/records.hpp"

#include <simdjson.h>
#include <warpdex/limits.hpp>

#include <format>

#include "base/ascii.hpp"

namespace warpdex {

void Records::clear() {
  sources.clear();
  lines.clear();
  faults.clear();
  line_count = 0;
  are_rows = false;
}

void Records::add(std::string_view source, size_t line) {
  if (source.size() > limits::kRecordBytes) {
    faults.push_back({line, std::format("the record is past the limit of {} bytes", limits::kRecordBytes)});
  } else if (!simdjson::validate_utf8(source)) {
    faults.push_back({line, "the text is not UTF-8; name its encoding, as in --encoding windows-1252"});
  } else {
    sources.push_back(source);
    lines.push_back(line);
  }
}

struct ObjectWriter::Builder {
  simdjson::builder::string_builder text;

  void add_key(std::string_view key) {
    text.append_raw(text.size() == 0 ? "{" : ",");
    text.escape_and_append_with_quotes(key);
    text.append_colon();
  }
};

ObjectWriter::ObjectWriter() : builder_(std::make_unique<Builder>()) {}

ObjectWriter::~ObjectWriter() = default;

void ObjectWriter::add_string(std::string_view key, std::string_view text) const {
  builder_->add_key(key);
  builder_->text.escape_and_append_with_quotes(text);
}

void ObjectWriter::add_json(std::string_view key, std::string_view json) const {
  builder_->add_key(key);
  builder_->text.append_raw(json);
}

void ObjectWriter::finish(Records& records, size_t line) const {
  builder_->text.append_raw(builder_->text.size() == 0 ? "{}" : "}");
  records.add(builder_->text.view().value(), line);
  builder_->text.clear();
}

std::string_view trim_blanks(std::string_view text) {
  for (size_t size = 0; size != text.size();) {
    size = (text = trim(text)).size();
    for (const std::string_view blank : {"\u00A0", "\uFEFF"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

}  // namespace warpdex
