// Searches that clients page through, each over the index as it was when it began.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "query/language/search_parser.hpp"

namespace warpdex {

class IndexView;

struct Scroll {
  std::mutex paging;
  std::string index;
  std::shared_ptr<const IndexView> view;
  ParsedSearch search;  // Its `after` is the last hit given out.
  std::optional<uint64_t> total;
};

// Reads a time such as "5m". Throws HttpError.
std::chrono::milliseconds parse_keep_alive(std::string_view text);

// Thread-safe.
class Scrolls {
 public:
  // Returns its id, which cannot be guessed. Throws HttpError at the limit.
  std::string add(std::shared_ptr<Scroll> scroll, std::chrono::milliseconds keep_alive);

  // Starts its time again. Throws HttpError if it is unknown or has expired.
  std::shared_ptr<Scroll> find(std::string_view id, std::optional<std::chrono::milliseconds> keep_alive);

  // Takes an id or `_all`, and returns how many it removed.
  size_t remove(std::string_view id);
  void remove_expired();

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    std::shared_ptr<Scroll> scroll;
    std::chrono::milliseconds keep_alive;
    Clock::time_point used;
  };

  std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace warpdex
