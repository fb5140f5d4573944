// Sends queries over every segment of a snapshot, each segment to the driver that suits it, on one thread.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "query/driver.hpp"

namespace warpdex {

class Passes {
 public:
  struct Route {
    Driver* driver;
    Target target;
  };

  // The best hits are found apart on the host and on the device.
  struct BestTickets {
    std::optional<Driver::Ticket> host;
    std::optional<Driver::Ticket> device;
  };

  explicit Passes(Driver& host) : host_(host) {}

  // Drops whatever was waiting. `device` is null to use only the host.
  void start(const Snapshot& snapshot, Driver* device, double batch_share = 1);

  [[nodiscard]] const Snapshot& snapshot() const { return *snapshot_; }
  [[nodiscard]] std::span<const Route> routes() const { return routes_; }
  [[nodiscard]] Driver& host_driver() const { return host_; }

  // Somewhere to weigh a query.
  [[nodiscard]] WeightedQuery& query() { return query_; }

  // Both search for query().
  BestTickets add_best(const Goal& goal);
  std::optional<Driver::Ticket> add(const Route& route, const Goal& goal);

  [[nodiscard]] bool is_full() const { return host_.is_full() || (device_ != nullptr && device_->is_full()); }

  // Runs what has been added, calls `read`, and clears the drivers.
  template <class Read>
  void flush(Read read) {
    host_.run(batch_share_);
    if (device_ != nullptr) device_->run(batch_share_);
    read();
    clear();
  }

  // While flushing: ByScore keys, best first, without padding. They last until the next call.
  std::span<const uint64_t> best(const BestTickets& tickets);

 private:
  void clear();

  Driver& host_;
  Driver* device_ = nullptr;
  const Snapshot* snapshot_ = nullptr;
  double batch_share_ = 1;
  std::vector<Route> routes_;
  WeightedQuery query_;
  std::vector<uint64_t> merged_;
};

}  // namespace warpdex
