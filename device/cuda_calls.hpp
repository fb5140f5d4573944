// Every call that device/runtime.cpp makes to CUDA. Tests replace entries, to inject faults or to stand in
// for a GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>

struct CUctx_st;

namespace warpdex {

// Of the calling thread. Null stands for none.
CUctx_st* current_context();
void set_current_context(CUctx_st* context);

// Of the pool that cudaMallocAsync takes from on that GPU.
cudaError_t exchange_release_threshold(int ordinal, uint64_t& bytes);

struct CudaCalls {
  std::function<cudaError_t(int*)> count = cudaGetDeviceCount;
  std::function<cudaError_t(int)> use = cudaSetDevice;
  std::function<CUctx_st*()> context = current_context;
  std::function<void(CUctx_st*)> restore = set_current_context;
  std::function<cudaError_t(int*, cudaDeviceAttr, int)> attribute = cudaDeviceGetAttribute;
  std::function<cudaError_t(size_t*, size_t*)> measure = cudaMemGetInfo;

  std::function<cudaError_t(cudaStream_t*, unsigned)> create_stream = cudaStreamCreateWithFlags;
  std::function<cudaError_t(cudaStream_t)> destroy_stream = cudaStreamDestroy;
  std::function<cudaError_t(cudaStream_t)> synchronize = cudaStreamSynchronize;

  std::function<decltype(cudaMemcpyAsync)> copy = cudaMemcpyAsync;
  std::function<decltype(cudaMemcpy2DAsync)> copy_pitched = cudaMemcpy2DAsync;
  std::function<decltype(cudaMemsetAsync)> fill = cudaMemsetAsync;

  std::function<cudaError_t(void**, size_t, cudaStream_t)> allocate = cudaMallocAsync;
  std::function<cudaError_t(void*, cudaStream_t)> free = cudaFreeAsync;
  std::function<cudaError_t(void**, size_t)> pin = cudaMallocHost;
  std::function<cudaError_t(void*)> unpin = cudaFreeHost;
  std::function<cudaError_t(void*, size_t, unsigned)> lock_pages = cudaHostRegister;
  std::function<cudaError_t(void*)> unlock_pages = cudaHostUnregister;
  std::function<cudaError_t(int, uint64_t&)> exchange_kept_bytes = exchange_release_threshold;
};

// Change it only while no other thread uses the GPU.
CudaCalls& cuda_calls();

}  // namespace warpdex
