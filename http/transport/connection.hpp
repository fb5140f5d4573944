// One client's socket, plain or under TLS, with the time limits that keep a slow client from holding it.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>

struct ssl_st;
struct ssl_ctx_st;

namespace warpdex {

class TlsContext {
 public:
  // Both files are PEM. Throws InputError.
  TlsContext(const std::filesystem::path& certificate_chain, const std::filesystem::path& key);

  [[nodiscard]] ssl_ctx_st* handle() const { return context_.get(); }

 private:
  std::shared_ptr<ssl_ctx_st> context_;
};

// Reads and writes block, so a small request and its answer take one system call each.
class Connection {
 public:
  // Takes the socket. `tls` may be null. A message may take `patience`, and longer the longer it is.
  Connection(int socket, const TlsContext* tls, std::chrono::milliseconds patience);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Waits for a request to begin. False if the client has gone or stayed silent, or once `stopping` is set.
  bool await_request(const std::atomic<bool>& stopping);

  // These return how many bytes they moved: 0 at the end of input, -1 on an error or when time is up.
  ssize_t read(char* bytes, size_t size);
  ssize_t write(const char* bytes, size_t size);

  [[nodiscard]] bool has_input() const { return next_ != end_; }
  [[nodiscard]] int socket() const { return socket_; }

 private:
  using Clock = std::chrono::steady_clock;
  enum class Direction : uint8_t { kNone, kIn, kOut };

  // One attempt each, which may also end in kNotYet.
  ssize_t receive();
  ssize_t send(const char* bytes, size_t size);
  [[nodiscard]] ssize_t outcome(ssize_t returned) const;

  template <class Attempt>
  ssize_t within_deadline(Direction direction, Attempt attempt);

  int socket_;
  ssl_st* tls_ = nullptr;
  std::chrono::milliseconds patience_;
  Direction direction_ = Direction::kNone;
  Clock::time_point deadline_;
  size_t next_ = 0;
  size_t end_ = 0;
  std::array<char, 16384> buffer_{};
};

}  // namespace warpdex
