// Runs requests through one chosen driver and strategy.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "query/plan/plan.hpp"
#include "query/request.hpp"

namespace warpdex {
class Passes;
class Snapshot;
}  // namespace warpdex

namespace warpdex::testing {

// kMixed gives every other segment to the CPU driver, and the rest to the kernels on the host.
enum class Backend : uint8_t { kCpu, kKernelsOnHost, kMixed, kGpu };

void with_passes(Backend backend, std::optional<Strategy> preferred, const Snapshot& snapshot,
                 const std::function<void(Passes&)>& work);

std::vector<SearchResult> search_with(Backend backend, std::optional<Strategy> preferred,
                                      const Snapshot& snapshot, std::span<const SearchRequest> requests);

}  // namespace warpdex::testing
