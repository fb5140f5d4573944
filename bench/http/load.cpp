#include "bench/http/load.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <deque>
#include <format>
#include <future>
#include <system_error>
#include <thread>

namespace warpdex::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr int kPatienceMilliseconds = 60'000;

template <class Result>
Result checked(Result result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

class Descriptor {
 public:
  Descriptor(int number, const char* action) : number_(checked(number, action)) {}
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

class Client {
 public:
  Client(uint16_t port, int poller) : socket_(socket(AF_INET, SOCK_STREAM, 0), "socket") {
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
    checked(connect(socket_.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "connect");
    const int yes = 1;
    const timeval patience{.tv_sec = kPatienceMilliseconds / 1000, .tv_usec = 0};
    setsockopt(socket_.number(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    setsockopt(socket_.number(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    epoll_event event{.events = EPOLLIN, .data = {.ptr = this}};
    checked(epoll_ctl(poller, EPOLL_CTL_ADD, socket_.number(), &event), "epoll_ctl");
  }

  void send(std::string_view request) {
    sent_at_ = Clock::now();
    answer_.clear();
    length_ = 0;
    while (!request.empty()) {
      request.remove_prefix(
          checked(::send(socket_.number(), request.data(), request.size(), MSG_NOSIGNAL), "send"));
    }
  }

  // Reads what has come, and says whether the answer is now whole.
  bool receive(std::span<char> buffer) {
    const ssize_t received = checked(recv(socket_.number(), buffer.data(), buffer.size(), 0), "recv");
    if (received == 0) throw std::runtime_error("the server closed a connection");
    answer_.append(buffer.data(), received);
    if (length_ == 0) {
      const size_t head = answer_.find("\r\n\r\n");
      if (head == std::string::npos) return false;
      constexpr std::string_view kHeader = "\ncontent-length:";
      const char* header = strcasestr(answer_.c_str(), kHeader.data());
      if (header == nullptr) throw std::runtime_error("an answer has no Content-Length");
      length_ = head + 4 + std::strtoull(header + kHeader.size(), nullptr, 10);
    }
    return answer_.size() >= length_;
  }

  [[nodiscard]] std::string_view answer() const { return answer_; }
  [[nodiscard]] Clock::time_point sent_at() const { return sent_at_; }

 private:
  Descriptor socket_;
  std::string answer_;
  size_t length_ = 0;
  Clock::time_point sent_at_;
};

struct Run {
  const Load& load;
  Clock::time_point start = Clock::now();
  std::atomic<uint64_t> sent = 0;

  bool send_next(Client& client) {
    const uint64_t number = sent++;
    if (!load.repeats && number >= load.requests.size()) return false;
    if (load.requests_per_second > 0) {
      std::this_thread::sleep_until(start + Seconds(static_cast<double>(number) / load.requests_per_second));
    }
    if (Clock::now() >= start + load.warm_up + load.duration) return false;
    client.send(load.requests[number % load.requests.size()]);
    return true;
  }

  void record(const Client& client, Measurement& measurement) const {
    const std::string_view answer = client.answer();
    const bool refused = answer.starts_with("HTTP/1.1 429");
    if (!refused && (!answer.starts_with("HTTP/1.1 2") || !answer.contains(load.expected))) {
      throw std::runtime_error(std::format("a bad answer: {:.600}", answer));
    }
    const auto now = Clock::now();
    if (now < start + load.warm_up) return;
    measurement.seconds = Seconds(now - start - load.warm_up).count();
    if (refused) {
      ++measurement.refused;
    } else {
      measurement.milliseconds.push_back(
          std::chrono::duration<float, std::milli>(now - client.sent_at()).count());
    }
  }

  Measurement drive(int connections) {
    const Descriptor poller(epoll_create1(0), "epoll_create1");
    std::deque<Client> clients;
    for (int made = 0; made < connections; ++made) clients.emplace_back(load.port, poller.number());
    auto waiting = std::ranges::count_if(clients, [&](Client& client) { return send_next(client); });

    Measurement measurement;
    std::vector<char> buffer(1 << 18);
    std::array<epoll_event, 256> events{};
    while (waiting > 0) {
      const int ready = checked(
          epoll_wait(poller.number(), events.data(), events.size(), kPatienceMilliseconds), "epoll_wait");
      if (ready == 0) throw std::runtime_error("the server does not answer");
      for (const epoll_event& event : std::span(events).first(ready)) {
        Client& client = *static_cast<Client*>(event.data.ptr);
        if (!client.receive(buffer)) continue;
        record(client, measurement);
        if (!send_next(client)) --waiting;
      }
    }
    return measurement;
  }
};

}  // namespace

std::string http_request(std::string_view method, std::string_view path, std::string_view body) {
  return std::format(
             "{} {} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: "
             "{}\r\n\r\n",
             method, path, body.size())
      .append(body);
}

Measurement measure(const Load& load) {
  Run run{.load = load};
  const int threads = std::min(load.threads, load.connections);
  std::vector<std::future<Measurement>> parts;
  parts.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    parts.push_back(std::async(std::launch::async, &Run::drive, &run, (load.connections + thread) / threads));
  }
  Measurement whole;
  for (auto& future : parts) {
    const Measurement part = future.get();
    whole.seconds = std::max(whole.seconds, part.seconds);
    whole.refused += part.refused;
    whole.milliseconds.append_range(part.milliseconds);
  }
  std::ranges::sort(whole.milliseconds);
  return whole;
}

}  // namespace warpdex::bench
