#include "http/metrics.hpp"

#include <algorithm>
#include <format>

namespace warpdex {
namespace {

constexpr std::array kKindNames{"search", "write", "other"};

}  // namespace

MetricsText& MetricsText::describe(std::string_view name, std::string_view type, std::string_view help) {
  name_ = std::format("warpdex_{}", name);
  text_ += std::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  return *this;
}

MetricsText& MetricsText::sample(double value, std::string_view rest) {
  text_ += std::format("{}{} {:.15g}\n", name_, rest, value);
  return *this;
}

void Metrics::count_request(RequestKind kind, int status, std::chrono::nanoseconds duration) {
  Requests& requests = requests_[static_cast<size_t>(kind)];
  const double seconds = std::chrono::duration<double>(duration).count();
  ++requests.by_status.at(status);
  ++requests.by_duration[std::ranges::lower_bound(kBucketSeconds, seconds) - kBucketSeconds.begin()];
  requests.nanoseconds += duration.count();
}

void Metrics::report(MetricsText& out) const {
  out.describe("requests_total", "counter", "HTTP requests answered.");
  for (size_t kind = 0; kind < requests_.size(); ++kind) {
    for (size_t status = 0; status < requests_[kind].by_status.size(); ++status) {
      const uint64_t count = requests_[kind].by_status[status];
      if (count > 0) out.sample(count, std::format(R"({{kind="{}",status="{}"}})", kKindNames[kind], status));
    }
  }

  out.describe("request_seconds", "histogram", "Time from a request's last byte until its answer is ready.");
  for (size_t kind = 0; kind < requests_.size(); ++kind) {
    uint64_t so_far = 0;
    for (size_t bucket = 0; bucket <= kBucketSeconds.size(); ++bucket) {
      so_far += requests_[kind].by_duration[bucket];
      const std::string bound =
          bucket < kBucketSeconds.size() ? std::format("{:g}", kBucketSeconds[bucket]) : "+Inf";
      out.sample(so_far, std::format(R"(_bucket{{kind="{}",le="{}"}})", kKindNames[kind], bound));
    }
    out.sample(requests_[kind].nanoseconds * 1e-9, std::format(R"(_sum{{kind="{}"}})", kKindNames[kind]));
    out.sample(so_far, std::format(R"(_count{{kind="{}"}})", kKindNames[kind]));
  }

  out.describe("queries_total", "counter", "Queries run, by device.")
      .sample(queries_[0], R"({device="cpu"})")
      .sample(queries_[1], R"({device="gpu"})");
  out.describe("writes_total", "counter", "Documents asked to be added, changed or deleted.").sample(writes_);
}

}  // namespace warpdex
