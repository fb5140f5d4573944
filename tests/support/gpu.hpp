#pragma once

#include <catch2/catch_test_macros.hpp>

#include "device/runtime.hpp"

namespace warpdex::testing {

// Reports the running test as skipped on a machine without a GPU. Tag such tests [gpu].
inline void require_gpu() {
  if (gpu_count() == 0) SKIP("no GPU");
}

}  // namespace warpdex::testing
