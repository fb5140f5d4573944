#include "tests/support/stand_in_gpu.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "query/gpu/scan_kernel.hpp"
#include "query/gpu/search_kernel.hpp"
#include "tests/support/host_lanes.hpp"

namespace warpdex::testing {
namespace {

constexpr int kMultiprocessors = 32;

// The stand-in's context is the address of this.
thread_local CUctx_st* thread_context = nullptr;
CUctx_st* own_context() { return reinterpret_cast<CUctx_st*>(&thread_context); }

// A real GPU 0 would quietly take a call that was meant for another.
template <class... Arguments>
void require_context(std::function<cudaError_t(Arguments...)>& call) {
  call = [real = call](Arguments... arguments) {
    return thread_context == own_context() ? real(arguments...) : cudaErrorDeviceUninitialized;
  };
}

using Queue = std::vector<std::function<void()>>;

// It outlives every StandInGpu, since a segment keeps what it was given.
struct Heap {
  std::mutex mutex;
  std::map<void*, std::vector<std::byte>> blocks;
  size_t used = 0;
  size_t capacity = 0;

  void* allocate(size_t bytes) {
    std::vector fresh(bytes, std::byte{0xA5});
    void* memory = fresh.data();
    blocks.emplace(memory, std::move(fresh));
    return memory;
  }
} heap;

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  reinterpret_cast<Queue*>(stream)->push_back(std::move(work));
  return cudaSuccess;
}

cudaError_t run_queue(cudaStream_t stream) {
  if (stream == cudaStreamLegacy) return cudaSuccess;
  for (const auto& work : std::exchange(*reinterpret_cast<Queue*>(stream), {})) work();
  return cudaSuccess;
}

void stand_in_for_streams(CudaCalls& calls) {
  calls.create_stream = [](cudaStream_t* stream, unsigned /*flags*/) {
    *stream = reinterpret_cast<cudaStream_t>(new Queue);
    return cudaSuccess;
  };
  calls.destroy_stream = [](cudaStream_t stream) {
    delete reinterpret_cast<Queue*>(stream);
    return cudaSuccess;
  };
  calls.synchronize = run_queue;
  calls.copy = [](void* to, const void* from, size_t bytes, cudaMemcpyKind, cudaStream_t stream) {
    return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  };
  calls.copy_pitched = [](void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t bytes,
                          size_t rows, cudaMemcpyKind, cudaStream_t stream) {
    return enqueue(stream, [=] {
      for (size_t row = 0; row < rows; ++row) {
        std::memcpy(static_cast<char*>(to) + row * to_pitch,
                    static_cast<const char*>(from) + row * from_pitch, bytes);
      }
    });
  };
  calls.fill = [](void* memory, int value, size_t bytes, cudaStream_t stream) {
    return enqueue(stream, [=] { std::memset(memory, value, bytes); });
  };
}

void stand_in_for_memory(CudaCalls& calls) {
  calls.measure = [](size_t* free, size_t* total) {
    const std::scoped_lock lock(heap.mutex);
    *free = heap.capacity - std::min(heap.used, heap.capacity);
    *total = heap.capacity;
    return cudaSuccess;
  };
  calls.allocate = [](void** memory, size_t bytes, cudaStream_t) {
    const std::scoped_lock lock(heap.mutex);
    if (heap.used + bytes > heap.capacity) return cudaErrorMemoryAllocation;
    heap.used += bytes;
    *memory = heap.allocate(bytes);
    return cudaSuccess;
  };
  calls.lock_pages = [](void* /*memory*/, size_t /*bytes*/, unsigned /*flags*/) { return cudaSuccess; };
  calls.exchange_kept_bytes = [](int /*ordinal*/, uint64_t& /*bytes*/) { return cudaSuccess; };
  calls.pin = [](void** memory, size_t bytes) {
    const std::scoped_lock lock(heap.mutex);
    *memory = heap.allocate(bytes);
    return cudaSuccess;
  };
}

// For good, and for a real GPU's memory too.
void take_over_freeing(CudaCalls& calls) {
  calls.free = [](void* memory, cudaStream_t stream) {
    const std::scoped_lock lock(heap.mutex);
    const auto freed = heap.blocks.extract(memory);
    if (!freed) return cudaFreeAsync(memory, stream);
    heap.used -= freed.mapped().size();
    return cudaSuccess;
  };
  calls.unpin = [](void* memory) {
    const std::scoped_lock lock(heap.mutex);
    return heap.blocks.erase(memory) > 0 ? cudaSuccess : cudaFreeHost(memory);
  };
}

template <class Kernel>
void launch_on_host(const typename Kernel::Arguments& arguments, const GpuProperties& /*gpu*/,
                    const Stream& stream) {
  enqueue(stream.handle(), [=] { run_chain_on_host<Kernel>(arguments); });
}

void search_on_host(const SearchLaunch& launch, const GpuProperties& /*gpu*/, const Stream& stream) {
  enqueue(stream.handle(), [=] {
    with_search_kernel<HostLanes>(launch.kind, [&]<class Kernel>() {
      run_chain_on_host<Kernel>(launch.arguments, launch.shared_key_bytes);
    });
  });
}

}  // namespace

