// Sends queries over the segments of a snapshot, each to the driver of its place, on one thread.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "query/batches/placement.hpp"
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
    std::optional<size_t> postponed;  // In place of `host`.
  };

  explicit Passes(Driver& host) : host_(host) {}

  // Drops whatever was waiting. `device` may be null if no target is on a GPU.
  void start(const Snapshot& snapshot, std::span<const Target> targets, Driver* device,
             double batch_share = 1);

  [[nodiscard]] const Snapshot& snapshot() const { return *snapshot_; }
  [[nodiscard]] std::span<const Route> routes() const { return routes_; }
  [[nodiscard]] Driver& host_driver() const { return host_; }

  // Somewhere to weigh a query.
  [[nodiscard]] WeightedQuery& query() { return query_; }

  // These search for query() unless they are given another. goal_for(driver) may put details into that
  // driver's pool.
  template <class GoalFor>
  BestTickets add_best_with(GoalFor goal_for) {
    BestTickets tickets;
    float seed = 0;
    for (const Route& route : routes_) add_best(route, query_, goal_for(*route.driver), seed, tickets);
    return tickets;
  }
  BestTickets add_best(const Goal& goal) { return add_best(goal, query_); }
  BestTickets add_best(const Goal& goal, const WeightedQuery& query);
  std::optional<Driver::Ticket> add(const Route& route, const Goal& goal);

  [[nodiscard]] bool is_full() const { return host_.is_full() || (device_ != nullptr && device_->is_full()); }

  // Runs what has been added, calls `read`, and clears the drivers.
  template <class Read>
  void flush(Read read) {
    host_.run(batch_share_);
    if (device_ != nullptr) {
      for (const Route& route : routes_) route.target.residence->await_lists();
      device_->run(batch_share_);
    }
    read();
    clear();
  }

  // While flushing: ByScore keys, best first, without padding. They last until the next call.
  std::span<const uint64_t> best(BestTickets tickets);

  // For each of the queries [begin, end): add(query) gives its tickets, and later read(query, keys) its
  // best().
  template <class Add, class Read>
  void search_best(size_t begin, size_t end, Add add, Read read) {
    while (begin < end) {
      waiting_.clear();
      do {
        waiting_.push_back(add(begin + waiting_.size()));
      } while (begin + waiting_.size() < end && !is_full());
      flush([&] {
        for (const BestTickets& tickets : waiting_) read(begin++, best(tickets));
      });
    }
  }

 private:
  // A search of the host's segments that waits for the device's k-th score. Fresh writes make many small
  // segments, and that score rules most of them out.
  struct Postponed {
    WeightedQuery query;
    Goal goal;
  };

  void clear();
  // One segment's `seed` holds for all.
  void add_best(const Route& route, const WeightedQuery& query, Goal goal, float& seed, BestTickets& tickets);
  void run_postponed(const Postponed& search, BestTickets& tickets);

  Driver& host_;
  Driver* device_ = nullptr;
  const Snapshot* snapshot_ = nullptr;
  double batch_share_ = 1;
  std::vector<Route> routes_;
  WeightedQuery query_;
  std::vector<BestTickets> waiting_;
  std::vector<Postponed> postponed_;  // Reused, so only the first `postponed_count_` are in use.
  size_t postponed_count_ = 0;
  std::vector<uint64_t> merged_;
};

}  // namespace warpdex
