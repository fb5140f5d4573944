// A line on standard error that shows how far a build has got. It shows nothing unless that is a terminal.
#pragma once

#include <warpdex/build.hpp>

#include <chrono>
#include <string>

namespace warpdex {

// "1,234,567".
std::string with_commas(std::uint64_t number);

// "12.3 MB", in powers of 1000.
std::string readable_size(double bytes);

class ProgressBar {
 public:
  ProgressBar();

  // Clears the line.
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(const BuildProgress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  bool is_drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_at_ = start_;
};

}  // namespace warpdex
