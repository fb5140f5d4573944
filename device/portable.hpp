// What code needs in order to compile for both the host and the GPU.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define WARPDEX_PORTABLE __host__ __device__ __forceinline__
#else
#define WARPDEX_PORTABLE [[gnu::always_inline]] inline
#endif

// For large functions off the hot path, which would only crowd their callers' registers.
#ifdef __CUDACC__
#define WARPDEX_PORTABLE_CALL __host__ __device__ __noinline__ inline
#else
#define WARPDEX_PORTABLE_CALL inline
#endif

// For code that the threads of a block run together: on the GPU, or under the tests' emulation of one.
#ifdef __CUDACC__
#define WARPDEX_COOPERATIVE __device__ __forceinline__
#else
#define WARPDEX_COOPERATIVE inline
#endif

#ifdef __CUDA_ARCH__
#define WARPDEX_UNROLL _Pragma("unroll")
#define WARPDEX_NO_UNROLL _Pragma("unroll 1")
#else
#define WARPDEX_UNROLL
#define WARPDEX_NO_UNROLL
#endif

namespace warpdex {

using std::int64_t;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

inline constexpr uint32_t kWarpLanes = 32;

// Reads memory that no thread writes while the kernel runs. On the GPU it must be global memory.
template <class T>
WARPDEX_PORTABLE T load(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

// As load(), for the four words at a multiple of 16 bytes.
WARPDEX_PORTABLE std::array<uint32_t, 4> load_four(const uint32_t* address) {
#ifdef __CUDA_ARCH__
  const uint4 words = __ldg(reinterpret_cast<const uint4*>(address));
  return {words.x, words.y, words.z, words.w};
#else
  return {address[0], address[1], address[2], address[3]};
#endif
}

// Asks for the cache line, in global memory, that will soon be read.
WARPDEX_PORTABLE void prefetch(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#else
  __builtin_prefetch(address);
#endif
}

// The same into the GPU's smallest cache, for what is read next.
WARPDEX_PORTABLE void prefetch_near(const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
#else
  prefetch(address);
#endif
}

WARPDEX_PORTABLE uint32_t count_ones(uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return std::popcount(word);
#endif
}

WARPDEX_PORTABLE uint32_t count_ones(uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return std::popcount(word);
#endif
}

// The number of bits that `value` needs: 0 for 0.
WARPDEX_PORTABLE uint32_t bit_width(uint32_t value) {
#ifdef __CUDA_ARCH__
  return 32 - __clz(value);
#else
  return std::bit_width(value);
#endif
}

// The place of the lowest set bit of a word that has one.
WARPDEX_PORTABLE uint32_t lowest_one(uint32_t word) {
#ifdef __CUDA_ARCH__
  return __ffs(word) - 1;
#else
  return std::countr_zero(word);
#endif
}

WARPDEX_PORTABLE uint32_t float_bits(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(value);
#else
  return std::bit_cast<uint32_t>(value);
#endif
}

WARPDEX_PORTABLE float float_from_bits(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(bits);
#else
  return std::bit_cast<float>(bits);
#endif
}

// A word whose `count` low bits are set; `count` is below 32.
WARPDEX_PORTABLE uint32_t low_mask(uint32_t count) { return (1U << count) - 1; }

WARPDEX_PORTABLE bool test_bit(const uint32_t* words, uint32_t bit) {
  return ((load(words + bit / 32) >> bit % 32) & 1) != 0;
}

template <class T>
WARPDEX_PORTABLE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

// By value, unlike std::min and std::max, so that device code can pass them constants.
template <class T>
WARPDEX_PORTABLE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WARPDEX_PORTABLE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

// The first index in [begin, end) for which `is_before` is false, given that it is true up to there.
template <class Predicate>
WARPDEX_PORTABLE uint32_t partition_point(uint32_t begin, uint32_t end, Predicate is_before) {
  while (begin < end) {
    const uint32_t middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace warpdex
