// Counters that requests update, and Prometheus's text format.
#pragma once

#include <warpdex/device.hpp>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpdex {

enum class RequestKind : uint8_t { kSearch, kWrite, kOther };

class MetricsText {
 public:
  // Begins a metric. `type` is "counter", "gauge" or "histogram".
  MetricsText& describe(std::string_view name, std::string_view type, std::string_view help);

  // `rest` follows the name: a suffix, labels in braces, or both.
  MetricsText& sample(double value, std::string_view rest = "");

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

// Thread-safe.
class Metrics {
 public:
  void count_request(RequestKind kind, int status, std::chrono::nanoseconds duration);
  void count_queries(Device device, size_t queries) { queries_[device == Device::kGpu ? 1 : 0] += queries; }
  void count_writes(size_t writes) { writes_ += writes; }

  void report(MetricsText& out) const;

 private:
  using Counter = std::atomic<uint64_t>;
  static constexpr std::array kBucketSeconds{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                                             0.05,   0.1,     0.25,   0.5,   1.0,    2.5,   10.0};
  struct Requests {
    std::array<Counter, 600> by_status{};
    std::array<Counter, kBucketSeconds.size() + 1> by_duration{};
    Counter nanoseconds = 0;
  };

  std::array<Requests, 3> requests_{};
  std::array<Counter, 2> queries_{};
  Counter writes_ = 0;
};

}  // namespace warpdex
