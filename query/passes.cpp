#include "query/passes.hpp"

#include <algorithm>

namespace warpdex {

void Passes::start(const Snapshot& snapshot, std::span<const Target> targets, Driver* device,
                   double batch_share) {
  snapshot_ = &snapshot;
  device_ = device;
  batch_share_ = batch_share;
  clear();
  routes_.clear();
  for (const Target& target : targets)
    routes_.push_back({target.residence->place().gpu == Place::kHost ? &host_ : device, target});
}

void Passes::clear() {
  host_.clear();
  if (device_ != nullptr) device_->clear();
}

void Passes::add_best(const Route& route, Goal goal, float& seed, BestTickets& tickets) {
  goal.minimum_score = std::max(goal.minimum_score, seed);
  const Draft* draft = route.driver->planner().plan(*snapshot_, query_, route.target, goal);
  if (draft == nullptr || draft->plan.ceiling < goal.minimum_score) return;
  seed = std::max(seed, draft->plan.seed);
  std::optional<Driver::Ticket>& ticket = route.driver == &host_ ? tickets.host : tickets.device;
  if (!ticket) ticket = route.driver->open(goal);
  route.driver->add(*draft);
}

std::optional<Driver::Ticket> Passes::add(const Route& route, const Goal& goal) {
  const Draft* draft = route.driver->planner().plan(*snapshot_, query_, route.target, goal);
  if (draft == nullptr) return std::nullopt;
  const Driver::Ticket ticket = route.driver->open(goal);
  route.driver->add(*draft);
  return ticket;
}

std::span<const uint64_t> Passes::best(const BestTickets& tickets) {
  std::span<const uint64_t> keys;
  if (tickets.host && tickets.device) {
    const std::span<const uint64_t> own = host_.result(*tickets.host);
    merged_.resize(2 * own.size());
    std::ranges::merge(own, device_->result(*tickets.device), merged_.begin(), std::greater());
    keys = std::span(merged_).first(own.size());
  } else if (tickets.host || tickets.device) {
    keys = tickets.host ? host_.result(*tickets.host) : device_->result(*tickets.device);
  }
  return keys.empty() || keys.back() != 0
             ? keys
             : std::span(keys.begin(), std::ranges::lower_bound(keys, 0, std::greater()));
}

}  // namespace warpdex
