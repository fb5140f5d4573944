#include "query/passes.hpp"

#include <algorithm>

namespace warpdex {
namespace {

constexpr size_t kMostPostponedNodes = 64;

}  // namespace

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
  postponed_count_ = 0;
  host_.clear();
  if (device_ != nullptr) device_->clear();
}

Passes::BestTickets Passes::add_best(const Goal& goal, const WeightedQuery& query) {
  const auto is_on_host = [&](const Route& route) { return route.driver == &host_; };
  const bool postpones = device_ != nullptr && std::ranges::any_of(routes_, is_on_host) &&
                         query.nodes().size() <= kMostPostponedNodes && query.is_sum_of_text();
  BestTickets tickets;
  float seed = 0;
  for (const Route& route : routes_) {
    if (!postpones || !is_on_host(route)) add_best(route, query, goal, seed, tickets);
  }
  if (!postpones) return tickets;
  tickets.postponed = postponed_count_++;
  postponed_.resize(std::max(postponed_.size(), postponed_count_));
  postponed_[*tickets.postponed].query.assign(query);
  postponed_[*tickets.postponed].goal = goal;
  return tickets;
}

void Passes::run_postponed(const Postponed& search, BestTickets& tickets) {
  float seed = tickets.device ? ByScore::score_of(device_->result(*tickets.device).back()) : 0;
  for (const Route& route : routes_) {
    if (route.driver == &host_ && search.query.ceiling_in(route.target.index) >= seed)
      add_best(route, search.query, search.goal, seed, tickets);
  }
  host_.run(batch_share_);
}

void Passes::add_best(const Route& route, const WeightedQuery& query, Goal goal, float& seed,
                      BestTickets& tickets) {
  goal.minimum_score = std::max(goal.minimum_score, seed);
  const Draft* draft = route.driver->planner().plan(*snapshot_, query, route.target, goal);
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

std::span<const uint64_t> Passes::best(BestTickets tickets) {
  if (tickets.postponed) run_postponed(postponed_[*tickets.postponed], tickets);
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
