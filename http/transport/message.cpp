#include "http/transport/message.hpp"

#include <warpdex/limits.hpp>

#include <format>

#include "base/numbers.hpp"
#include "base/strings.hpp"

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
  const std::optional<uint64_t> parsed = to_number<uint64_t>(*value);
  if (!parsed) {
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
  std::string_view line = take_line(rest_);
  if (line.ends_with('\r')) line.remove_suffix(1);
  ++number_;
  return line;
}

}  // namespace warpdex
