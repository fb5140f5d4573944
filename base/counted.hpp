// A share of a counter that is given back at the end of a scope.
#pragma once

#include <atomic>
#include <cstddef>

namespace warpdex {

class Counted {
 public:
  explicit Counted(std::atomic<std::size_t>& counter) : counter_(counter) {}
  ~Counted() { counter_ -= own_; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;

  // Returns what the counter has come to.
  std::size_t add(std::size_t amount) {
    own_ += amount;
    return counter_ += amount;
  }

 private:
  std::atomic<std::size_t>& counter_;
  std::size_t own_ = 0;
};

}  // namespace warpdex
