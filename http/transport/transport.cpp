#include "http/transport/transport.hpp"

#include <httplib.h>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <format>

#include "base/counted.hpp"
#include "base/strings.hpp"

namespace warpdex {
namespace {

// Connections past the limit still get a thread for a moment, to be told so.
constexpr size_t kRefusedConnections = 256;
// Bodies this small are bounded by the number of connections, so searches pass while uploads are refused.
constexpr size_t kUncountedBodyBytes = 65'536;

// httplib's own pool queues a connection behind others that may stay open for hours.
class ThreadForEachConnection final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    const std::scoped_lock lock(mutex_);
    if (running_ >= limits::kConnections + kRefusedConnections) return false;
    try {
      std::thread([this, serve = std::move(serve)]() mutable {
        std::exchange(serve, {})();  // What it holds may be slow to close, so that goes before the lock.
        std::unique_lock last(mutex_);
        --running_;
        std::notify_all_at_thread_exit(ended_, std::move(last));
      }).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++running_;
    return true;
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return running_ == 0; });
  }

 private:
  // An ending thread unlocks before it notifies, and this object may have gone in between.
  template <class T>
  static T& lasting() {
    static T& shared = *new T;
    return shared;
  }

  size_t running_ = 0;
  std::mutex& mutex_ = lasting<std::mutex>();
  std::condition_variable& ended_ = lasting<std::condition_variable>();
};

class ConnectionStream final : public httplib::Stream {
 public:
  explicit ConnectionStream(Connection& connection) : connection_(connection) {}

  ssize_t read(char* bytes, size_t size) override { return connection_.read(bytes, size); }
  ssize_t write(const char* bytes, size_t size) override { return connection_.write(bytes, size); }
  [[nodiscard]] bool is_readable() const override { return connection_.has_input(); }
  [[nodiscard]] bool wait_readable() const override { return true; }
  [[nodiscard]] bool wait_writable() const override { return true; }
  [[nodiscard]] socket_t socket() const override { return connection_.socket(); }
  [[nodiscard]] time_t duration() const override { return 0; }
  void get_remote_ip_and_port(std::string& /*address*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*address*/, int& /*port*/) const override {}

 private:
  Connection& connection_;
};

// A connection, which is counted for as long as it lasts.
struct Client {
  Client(socket_t socket, const TransportOptions& options, std::atomic<size_t>& count)
      : counted(count),
        is_over_limit(counted.add(1) > limits::kConnections),
        connection(socket, options.tls ? &*options.tls : nullptr, options.patience) {}

  Counted counted;
  bool is_over_limit;
  Connection connection;
};

// One request on its way through httplib's callbacks, which all run on its connection's thread.
struct Exchange {
  HttpRequest request;
  bool over_connection_limit = false;
  bool answered = false;
  bool keep_open = false;  // Only when the request was read to its end, so that the next starts cleanly.
};
thread_local Exchange* exchange = nullptr;

std::string_view header(const httplib::Request& from, const std::string& name) {
  const auto found = from.headers.find(name);
  return found == from.headers.end() ? std::string_view() : found->second;
}

void read_head(const httplib::Request& from, HttpRequest& to) {
  to.method = from.method;
  to.target = from.target;
  for (const std::string_view part : split(to.target.substr(0, to.target.find('?')), '/')) {
    to.path.push_back(httplib::decode_path_component(std::string(part)));
  }
  to.parameters.insert(from.params.begin(), from.params.end());
  to.host = header(from, "Host");
  to.origin = header(from, "Origin");
  to.fetch_site = header(from, "Sec-Fetch-Site");
  to.authorization = header(from, "Authorization");
  to.content_type = header(from, "Content-Type");
  const std::string_view length = header(from, "Content-Length");
  to.has_body = (!length.empty() && length != "0") || from.has_header("Transfer-Encoding");
}

// Keeps httplib from acting on what we do not offer: ranges, compressed answers and WebSockets. Its routes
// see a decoded path and give no reader to a GET, so every request with a body takes the same one.
void prepare(httplib::Request& request) {
  read_head(request, exchange->request);
  request.ranges.clear();
  request.headers.erase("Accept-Encoding");
  request.headers.erase("Upgrade");
  if (exchange->request.has_body) {
    request.method = "POST";
    request.path = "/body";
  } else if (!request.has_header("Content-Length")) {
    request.set_header("Content-Length", "0");  // Or it would wait for a body until the client closes.
  }
}

HttpError too_large() {
  return {413, "content_too_long_exception",
          std::format("the request body is over the limit of {} bytes", limits::kRequestBytes)};
}

HttpError unreadable(int status) {
  if (status == 413) return too_large();
  if (status == 415)
    return {status, "illegal_argument_exception", "the Content-Encoding is not gzip or zstd"};
  if (status == 414)
    return {status, "too_long_http_line_exception", "the URL is over the limit of 8192 bytes"};
  return bad_request("the request is not well-formed HTTP, or did not arrive in time");
}

void deliver(HttpResponse from, httplib::Response& to) {
  exchange->answered = true;
  to.status = from.status;
  to.set_content(std::move(from.body), from.content_type);
  for (const auto& [name, value] : from.headers) to.set_header(name, value);
}

}  // namespace

