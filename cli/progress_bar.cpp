#include "cli/progress_bar.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <iostream>

#include "cli/figures.hpp"

namespace warpdex {
namespace {

constexpr std::chrono::milliseconds kInterval{100};
constexpr std::size_t kBarWidth = 20;
constexpr const char* kClearLine = "\r\x1B[K";

}  // namespace

ProgressBar::ProgressBar() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) std::cerr << kClearLine;
}

void ProgressBar::show(const BuildProgress& progress) {
  const Clock::time_point now = Clock::now();
  const bool is_all_read = progress.total_bytes > 0 && progress.bytes >= progress.total_bytes;
  if (!is_terminal_ || (now - drawn_at_ < kInterval && !(is_all_read && is_drawn_))) return;
  const auto bytes = static_cast<double>(std::max<std::uint64_t>(progress.bytes, 1));
  const double rate = bytes / std::chrono::duration<double>(now - start_).count();
  std::string line = std::format("{} documents, {}/s", with_commas(progress.documents), readable_size(rate));
  if (progress.total_bytes > 0) {
    const auto total = static_cast<double>(progress.total_bytes);
    const double share = std::min(bytes / total, 1.0);
    const auto left = static_cast<long>(std::ceil((total - bytes) / rate));
    line = std::format("[{:<{}}] {:3.0f}% {}, {}",
                       std::string(static_cast<std::size_t>(share * kBarWidth), '#'), kBarWidth, share * 100,
                       line, is_all_read ? "writing" : std::format("{}:{:02} left", left / 60, left % 60));
  }
  // A line that wrapped could not be cleared.
  if (winsize size{};
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && line.size() >= size.ws_col) {
    line.resize(size.ws_col - 1);
  }
  std::cerr << kClearLine + line;
  is_drawn_ = true;
  drawn_at_ = now;
}

}  // namespace warpdex
