// A GPU made of host memory and tests/support/host_lanes.hpp, and faults to inject into it or into a real
// one.
#pragma once

#include <atomic>

#include "device/cuda_calls.hpp"
#include "query/gpu/kernels.hpp"

namespace warpdex::testing {

// While one lives it is GPU 0. Its streams do nothing until they are synchronised, and its memory starts as
// rubbish and lies in the heap, so a missing wait fails a test and the sanitizers see a stray kernel.
class StandInGpu {
 public:
  explicit StandInGpu(size_t capacity = size_t{1} << 30);
  ~StandInGpu();
  StandInGpu(const StandInGpu&) = delete;
  StandInGpu& operator=(const StandInGpu&) = delete;

  // As if another program took or returned memory.
  static void set_capacity(size_t bytes);

  [[nodiscard]] static size_t used_bytes();

 private:
  CudaCalls calls_before_;
  Kernels kernels_before_;
};

// While one lives it counts the calls to the GPU that can fail, and makes them fail from some point on.
class GpuFaults {
 public:
  enum class Kind : uint8_t {
    kFull,  // Allocations fail.
    kLost,  // Everything does.
  };

  GpuFaults();
  ~GpuFaults();
  GpuFaults(const GpuFaults&) = delete;
  GpuFaults& operator=(const GpuFaults&) = delete;

  // Restarts the counts. The first `spared` calls that such a fault concerns still work.
  void inject(Kind kind, size_t spared);
  void heal() { inject(Kind::kLost, ~size_t{0}); }

  [[nodiscard]] bool has_struck() const { return calls_ > spared_; }
  [[nodiscard]] size_t allocated_bytes() const { return allocated_bytes_; }

 private:
  template <class... Arguments>
  void watch(std::function<cudaError_t(Arguments...)>& call, bool allocates);

  CudaCalls calls_before_;
  Kind kind_ = Kind::kLost;
  size_t spared_ = ~size_t{0};
  std::atomic<size_t> calls_ = 0;
  std::atomic<size_t> allocated_bytes_ = 0;
};

}  // namespace warpdex::testing
