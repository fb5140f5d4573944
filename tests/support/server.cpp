#include "tests/support/server.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <cstring>
#include <thread>

namespace warpdex::testing {
namespace {

std::vector<std::string> serve_arguments(const std::filesystem::path& path,
                                         const std::vector<std::string>& options) {
  std::vector<std::string> arguments{"serve", path, "--port", "0"};
  arguments.append_range(options);
  return arguments;
}

}  // namespace

nlohmann::json Reply::json() const { return nlohmann::json::parse(body); }

nlohmann::json Reply::at(const std::string& pointer) const {
  const nlohmann::json whole = json();
  const nlohmann::json::json_pointer place(pointer);
  if (!whole.contains(place)) throw std::runtime_error("no " + pointer + " in " + body);
  return whole.at(place);
}

std::string Reply::error() const {
  const nlohmann::json cause = at("/error/root_cause/0");
  return cause["type"].get<std::string>() + ": " + cause["reason"].get<std::string>();
}

std::vector<std::string> Reply::ids() const {
  std::vector<std::string> found;
  for (const nlohmann::json& hit : at("/hits/hits")) found.push_back(hit["_id"]);
  return found;
}

HttpClient::HttpClient(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = 120, .tv_usec = 0};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  std::ignore =
      connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address);  // Or no reply comes.
}

HttpClient::~HttpClient() { close(socket_); }

Reply HttpClient::call(std::string_view line, std::string_view body, std::string_view headers) {
  std::string request = std::string(line).append(" HTTP/1.1\r\n").append(headers);
  if (!body.empty()) request += "Content-Length: " + std::to_string(body.size()) + "\r\n";
  send(request.append("\r\n").append(body));
  return receive(!line.starts_with("HEAD"));
}

void HttpClient::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent <= 0) return;
    bytes.remove_prefix(sent);
  }
}

void HttpClient::finish_sending() const { shutdown(socket_, SHUT_WR); }

bool HttpClient::read_more() {
  std::array<char, 16384> buffer{};
  const ssize_t size = recv(socket_, buffer.data(), buffer.size(), 0);
  if (size > 0) received_.append(buffer.data(), size);
  return size > 0;
}

Reply HttpClient::receive(bool has_body) {
  while (!received_.contains("\r\n\r\n")) {
    if (!read_more()) return {};
  }
  const std::string head = received_.substr(0, received_.find("\r\n\r\n") + 4);
  constexpr std::string_view kLength = "Content-Length:";
  const char* header = strcasestr(head.c_str(), kLength.data());
  const size_t length = has_body && header != nullptr ? std::stoul(header + kLength.size()) : 0;
  while (received_.size() < head.size() + length) {
    if (!read_more()) return {};
  }
  Reply reply{.status = std::stoi(head.substr(head.find(' '))),
              .head = head,
              .body = received_.substr(head.size(), length)};
  received_.erase(0, head.size() + length);
  return reply;
}

ServerProcess::ServerProcess(const std::filesystem::path& path, const std::vector<std::string>& options)
    : program_(serve_arguments(path, options)) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    const std::string log = program_.err_so_far();
    if (const size_t line = log.find("listening on"); line != std::string::npos) {
      port_ = std::stoi(log.substr(log.rfind(':', log.find(" (", line)) + 1));
      return;
    }
    if (!program_.running()) throw std::runtime_error("the server did not start: " + program_.err_so_far());
  }
}

ServerProcess::~ServerProcess() {
  if (ended_) return;
  const Outcome outcome = end(SIGTERM);
  INFO(outcome.err);
  CHECK(outcome.status == 0);
}

Outcome ServerProcess::end(int signal) {
  ended_ = true;
  program_.signal(signal);
  return program_.wait();
}

}  // namespace warpdex::testing
