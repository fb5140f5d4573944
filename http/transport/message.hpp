// Requests and responses as the routes see them, free of the library that carries them.
#pragma once

#include <warpdex/device.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpdex {

struct HttpRequest {
  static constexpr size_t kBodyPadding = 64;  // Spare capacity after a body, for simdjson.

  std::string method;
  std::string_view target;        // As it was sent.
  std::vector<std::string> path;  // Split at each slash and then decoded, so a part may hold one.
  std::map<std::string, std::string, std::less<>> parameters;
  bool has_body = false;
  std::string body;  // Decompressed.
  std::chrono::steady_clock::time_point arrived;

  // Headers, empty where absent.
  std::string_view host;
  std::string_view origin;
  std::string_view fetch_site;
  std::string_view authorization;
  std::string_view content_type;

  // From the path, where the route has a place for them.
  std::string_view index;
  std::string_view name;

  [[nodiscard]] int64_t milliseconds_so_far() const;
  [[nodiscard]] std::optional<std::string_view> parameter(std::string_view key) const;

  // A flag without a value is true. These two throw HttpError for a value of another kind.
  [[nodiscard]] bool flag(std::string_view key, bool otherwise = false) const;
  [[nodiscard]] std::optional<uint64_t> number(std::string_view key) const;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  const char* content_type = "application/json";
  std::vector<std::pair<const char*, const char*>> headers = {};

  void name_device(Device device) {
    headers.emplace_back("X-Warpdex-Device", device == Device::kGpu ? "gpu" : "cpu");
  }
};

// A refusal, with OpenSearch's name for its kind.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, std::string type, const std::string& reason)
      : std::runtime_error(reason), status_(status), type_(std::move(type)) {}

  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] const std::string& type() const { return type_; }

 private:
  int status_;
  std::string type_;
};

inline HttpError bad_request(const std::string& reason) {
  return {400, "illegal_argument_exception", reason};
}
inline HttpError overloaded(const std::string& reason) {
  return {429, "rejected_execution_exception", reason};
}

// For answers that repeat what a request asks: throws HttpError once `body` is past the limit.
void check_response_size(const std::string& body);

// The lines of a body, without their ends.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool only_blanks_left() const { return is_blank(rest_); }
  [[nodiscard]] size_t number() const { return number_; }  // Of the last one taken, from 1.
  std::string_view next();

  static bool is_blank(std::string_view text) {
    return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
  }

 private:
  std::string_view rest_;
  size_t number_ = 0;
};

}  // namespace warpdex
