#include "http/transport/connection.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <cstring>
#include <format>
#include <limits>
#include <utility>

namespace warpdex {
namespace {

using namespace std::chrono_literals;

constexpr ssize_t kNotYet = -2;
constexpr auto kIdleTime = 15min;    // Longer than load balancers and client pools keep a connection.
constexpr auto kTimePerByte = 50us;  // The slowest link that gets a large body through: 20 kB/s.
constexpr timeval kWakeInterval{.tv_sec = 0, .tv_usec = 250'000};

[[noreturn]] void refuse_tls(const char* what, const std::filesystem::path& file) {
  const unsigned long code = ERR_get_error();
  const char* reason =
      ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  throw InputError(std::format("{}: cannot use it as the TLS {}: {}", file.string(), what,
                               reason != nullptr ? reason : "not in PEM format"));
}

}  // namespace

TlsContext::TlsContext(const std::filesystem::path& certificate_chain, const std::filesystem::path& key)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  if (!context_) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(handle(), TLS1_2_VERSION);
  SSL_CTX_set_options(handle(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(handle(), SSL_MODE_ENABLE_PARTIAL_WRITE);
  if (SSL_CTX_use_certificate_chain_file(handle(), certificate_chain.c_str()) != 1) {
    refuse_tls("certificate", certificate_chain);
  }
  if (SSL_CTX_use_PrivateKey_file(handle(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(handle()) != 1) {
    refuse_tls("key of that certificate", key);
  }
}

Connection::Connection(int socket, const TlsContext* tls, std::chrono::milliseconds patience)
    : socket_(socket), patience_(patience) {
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(socket_, SOL_SOCKET, option, &kWakeInterval, sizeof kWakeInterval);
  }
  if (tls == nullptr) return;
  tls_ = SSL_new(tls->handle());
  if (tls_ == nullptr || SSL_set_fd(tls_, socket_) != 1) {
    SSL_free(tls_);
    close(socket_);
    throw std::bad_alloc();
  }
  SSL_set_accept_state(tls_);  // The first read shakes hands.
}

Connection::~Connection() {
  if (tls_ != nullptr && SSL_is_init_finished(tls_) == 1) SSL_shutdown(tls_);
  SSL_free(tls_);

  // Closing a socket with unread input resets it, which could cost the client our last answer.
  shutdown(socket_, SHUT_WR);
  const auto deadline = Clock::now() + 1s;
  while (direction_ != Direction::kNone && Clock::now() < deadline) {
    if (recv(socket_, buffer_.data(), buffer_.size(), 0) <= 0) break;
  }
  close(socket_);
}

bool Connection::await_request(const std::atomic<bool>& stopping) {
  const auto deadline = Clock::now() + (direction_ == Direction::kNone ? patience_ : kIdleTime);
  direction_ = Direction::kNone;
  while (!has_input()) {
    const ssize_t received = receive();
    if (received > 0) break;
    if (received != kNotYet || stopping || Clock::now() > deadline) return false;
  }
  return true;
}

template <class Attempt>
ssize_t Connection::within_deadline(Direction direction, Attempt attempt) {
  if (std::exchange(direction_, direction) != direction) deadline_ = Clock::now() + patience_;
  while (Clock::now() < deadline_) {
    const ssize_t moved = attempt();
    if (moved > 0) deadline_ = std::min(deadline_ + moved * kTimePerByte, Clock::now() + patience_);
    if (moved != kNotYet) return moved;
  }
  return -1;
}

ssize_t Connection::read(char* bytes, size_t size) {
  if (!has_input()) {
    const ssize_t received = within_deadline(Direction::kIn, [&] { return receive(); });
    if (received <= 0) return received;
  }
  size = std::min(size, end_ - next_);
  if (size == 1) {  // Headers are read a byte at a time.
    *bytes = buffer_[next_];
  } else {
    std::memcpy(bytes, buffer_.data() + next_, size);
  }
  next_ += size;
  return static_cast<ssize_t>(size);
}

ssize_t Connection::write(const char* bytes, size_t size) {
  return within_deadline(Direction::kOut, [&] { return send(bytes, size); });
}

ssize_t Connection::receive() {
  const ssize_t received =
      outcome(tls_ != nullptr ? SSL_read(tls_, buffer_.data(), static_cast<int>(buffer_.size()))
                              : recv(socket_, buffer_.data(), buffer_.size(), 0));
  next_ = 0;
  end_ = std::max<ssize_t>(received, 0);
  return received;
}

ssize_t Connection::send(const char* bytes, size_t size) {
  size = std::min<size_t>(size, std::numeric_limits<int>::max());
  return outcome(tls_ != nullptr ? SSL_write(tls_, bytes, static_cast<int>(size))
                                 : ::send(socket_, bytes, size, MSG_NOSIGNAL));
}

ssize_t Connection::outcome(ssize_t returned) const {
  if (returned > 0) return returned;
  if (tls_ == nullptr) return returned < 0 && (errno == EAGAIN || errno == EINTR) ? kNotYet : returned;
  const int error = SSL_get_error(tls_, static_cast<int>(returned));
  ERR_clear_error();
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return kNotYet;
  SSL_set_quiet_shutdown(tls_, 1);
  return error == SSL_ERROR_ZERO_RETURN ? 0 : -1;
}

}  // namespace warpdex