class Transport::Listener final : public httplib::Server {
 public:
  Listener(TransportOptions options, HttpService& service) : options_(std::move(options)), service_(service) {
    new_task_queue = [this] { return threads_ = new ThreadForEachConnection; };
    set_tcp_nodelay(true);
    set_payload_max_length(limits::kRequestBytes);
    // Without the default's SO_REUSEPORT, which would let a second server share the port.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    set_pre_routing_handler(
        [this](const auto& request, auto& response) { return on_head(request, response); });
    Post("/:any", [this](const httplib::Request&, httplib::Response& response,
                         const httplib::ContentReader& reader) { on_body(reader, response); });
    set_error_handler([this](const httplib::Request&, httplib::Response& response) {
      if (exchange->answered) return HandlerResponse::Unhandled;
      refuse(unreadable(response.status), response);
      return HandlerResponse::Handled;
    });
    set_post_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (stopping_ || header(request, "Connection") == "close") exchange->keep_open = false;
      response.headers.erase("Keep-Alive");
      response.headers.erase("Connection");  // httplib would close after every 404 and 429.
      if (!exchange->keep_open) response.set_header("Connection", "close");
    });
    take_port();
  }

  ~Listener() override {
    if (const socket_t socket = svr_sock_.exchange(INVALID_SOCKET); socket != INVALID_SOCKET) close(socket);
  }

  [[nodiscard]] int port() const { return options_.port; }
  [[nodiscard]] size_t connections() const { return connections_; }

  void stop_accepting() {
    if (stopping_.exchange(true)) return;
    wait_until_ready();
    stop();
  }

 private:
  using Clock = std::chrono::steady_clock;

  void take_port() {
    errno = 0;
    const int wanted = options_.port;
    if (wanted == 0) options_.port = bind_to_any_port(options_.host);
    if (wanted == 0 ? options_.port < 0 : !bind_to_port(options_.host, wanted)) {
      throw IoError(std::format("cannot listen on {} port {}: {}", options_.host, wanted,
                                errno != 0 ? std::strerror(errno) : "no such address"));
    }
    ::listen(svr_sock_, SOMAXCONN);  // httplib asked for a backlog of 5.
  }

  bool process_and_close_socket(socket_t socket) override try {
    serve(std::make_shared<Client>(socket, options_, connections_));
    return true;
  } catch (const std::exception&) {
    return false;
  }

  void serve(const std::shared_ptr<Client>& client) try {
    ConnectionStream stream(client->connection);
    const std::function<void(httplib::Request&)> setup = prepare;
    const auto thread_end = Clock::now() + options_.thread_life;
    while (client->connection.await_request(stopping_)) {
      Exchange current{.request = {}, .over_connection_limit = client->is_over_limit};
      exchange = &current;
      bool closed = false;
      const bool answered = process_request(stream, {}, 0, {}, 0, false, closed, setup);
      exchange = nullptr;
      if (!answered || closed || !current.keep_open) return;
      if (Clock::now() >= thread_end && threads_->enqueue([this, client] { serve(client); })) return;
    }
  } catch (const std::exception&) {
    return;  // Out of memory, most likely. Only this client is dropped.
  }

  void refuse(const HttpError& error, httplib::Response& response) {
    deliver(service_.refuse(exchange->request, error), response);
  }

  HandlerResponse on_head(const httplib::Request& head, httplib::Response& response) {
    HttpRequest& request = exchange->request;
    const uint64_t length = head.get_header_value_u64("Content-Length");
    try {
      if (exchange->over_connection_limit) {
        throw overloaded(std::format("the server is at its limit of {} connections", limits::kConnections));
      }
      service_.admit(request);
      if (length > limits::kRequestBytes) throw too_large();
    } catch (const HttpError& error) {
      refuse(error, response);
      return HandlerResponse::Handled;
    }
    if (request.has_body) {
      request.body.reserve(length + HttpRequest::kBodyPadding);
      return HandlerResponse::Unhandled;
    }
    exchange->keep_open = true;
    deliver(service_.answer(request), response);
    return HandlerResponse::Handled;
  }

  void on_body(const httplib::ContentReader& reader, httplib::Response& response) {
    std::string& body = exchange->request.body;
    Counted counted(body_bytes_);
    bool crowded = false;
    exchange->keep_open = reader([&](const char* bytes, size_t size) {
      if (body.size() + size > kUncountedBodyBytes) crowded = counted.add(size) > limits::kBodyBytesInFlight;
      body.append(bytes, size);
      return !crowded;
    });
    if (exchange->keep_open) {
      body.reserve(body.size() + HttpRequest::kBodyPadding);
      deliver(service_.answer(exchange->request), response);
    } else if (crowded) {
      refuse(overloaded(std::format("request bodies are at their limit of {} bytes in all",
                                    limits::kBodyBytesInFlight)),
             response);
    } else {
      response.status = std::max(response.status, 400);  // For the error handler: httplib may clear a body.
    }
  }

  TransportOptions options_;
  HttpService& service_;
  httplib::TaskQueue* threads_ = nullptr;  // httplib owns it, and waits for its threads.
  std::atomic<bool> stopping_ = false;
  std::atomic<size_t> connections_ = 0;
  std::atomic<size_t> body_bytes_ = 0;
};

Transport::Transport(TransportOptions options, HttpService& service)
    : listener_(std::make_unique<Listener>(std::move(options), service)) {}

Transport::~Transport() = default;

int Transport::port() const { return listener_->port(); }
size_t Transport::connections() const { return listener_->connections(); }

void Transport::run() {
  if (!listener_->listen_after_bind()) throw IoError("cannot accept connections any more");
}

void Transport::stop() { listener_->stop_accepting(); }

}  // namespace warpdex
