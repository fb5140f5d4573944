// Sends prepared requests to a server on loopback as fast as it answers, at little cost in CPU.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpdex::bench {

struct Load {
  uint16_t port = 0;
  std::vector<std::string> requests;  // Whole, with their headers. They are sent in turn.
  bool repeats = true;                // Otherwise the run ends early when each has been sent.
  std::string_view expected;          // Text that a good answer holds.
  int connections = 1;
  int threads = 1;
  double requests_per_second = 0;  // 0 for no limit.
  std::chrono::duration<double> warm_up{0};
  std::chrono::duration<double> duration{5};
};

struct Measurement {
  double seconds = 0;
  std::vector<float> milliseconds;  // Of each good answer, sorted.
  uint64_t refused = 0;             // With a 429.
};

std::string http_request(std::string_view method, std::string_view path, std::string_view body);

// Throws on any answer but a good one or a 429, and when one is a minute late.
Measurement measure(const Load& load);

}  // namespace warpdex::bench
