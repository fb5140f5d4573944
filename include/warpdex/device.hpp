// Where searches run.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpdex {

enum class Device : std::uint8_t {
  kAuto,  // The faster of the two for each batch; the CPU if the GPU fails.
  kGpu,   // Throws DeviceError when there is none.
  kCpu,
};

struct DeviceOptions {
  Device device = Device::kAuto;
  int gpu = 0;                 // The CUDA ordinal.
  std::size_t gpu_memory = 0;  // The most bytes of index to hold on the GPU; 0 for all that is free.
  int threads = 0;             // 0 for every core.
};

}  // namespace warpdex
