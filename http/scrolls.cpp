#include "http/scrolls.hpp"

#include <array>
#include <format>

#include "base/numbers.hpp"
#include "base/random_id.hpp"
#include "http/transport/message.hpp"

namespace warpdex {

std::chrono::milliseconds parse_keep_alive(std::string_view text) {
  using namespace std::chrono_literals;
  constexpr std::array<std::pair<std::string_view, std::chrono::milliseconds>, 5> kUnits{
      {{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}, {"d", 24h}}};
  std::string_view rest = text;
  const std::optional<uint32_t> count = take_number<uint32_t>(rest);
  for (const auto& [name, unit] : kUnits) {
    if (count && rest == name && *count * unit <= 24h) return *count * unit;
  }
  throw bad_request(
      std::format("[scroll] is [{}], not a time such as 30s or 5m within the limit of 1d", text));
}

std::string Scrolls::add(std::shared_ptr<Scroll> scroll, std::chrono::milliseconds keep_alive) {
  remove_expired();
  const std::scoped_lock lock(mutex_);
  if (entries_.size() >= limits::kScrolls) {
    throw overloaded(std::format("the limit of {} open scrolls is reached; clear some", limits::kScrolls));
  }
  return entries_.emplace(random_id(), Entry{std::move(scroll), keep_alive, Clock::now()}).first->first;
}

std::shared_ptr<Scroll> Scrolls::find(std::string_view id,
                                      std::optional<std::chrono::milliseconds> keep_alive) {
  remove_expired();
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) {
    throw HttpError(404, "search_context_missing_exception", "the scroll is unknown or has expired");
  }
  Entry& entry = found->second;
  entry.keep_alive = keep_alive.value_or(entry.keep_alive);
  entry.used = Clock::now();
  return entry.scroll;
}

size_t Scrolls::remove(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  return std::erase_if(entries_, [&](const auto& entry) { return id == "_all" || entry.first == id; });
}

void Scrolls::remove_expired() {
  const std::scoped_lock lock(mutex_);
  const auto now = Clock::now();
  std::erase_if(entries_,
                [&](const auto& entry) { return entry.second.used + entry.second.keep_alive < now; });
}

}  // namespace warpdex
