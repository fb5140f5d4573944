// How kernels are started: by CUDA, or by the tests' stand-in for a GPU.
#pragma once

#include "query/gpu/launch.hpp"

namespace warpdex {

// Each enqueues one kernel.
struct Kernels {
  void (*search)(const SearchLaunch&, const GpuProperties&, const Stream&);
  void (*fill)(const FillArguments&, const GpuProperties&, const Stream&);
  void (*scan)(const ScanArguments&, const GpuProperties&, const Stream&);
};

// Change it only while no other thread uses the GPU.
Kernels& kernels();

}  // namespace warpdex
