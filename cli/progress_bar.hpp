// A line on standard error that shows how far a build has got. It shows nothing unless that is a terminal.
#pragma once

#include <warpdex/build.hpp>

#include <chrono>
#include <string>

namespace warpdex {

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
