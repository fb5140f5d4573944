// Runs a BlockChain kernel on the GPU.
#pragma once

#include <algorithm>

#include "device/block_chain.hpp"
#include "device/runtime.hpp"

namespace warpdex {

// Every lane of a warp must reach the warp's calls together, and every thread the block's.
struct GpuLanes {
  static constexpr uint32_t kAll = ~0U;
  using Wide = unsigned long long;  // What CUDA's 64-bit atomics take.

  WARPDEX_COOPERATIVE static uint32_t thread() { return threadIdx.x; }
  WARPDEX_COOPERATIVE static uint32_t lane() { return threadIdx.x % kWarpLanes; }
  WARPDEX_COOPERATIVE static uint32_t warp() { return threadIdx.x / kWarpLanes; }
  WARPDEX_COOPERATIVE static uint32_t real_block() { return blockIdx.x; }

  WARPDEX_COOPERATIVE static void sync() { __syncthreads(); }
  WARPDEX_COOPERATIVE static bool sync_any(bool value) { return __syncthreads_or(value) != 0; }
  WARPDEX_COOPERATIVE static void fence() { __threadfence(); }

  WARPDEX_COOPERATIVE static void sync_warp() { __syncwarp(); }
  WARPDEX_COOPERATIVE static uint32_t ballot(bool value) { return __ballot_sync(kAll, value); }
  WARPDEX_COOPERATIVE static uint32_t shuffle(uint32_t value, uint32_t from) {
    return __shfl_sync(kAll, value, static_cast<int>(from));
  }
  WARPDEX_COOPERATIVE static uint32_t shuffle_up(uint32_t value, uint32_t distance) {
    return __shfl_up_sync(kAll, value, distance);
  }

  // Each returns the value from before.
  WARPDEX_COOPERATIVE static uint32_t atomic_add(uint32_t* at, uint32_t value) {
    return atomicAdd(at, value);
  }
  WARPDEX_COOPERATIVE static uint32_t atomic_or(uint32_t* at, uint32_t value) { return atomicOr(at, value); }
  WARPDEX_COOPERATIVE static uint32_t atomic_set_if_zero(uint32_t* at, uint32_t value) {
    return atomicCAS(at, 0, value);
  }
  WARPDEX_COOPERATIVE static uint64_t atomic_add(uint64_t* at, uint64_t value) {
    return atomicAdd(reinterpret_cast<Wide*>(at), value);
  }
  WARPDEX_COOPERATIVE static uint64_t atomic_max(uint64_t* at, uint64_t value) {
    return atomicMax(reinterpret_cast<Wide*>(at), value);
  }

  // Reads global memory past this multiprocessor's cache.
  WARPDEX_COOPERATIVE static uint64_t load_fresh(const uint64_t* at) {
    return __ldcg(reinterpret_cast<const unsigned long long*>(at));
  }
};

// The most threads that a multiprocessor of the GPU being compiled for can hold.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
inline constexpr uint32_t kResidentThreads = 2048;
#elif __CUDA_ARCH__ > 750
inline constexpr uint32_t kResidentThreads = 1536;
#else
inline constexpr uint32_t kResidentThreads = 1024;
#endif

template <class Kernel>
__global__ void __launch_bounds__(Kernel::kThreads, lesser(Kernel::kBlocksPerMultiprocessor,
                                                           kResidentThreads / Kernel::kThreads))
    run_chain(const __grid_constant__ typename Kernel::Arguments arguments) {
  extern __shared__ uint4 memory[];
  auto& shared = *reinterpret_cast<Kernel::Shared*>(memory);
  Kernel(arguments, shared).run(arguments.chain, shared);
}

// Enqueues the kernel on as many blocks as the GPU holds at once, or `most_blocks` if that is fewer. Each has
// `extra_shared` bytes of shared memory after its Kernel::Shared.
template <class Kernel>
void launch_chain(const typename Kernel::Arguments& arguments, const GpuProperties& gpu, const Stream& stream,
                  size_t extra_shared = 0, uint32_t most_blocks = ~0U) {
  constexpr size_t kSharedWithoutAsking = size_t{48} << 10;
  constexpr int kSharedOnEveryGpu = 64 << 10;
  const size_t shared = sizeof(typename Kernel::Shared) + extra_shared;
  if (shared > kSharedWithoutAsking) {
    check_cuda(cudaFuncSetAttribute(run_chain<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    kSharedOnEveryGpu),
               "granting shared memory");
  }
  const uint32_t blocks =
      std::min({arguments.chain.blocks, most_blocks, gpu.multiprocessors * Kernel::kBlocksPerMultiprocessor});
  if (blocks == 0) return;
  run_chain<Kernel><<<blocks, Kernel::kThreads, shared, stream.handle()>>>(arguments);
  check_cuda(cudaGetLastError(), "starting a kernel");
}

}  // namespace warpdex
