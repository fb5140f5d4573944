#include "device/runtime.hpp"

#include <dlfcn.h>

#include <string>
#include <utility>

#include "device/cuda_calls.hpp"

namespace warpdex {

namespace {

thread_local int own_gpu = 0;

// Null without a driver. The runtime has no call that chooses a GPU, or none, without also starting it.
template <class Argument>
auto driver_call(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return driver == nullptr ? nullptr : reinterpret_cast<int (*)(Argument)>(dlsym(driver, name));
}

}  // namespace

CUctx_st* current_context() {
  static const auto get = driver_call<CUctx_st**>("cuCtxGetCurrent");
  CUctx_st* context = nullptr;
  if (get != nullptr) get(&context);
  return context;
}

void set_current_context(CUctx_st* context) {
  static const auto set = driver_call<CUctx_st*>("cuCtxSetCurrent");
  if (set != nullptr) set(context);
}

cudaError_t exchange_release_threshold(int ordinal, uint64_t& bytes) {
  cudaMemPool_t pool = nullptr;
  uint64_t wanted = bytes;
  cudaError_t status = cudaDeviceGetMemPool(&pool, ordinal);
  if (status == cudaSuccess) status = cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes);
  return status == cudaSuccess ? cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &wanted)
                               : status;
}

CudaCalls& cuda_calls() {
  static auto& calls = *new CudaCalls;  // Never destroyed, as an index may be closed while the program exits.
  return calls;
}

void check_cuda(int status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // A failed allocation would otherwise be reported again by the next launch.
  const std::string message = std::string("the GPU failed while ") + action + ": " +
                              cudaGetErrorString(static_cast<cudaError_t>(status));
  if (status == cudaErrorMemoryAllocation) throw GpuFullError(message);
  throw DeviceError(message);
}

int gpu_count() {
  int found = 0;
  return cuda_calls().count(&found) == cudaSuccess ? found : 0;
}

void yield_while_waiting_for_gpu() {
  cuda_calls().use = [](int ordinal) {
    const cudaError_t status = cudaSetDevice(ordinal);
    if (status != cudaSuccess) return status;
    static const cudaError_t chosen = cudaSetDeviceFlags(cudaDeviceScheduleYield);
    return chosen;
  };
}

GpuScope::GpuScope(int ordinal, std::nothrow_t /*unchecked*/)
    : outer_context_(cuda_calls().context()),
      outer_gpu_(std::exchange(own_gpu, ordinal)),
      status_(cuda_calls().use(ordinal)) {}

GpuScope::GpuScope(int ordinal) : GpuScope(ordinal, std::nothrow) {
  if (status_ == cudaSuccess) return;
  if (gpu_count() == 0)
    throw DeviceError("no GPU was found; use the CPU, or install NVIDIA's driver 580 or newer");
  if (ordinal < 0 || ordinal >= gpu_count()) {
    cudaGetLastError();
    throw DeviceError("there is no GPU " + std::to_string(ordinal) + "; this machine has " +
                      std::to_string(gpu_count()));
  }
  check_cuda(status_, "starting");
}

GpuScope::~GpuScope() {
  own_gpu = outer_gpu_;
  cuda_calls().restore(outer_context_);
}

GpuProperties gpu_properties(int ordinal) {
  int multiprocessors = 0;
  check_cuda(cuda_calls().attribute(&multiprocessors, cudaDevAttrMultiProcessorCount, ordinal),
             "describing itself");
  return {.ordinal = ordinal, .multiprocessors = static_cast<unsigned>(multiprocessors)};
}

std::size_t free_gpu_memory(int ordinal) {
  const GpuScope scope(ordinal);
  std::size_t free = 0;
  std::size_t total = 0;
  // CUDA's pool keeps what was freed until a stream is synchronised.
  check_cuda(cuda_calls().synchronize(cudaStreamLegacy), "measuring its memory");
  check_cuda(cuda_calls().measure(&free, &total), "measuring its memory");
  return free;
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cuda_calls().create_stream(&stream, cudaStreamNonBlocking), "creating a stream");
  handle_ = {stream, {own_gpu}};
}

void Stream::Destroy::operator()(CUstream_st* stream) const {
  const GpuScope scope(gpu, std::nothrow);
  cuda_calls().synchronize(stream);
  cuda_calls().destroy_stream(stream);
}

void Stream::synchronize() const { check_cuda(cuda_calls().synchronize(handle()), "running"); }

void Stream::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes > 0) check_cuda(cuda_calls().copy(to, from, bytes, cudaMemcpyDefault, handle()), "copying");
}

void Stream::copy_pitched(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                          std::size_t row_bytes, std::size_t rows) const {
  if (to_pitch == row_bytes && from_pitch == row_bytes) {
    copy(to, from, row_bytes * rows);
    return;
  }
  check_cuda(
      cuda_calls().copy_pitched(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, handle()),
      "copying rows");
}

void Stream::zero(void* device_memory, std::size_t bytes) const {
  if (bytes > 0) check_cuda(cuda_calls().fill(device_memory, 0, bytes, handle()), "clearing memory");
}

void* DeviceMemory::allocate(std::size_t bytes) {
  gpu = own_gpu;
  void* memory = nullptr;
  // The stream-ordered calls, because cudaFree would stall every search each time a segment goes.
  check_cuda(cuda_calls().allocate(&memory, bytes, cudaStreamLegacy), "allocating memory");
  std::unique_ptr<void, DeviceMemory> owned(memory, *this);
  check_cuda(cuda_calls().synchronize(cudaStreamLegacy), "allocating memory");
  return owned.release();
}

void DeviceMemory::operator()(void* memory) const {
  const GpuScope scope(gpu, std::nothrow);
  cuda_calls().free(memory, cudaStreamLegacy);
}

void* PinnedMemory::allocate(std::size_t bytes) {
  gpu = own_gpu;
  void* memory = nullptr;
  check_cuda(cuda_calls().pin(&memory, bytes), "pinning host memory");
  return memory;
}

void PinnedMemory::operator()(void* memory) const {
  const GpuScope scope(gpu, std::nothrow);
  cuda_calls().unpin(memory);
}

LockedPages::LockedPages(std::span<const std::byte> bytes) {
  void* memory = const_cast<std::byte*>(bytes.data());
  if (cuda_calls().lock_pages(memory, bytes.size(), cudaHostRegisterPortable) == cudaSuccess) {
    locked_ = {memory, {own_gpu}};
  } else {
    cudaGetLastError();
  }
}

void LockedPages::Unlock::operator()(void* memory) const {
  const GpuScope scope(gpu, std::nothrow);
  cuda_calls().unlock_pages(memory);
}

RecycledMemory::RecycledMemory(int ordinal) : gpu_(ordinal) {
  const GpuScope scope(gpu_);
  check_cuda(cuda_calls().exchange_kept_bytes(gpu_, kept_bytes_), "keeping memory");
}

RecycledMemory::~RecycledMemory() {
  const GpuScope scope(gpu_, std::nothrow);
  cuda_calls().exchange_kept_bytes(gpu_, kept_bytes_);
  cuda_calls().synchronize(cudaStreamLegacy);
}

}  // namespace warpdex
