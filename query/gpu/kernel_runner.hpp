// The few things that the kernel driver asks of a GPU, so that the tests can stand one in on the host.
#pragma once

#include <memory>

#include "query/gpu/launch.hpp"
#include "query/plan/residence.hpp"

namespace warpdex {

// Calls enqueue their work, in order, until wait().
class KernelRunner {
 public:
  KernelRunner() = default;
  KernelRunner(const KernelRunner&) = delete;
  KernelRunner& operator=(const KernelRunner&) = delete;
  virtual ~KernelRunner() = default;

  // Where the segments are that its kernels read.
  [[nodiscard]] virtual Place place() const = 0;
  [[nodiscard]] virtual uint32_t multiprocessors() const = 0;

  // One block of each, reused; asking again loses its contents.
  virtual std::byte* host_memory(size_t bytes) = 0;
  virtual std::byte* device_memory(size_t bytes) = 0;

  virtual void copy(void* to, const void* from, size_t bytes) = 0;
  virtual void copy(HostView2d<uint64_t> to, DeviceView2d<uint64_t> from) = 0;
  virtual void zero(void* device_memory, size_t bytes) = 0;
  virtual StringBatchView upload(const StringBatch& strings) = 0;

  virtual void launch(const SearchLaunch& launch) = 0;
  virtual void launch(const FillArguments& arguments) = 0;
  virtual void launch(const ScanArguments& arguments) = 0;

  virtual void wait() = 0;
};

// On a stream of its own. Its GPU must be that of whichever thread calls it.
std::unique_ptr<KernelRunner> make_cuda_runner(Place place, const GpuProperties& gpu);

}  // namespace warpdex