StandInGpu::StandInGpu(size_t capacity)
    : kernels_before_(std::exchange(kernels(), {search_on_host, launch_on_host<FillKernel<HostLanes>>,
                                                launch_on_host<ScanKernel<HostLanes>>})) {
  CudaCalls& calls = cuda_calls();
  take_over_freeing(calls);
  calls_before_ = calls;
  calls.count = [](int* count) {
    *count = 1;
    return cudaSuccess;
  };
  calls.use = [](int ordinal) {
    if (ordinal != 0) return cudaErrorInvalidDevice;
    thread_context = own_context();
    return cudaSuccess;
  };
  calls.context = [] { return thread_context; };
  calls.restore = [](CUctx_st* context) { thread_context = context; };
  calls.attribute = [](int* value, cudaDeviceAttr, int /*ordinal*/) {
    *value = kMultiprocessors;
    return cudaSuccess;
  };
  stand_in_for_streams(calls);
  stand_in_for_memory(calls);
  require_context(calls.measure);
  require_context(calls.allocate);
  require_context(calls.pin);
  require_context(calls.lock_pages);
  require_context(calls.create_stream);
  require_context(calls.copy);
  require_context(calls.synchronize);
  set_capacity(capacity);
}

StandInGpu::~StandInGpu() {
  cuda_calls() = calls_before_;
  kernels() = kernels_before_;
}

void StandInGpu::set_capacity(size_t bytes) {
  const std::scoped_lock lock(heap.mutex);
  heap.capacity = bytes;
}

size_t StandInGpu::used_bytes() {
  const std::scoped_lock lock(heap.mutex);
  return heap.used;
}

template <class... Arguments>
void GpuFaults::watch(std::function<cudaError_t(Arguments...)>& call, bool allocates) {
  call = [this, allocates, real = call](Arguments... arguments) {
    if ((allocates || kind_ == Kind::kLost) && calls_++ >= spared_)
      return kind_ == Kind::kFull ? cudaErrorMemoryAllocation : cudaErrorLaunchFailure;
    return real(arguments...);
  };
}

GpuFaults::GpuFaults() : calls_before_(cuda_calls()) {
  CudaCalls& calls = cuda_calls();
  calls.allocate = [this, real = calls.allocate](void** memory, size_t bytes, cudaStream_t stream) {
    allocated_bytes_ += bytes;
    return real(memory, bytes, stream);
  };
  // A real GPU is not lost, and must finish before its memory is freed.
  calls.synchronize = [this, real = calls.synchronize](cudaStream_t stream) {
    const cudaError_t status = real(stream);
    return kind_ == Kind::kLost && calls_++ >= spared_ ? cudaErrorLaunchFailure : status;
  };
  watch(calls.allocate, true);
  watch(calls.pin, true);
  watch(calls.measure, false);
  watch(calls.create_stream, false);
  watch(calls.copy, false);
  watch(calls.copy_pitched, false);
  watch(calls.fill, false);
}

GpuFaults::~GpuFaults() { cuda_calls() = calls_before_; }

void GpuFaults::inject(Kind kind, size_t spared) {
  kind_ = kind;
  spared_ = spared;
  calls_ = allocated_bytes_ = 0;
}

}  // namespace warpdex::testing
