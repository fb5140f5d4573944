// HTTP itself, on cpp-httplib: a thread for each connection, and bounds on what all of them can hold.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "http/transport/connection.hpp"
#include "http/transport/message.hpp"

namespace warpdex {

// What the transport serves. It is called from many threads, and throws nothing but from `admit`.
class HttpService {
 public:
  virtual ~HttpService() = default;

  // Throws HttpError to refuse a request before its body is read.
  virtual void admit(const HttpRequest& request) = 0;
  virtual HttpResponse answer(HttpRequest& request) = 0;
  virtual HttpResponse refuse(const HttpRequest& request, const HttpError& error) = 0;
};

struct TransportOptions {
  std::string host = "127.0.0.1";
  int port = 9200;  // 0 for any that is free.
  std::optional<TlsContext> tls;
  std::chrono::milliseconds patience = std::chrono::seconds(30);  // With a client in mid-message.

  // A busy connection moves to a new thread this often. A thread's stack, buffers and cache of freed memory
  // only grow, and there may be thousands of threads.
  std::chrono::milliseconds thread_life = std::chrono::seconds(10);
};

class Transport {
 public:
  // Takes the port, or throws IoError.
  Transport(TransportOptions options, HttpService& service);
  ~Transport();
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  [[nodiscard]] int port() const;
  [[nodiscard]] size_t connections() const;

  // Serves until `stop`, and returns when every request that had begun has its answer.
  void run();
  void stop();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace warpdex
