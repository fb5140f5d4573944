#include "query/language/source_filter.hpp"

#include <simdjson.h>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/ascii.hpp"
#include "base/strings.hpp"
#include "query/language/json_text.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

namespace ondemand = simdjson::ondemand;

// Whether a pattern names the path or an object above it.
bool covers(const std::vector<std::string>& patterns, std::string_view path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    for (size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
      if (matches_pattern(pattern, path.substr(0, dot))) return true;
    }
    return matches_pattern(pattern, path);
  });
}

// Whether a pattern could name something beneath the path.
bool reaches_into(const std::vector<std::string>& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    const size_t star = pattern.find('*');
    if (star <= path.size()) return path.starts_with(pattern.substr(0, star));
    return pattern.starts_with(path + '.');
  });
}

class Copier {
 public:
  Copier(std::string& out, const SourceFilter& filter) : out_(out), filter_(filter) {}

  // This and the two below return whether they found anything to keep.
  bool copy_members(ondemand::object object, const std::string& prefix) {
    out_ += '{';
    const size_t start = out_.size();
    for (ondemand::field member : object) {
      const std::string_view key = member.unescaped_key();
      const std::string path = prefix + std::string(key);
      if (covers(filter_.excludes, path)) continue;
      const bool included = filter_.includes.empty() || covers(filter_.includes, path);
      if (!included && !reaches_into(filter_.includes, path)) continue;
      const size_t before = out_.size();
      if (before > start) out_ += ',';
      append_json_string(out_, key);
      out_ += ':';
      if (included && !reaches_into(filter_.excludes, path)) {
        out_ += trim(member.value().raw_json().value());
      } else if (!copy_value(member.value(), path, included) && !included) {
        out_.resize(before);
      }
    }
    out_ += '}';
    return out_.size() > start + 1;
  }

 private:
  bool copy_elements(ondemand::array array, const std::string& path, bool included) {
    out_ += '[';
    const size_t start = out_.size();
    for (ondemand::value element : array) {
      const size_t before = out_.size();
      if (before > start) out_ += ',';
      if (!copy_value(element, path, included)) out_.resize(before);
    }
    out_ += ']';
    return out_.size() > start + 1;
  }

  bool copy_value(ondemand::value value, const std::string& path, bool included) {
    if (value.type() == ondemand::json_type::object) return copy_members(value.get_object(), path + '.');
    if (value.type() == ondemand::json_type::array) return copy_elements(value.get_array(), path, included);
    out_ += trim(value.raw_json_token());
    return included;
  }

  std::string& out_;
  const SourceFilter& filter_;
};

}  // namespace

SourceFilter parse_source_filter(const nlohmann::json& value) {
  SourceFilter filter;
  if (value.is_boolean()) {
    filter.enabled = value.get<bool>();
  } else if (value.is_object()) {
    JsonOptions options(value, "_source");
    filter.includes = options.texts(value.contains("include") ? "include" : "includes");
    filter.excludes = options.texts(value.contains("exclude") ? "exclude" : "excludes");
    options.finish();
  } else {
    for (const auto& pattern : one_or_many(value)) filter.includes.push_back(scalar_text(pattern, "_source"));
  }
  check_pattern_count(std::max(filter.includes.size(), filter.excludes.size()));
  return filter;
}

void append_source(std::string& out, std::string_view source, const SourceFilter& filter) {
  if (filter.includes.empty() && filter.excludes.empty()) {
    out += source;
    return;
  }
  thread_local ondemand::parser parser;
  thread_local std::string padded;
  padded.reserve(source.size() + simdjson::SIMDJSON_PADDING);
  padded = source;
  try {
    ondemand::document document = parser.iterate(padded.data(), padded.size(), padded.capacity());
    Copier(out, filter).copy_members(document.get_object(), "");
  } catch (const simdjson::simdjson_error& error) {
    throw CorruptIndexError(std::string("a stored document is not JSON: ") + error.what());
  }
}

void check_pattern_count(size_t count) {
  if (count > limits::kFields) {
    throw InputError("a list of fields is longer than the limit of " + std::to_string(limits::kFields));
  }
}

}  // namespace warpdex
