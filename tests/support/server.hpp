// `warpdex serve` in a process of its own, and a client that sends exactly the bytes it is given.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/program.hpp"

namespace warpdex::testing {

struct Reply {
  int status = 0;  // 0 if the connection ended before a whole answer.
  std::string head;
  std::string body;

  [[nodiscard]] nlohmann::json json() const;
  [[nodiscard]] nlohmann::json at(const std::string& pointer) const;
  [[nodiscard]] std::string error() const;             // "type: reason"
  [[nodiscard]] std::vector<std::string> ids() const;  // Of a search's hits.
};

inline constexpr std::string_view kUsualHeaders = "Host: localhost\r\nContent-Type: application/json\r\n";

// One connection to a port of 127.0.0.1. It makes no assertions, so other threads may use it.
class HttpClient {
 public:
  explicit HttpClient(int port);
  ~HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  // `line` is a method and a target, such as "GET /".
  Reply call(std::string_view line, std::string_view body = {}, std::string_view headers = kUsualHeaders);

  void send(std::string_view bytes) const;
  void finish_sending() const;
  Reply receive(bool has_body = true);

 private:
  bool read_more();

  int socket_;
  std::string received_;
};

// Unless it has ended, it is stopped with SIGTERM, and must then exit with status 0.
class ServerProcess {
 public:
  explicit ServerProcess(const std::filesystem::path& path, const std::vector<std::string>& options = {});
  ~ServerProcess();
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] const Program& program() const { return program_; }

  // On a new connection.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Reply call(std::string_view line, std::string_view body = {},
             std::string_view headers = kUsualHeaders) const {
    return HttpClient(port_).call(line, body, headers);
  }

  // Signal 0 only waits.
  Outcome end(int signal);

 private:
  Program program_;
  int port_ = 0;
  bool ended_ = false;
};

}  // namespace warpdex::testing
