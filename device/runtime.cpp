#include "device/runtime.hpp"

#include <cuda_runtime_api.h>

#include <warpdex/errors.hpp>

namespace warpdex {

void check_cuda(int status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // A failed allocation would otherwise be reported again by the next launch.
  throw DeviceError(std::string("the GPU failed while ") + action + ": " +
                    cudaGetErrorString(static_cast<cudaError_t>(status)));
}

int gpu_count() {
  static const int count = [] {
    int found = 0;
    return cudaGetDeviceCount(&found) == cudaSuccess ? found : 0;
  }();
  return count;
}

void use_gpu(int ordinal) {
  if (gpu_count() == 0)
    throw DeviceError("no GPU was found; use the CPU, or install NVIDIA's driver 580 or newer");
  if (ordinal < 0 || ordinal >= gpu_count()) {
    throw DeviceError("there is no GPU " + std::to_string(ordinal) + "; this machine has " +
                      std::to_string(gpu_count()));
  }
  check_cuda(cudaSetDevice(ordinal), "starting");
}

GpuProperties gpu_properties() {
  int ordinal = 0;
  cudaDeviceProp properties{};
  check_cuda(cudaGetDevice(&ordinal), "starting");
  check_cuda(cudaGetDeviceProperties(&properties, ordinal), "describing itself");
  return {.name = properties.name, .multiprocessors = static_cast<unsigned>(properties.multiProcessorCount)};
}

std::size_t free_gpu_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "measuring its memory");
  return free;
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  handle_.reset(stream);
}

void Stream::Destroy::operator()(CUstream_st* stream) const { cudaStreamDestroy(stream); }

void Stream::synchronize() const { check_cuda(cudaStreamSynchronize(handle()), "running"); }

void Stream::copy(void* to, const void* from, std::size_t bytes) const {
  if (bytes > 0) check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle()), "copying");
}

void Stream::copy_pitched(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                          std::size_t row_bytes, std::size_t rows) const {
  if (to_pitch == row_bytes && from_pitch == row_bytes) {
    copy(to, from, row_bytes * rows);
    return;
  }
  check_cuda(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, handle()),
             "copying rows");
}

void Stream::zero(void* device_memory, std::size_t bytes) const {
  if (bytes > 0) check_cuda(cudaMemsetAsync(device_memory, 0, bytes, handle()), "clearing memory");
}

void* DeviceMemory::allocate(std::size_t bytes) {
  void* memory = nullptr;
  // The stream-ordered calls, because cudaFree would stall every search each time a segment goes.
  check_cuda(cudaMallocAsync(&memory, bytes, cudaStreamLegacy), "allocating memory");
  check_cuda(cudaStreamSynchronize(cudaStreamLegacy), "allocating memory");
  return memory;
}

void DeviceMemory::operator()(void* memory) const { cudaFreeAsync(memory, cudaStreamLegacy); }

void* PinnedMemory::allocate(std::size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMallocHost(&memory, bytes), "pinning host memory");
  return memory;
}

void PinnedMemory::operator()(void* memory) const { cudaFreeHost(memory); }

}  // namespace warpdex
