#pragma once

#include "query/driver.hpp"
#include "query/gpu/staging.hpp"

namespace warpdex {

// Driver::scan() on the GPU: matches a batch of patterns against a vocabulary.
void scan_on_gpu(ScanBatch& batch, const GpuProperties& gpu, Staging& staging);

}  // namespace warpdex
