#pragma once

#include <memory>

#include "query/driver.hpp"

namespace warpdex {

// A driver that gathers plans into a batch, and runs it on a stream of its own, with one copy in and one
// launch for each kind of kernel.
std::unique_ptr<Driver> make_kernel_driver(Place place, std::optional<Strategy> preferred = std::nullopt);

}  // namespace warpdex
