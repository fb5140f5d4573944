#pragma once

#include <memory>

#include "query/driver.hpp"
#include "query/gpu/kernel_runner.hpp"

namespace warpdex {

// A driver that gathers plans into a batch, and runs it with one copy in and one launch for each kind of
// kernel.
std::unique_ptr<Driver> make_kernel_driver(std::unique_ptr<KernelRunner> runner,
                                           std::optional<Strategy> preferred = std::nullopt);

}  // namespace warpdex
