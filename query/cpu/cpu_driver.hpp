#pragma once

#include <memory>

#include "query/driver.hpp"

namespace warpdex {

// A driver that runs each plan on the calling thread as it is added.
std::unique_ptr<Driver> make_cpu_driver(std::optional<Strategy> preferred = std::nullopt);

}  // namespace warpdex
