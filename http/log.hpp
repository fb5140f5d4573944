// The server's log, on standard error.
#pragma once

#include <string_view>

namespace warpdex {

// Each writes one line, with the time, whatever `message` holds.
void log_info(std::string_view message);
void log_error(std::string_view message);

}  // namespace warpdex
