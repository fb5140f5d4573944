// What a build's options come to.
#pragma once

#include <warpdex/build.hpp>

#include "datasets/input_reader.hpp"
#include "index/mapping/mapping.hpp"

namespace warpdex {

// The mapping to start from: the preset's, then the user's over it, then the single options over both.
Mapping initial_mapping(const BuildOptions& options);

// `mapping` must outlive the result.
InputHints input_hints(const Mapping& mapping, const BuildOptions& options);

// How a build shares out its memory. Only `threads` depends on the number of cores.
struct MemoryPlan {
  // `input_bytes` is 0 if unknown. Throws InputError if `options.memory` is too little.
  MemoryPlan(const BuildOptions& options, uint64_t input_bytes);

  size_t chunk_bytes;
  size_t cache_bytes;
  size_t segment_bytes;  // For the segment being built.
  int threads;
};

}  // namespace warpdex
