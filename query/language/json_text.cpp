#include "query/language/json_text.hpp"

#include <warpdex/limits.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "text/json_options.hpp"

namespace warpdex {
namespace {

using nlohmann::json;

// The library's own builder would nest without limit and keep the last of two equal keys.
class TreeBuilder {
 public:
  explicit TreeBuilder(json& root) : next_(&root) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*digits*/) { return add(value); }
  bool string(std::string& value) { return add(value); }
  bool binary(json::binary_t& value) { return add(value); }
  bool start_object(size_t /*size*/) { return open(json::value_t::object); }
  bool start_array(size_t /*size*/) { return open(json::value_t::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(std::string& name) {
    const auto [member, added] = open_[depth_ - 1]->get_ref<json::object_t&>().try_emplace(name);
    if (!added) throw ParsingError("the key " + bracketed(name) + " appears twice in one object");
    next_ = &member->second;
    return true;
  }

  static bool parse_error(size_t /*position*/, const std::string& /*token*/, const json::exception& error) {
    // Leaves out the library's error code, and its quotation of the input, which may be huge or not UTF-8.
    std::string_view reason = error.what();
    reason.remove_prefix(reason.find("] ") + 2);
    throw ParsingError("malformed JSON: " +
                       std::string(reason.substr(0, std::min(reason.find("; last read"), kReasonBytes))));
  }

 private:
  static constexpr size_t kReasonBytes = 300;

  json& place() {
    if (++values_ > limits::kJsonValues)
      throw ParsingError("JSON has more values than the limit of " + std::to_string(limits::kJsonValues));
    return depth_ > 0 && open_[depth_ - 1]->is_array() ? open_[depth_ - 1]->emplace_back() : *next_;
  }

  bool add(json value) {
    place() = std::move(value);
    return true;
  }

  bool open(json::value_t type) {
    if (depth_ == limits::kJsonDepth) {
      throw ParsingError("JSON is nested past the limit of " + std::to_string(limits::kJsonDepth) +
                         " levels");
    }
    json* container = &(place() = json(type));
    open_[depth_++] = container;
    return true;
  }

  bool close() {
    --depth_;
    return true;
  }

  std::array<json*, limits::kJsonDepth> open_{};
  size_t depth_ = 0;
  size_t values_ = 0;
  json* next_;
};

// Spelled as Java does, since bucket keys are made of these digits and typed clients expect a fraction.
template <class Float>
void append_float(std::string& out, Float value) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"";
    return;
  }
  const bool plain = value == 0 || (std::abs(value) >= Float{1e-3} && std::abs(value) < Float{1e7});
  std::array<char, 32> buffer{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, format).ptr);
  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits;
  if (!digits.contains('.')) out += ".0";
  if (plain) return;
  out += 'E';
  append_json_integer(out, std::stoi(std::string(text.substr(digits.size() + 1))));
}

}  // namespace

json parse_json(std::string_view text) {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return json::object();
  json root;
  TreeBuilder builder(root);
  json::sax_parse(text, &builder);
  return root;
}

void append_json_string(std::string& out, std::string_view text) {
  const auto plain = [](unsigned char byte) {
    return byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
  };
  if (std::ranges::all_of(text, plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += json(text).dump(-1, ' ', false, json::error_handler_t::replace);
  }
}

void append_json_integer(std::string& out, int64_t value) {
  std::array<char, 24> buffer{};
  out.append(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
}

void append_json_number(std::string& out, float value) { append_float(out, value); }
void append_json_number(std::string& out, double value) { append_float(out, value); }

}  // namespace warpdex
