// The CUDA runtime behind host-only types. Every failure is a DeviceError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <warpdex/errors.hpp>

struct CUstream_st;
struct CUctx_st;

namespace warpdex {

// The GPU has no room, or none within the limit that it was given. It still works.
struct GpuFullError : DeviceError {
  using DeviceError::DeviceError;
};

// Throws a DeviceError that names `action` unless `status`, a cudaError_t, is success.
void check_cuda(int status, const char* action);

// 0 on a machine without a GPU or a driver. The first call starts CUDA, which takes a while.
int gpu_count();

// Makes a thread that waits for the GPU give way to others. That holds for the whole process, so it is for a
// program to call, before it has threads. It does not start CUDA.
void yield_while_waiting_for_gpu();

struct GpuProperties {
  int ordinal = 0;
  unsigned multiprocessors = 0;
};

GpuProperties gpu_properties(int ordinal);
std::size_t free_gpu_memory(int ordinal);

// While it lives the calling thread works on this GPU, which it starts if need be. Then the thread has its
// own CUDA context back: the choice is shared with every library in the process, PyTorch for one.
class GpuScope {
 public:
  explicit GpuScope(int ordinal);
  GpuScope(int ordinal, std::nothrow_t /*unchecked*/);
  ~GpuScope();
  GpuScope(const GpuScope&) = delete;
  GpuScope& operator=(const GpuScope&) = delete;

 private:
  CUctx_st* outer_context_;
  int outer_gpu_;
  int status_;
};

// Streams and memory are made and used in a GpuScope. They can be destroyed anywhere.

// An ordered queue of copies and kernels. Destroying it waits for them.
class Stream {
 public:
  Stream();

  [[nodiscard]] CUstream_st* handle() const { return handle_.get(); }
  void synchronize() const;

  // Either side may be host or device memory. Pinned host memory must stay as it is until the copy has run.
  void copy(void* to, const void* from, std::size_t bytes) const;
  void copy_pitched(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                    std::size_t row_bytes, std::size_t rows) const;
  void zero(void* device_memory, std::size_t bytes) const;

 private:
  struct Destroy {
    void operator()(CUstream_st* stream) const;

    int gpu;
  };
  std::unique_ptr<CUstream_st, Destroy> handle_;
};

// Freeing does not wait for the GPU, so whatever uses the memory must have finished.
struct DeviceMemory {
  void* allocate(std::size_t bytes);
  void operator()(void* memory) const;

  int gpu = 0;
};

// Host memory that the GPU can address and copy at full speed. Slow to get, so keep and reuse it.
struct PinnedMemory {
  void* allocate(std::size_t bytes);
  void operator()(void* memory) const;

  int gpu = 0;
};

// While it lives the GPU copies these bytes without the host's help. They must be a mapping of their own. If
// the system will not lock them, they are copied like any others.
class LockedPages {
 public:
  explicit LockedPages(std::span<const std::byte> bytes);

 private:
  struct Unlock {
    void operator()(void* memory) const;

    int gpu;
  };
  std::unique_ptr<void, Unlock> locked_;
};

// While it lives, memory that is freed on this GPU stays mapped for the next allocation.
class RecycledMemory {
 public:
  explicit RecycledMemory(int ordinal);
  ~RecycledMemory();
  RecycledMemory(const RecycledMemory&) = delete;
  RecycledMemory& operator=(const RecycledMemory&) = delete;

 private:
  int gpu_;
  std::uint64_t kept_bytes_ = ~std::uint64_t{0};
};

}  // namespace warpdex
