#include "http/message.hpp"

#include <warpdex/limits.hpp>

#include <charconv>
#include <format>

namespace warpdex {

int64_t HttpRequest::milliseconds_so_far() const {
  return (std::chrono::steady_clock::now() - arrived) / std::chrono::milliseconds(1);
}

std::optional<std::string_view> HttpRequest::parameter(std::string_view key) const {
  const auto found = parameters.find(key);
  if (found == parameters.end()) return std::nullopt;
  return found->second;
}

bool HttpRequest::flag(std::string_view key, bool otherwise) const {
  const auto value = parameter(key);
  if (!value) return otherwise;
  if (value->empty() || *value == "true") return true;
  if (*value == "false") return false;
  throw bad_request(std::format("parameter [{}] is [{}], not true or false", key, *value));
}

std::optional<uint64_t> HttpRequest::number(std::string_view key) const {
  const auto value = parameter(key);
  if (!value) return std::nullopt;
  uint64_t parsed = 0;
  const char* last = value->data() + value->size();
  if (const auto [end, error] = std::from_chars(value->data(), last, parsed);
      error != std::errc{} || end != last) {
    throw bad_request(std::format("parameter [{}] is [{}], not a whole number", key, *value));
  }
  return parsed;
}

void check_response_size(const std::string& body) {
  if (body.size() <= limits::kResponseBytes) return;
  throw bad_request(
      std::format("the answer is over the limit of {} bytes; ask for less", limits::kResponseBytes));
}

std::string_view Lines::next() {
  std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
  if (line.ends_with('\r')) line.remove_suffix(1);
  ++number_;
  return line;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find(separator));
    if (!piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
  }
  return pieces;
}

}  // namespace warpdex
