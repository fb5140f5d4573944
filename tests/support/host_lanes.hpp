// A GPU block on the host: a fibre for each thread, switched at barriers. Kernels run unchanged on it, under
// the sanitizers, and a barrier that some thread never reaches fails the test.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "device/block_chain.hpp"

namespace warpdex::testing {

// Runs `body` on each thread of one block.
void run_block(uint32_t threads, const std::function<void()>& body);

struct HostLanes {
  static uint32_t thread();
  static uint32_t lane() { return thread() % kWarpLanes; }
  static uint32_t warp() { return thread() / kWarpLanes; }
  static uint32_t real_block() { return 0; }

  static void sync() { sync_any(false); }
  static bool sync_any(bool value);
  static void fence() {}

  static void sync_warp() { exchange(0); }
  static uint32_t ballot(bool value);
  static uint32_t shuffle(uint32_t value, uint32_t from) { return exchange(value)[from]; }
  static uint32_t shuffle_up(uint32_t value, uint32_t distance) {
    return shuffle(value, lane() >= distance ? lane() - distance : lane());
  }

  template <class T>
  static T atomic_add(T* at, T value) {
    return std::exchange(*at, *at + value);
  }
  static uint32_t atomic_or(uint32_t* at, uint32_t value) { return std::exchange(*at, *at | value); }
  static uint32_t atomic_set_if_zero(uint32_t* at, uint32_t value) {
    return std::exchange(*at, *at == 0 ? value : *at);
  }
  static uint64_t atomic_max(uint64_t* at, uint64_t value) { return std::exchange(*at, greater(*at, value)); }
  static uint64_t load_fresh(const uint64_t* at) { return *at; }

 private:
  // Waits for the warp, and returns what each lane brought.
  static const std::array<uint32_t, kWarpLanes>& exchange(uint32_t value);
};

// As launch_chain, on one block whose shared memory starts as rubbish.
template <class Kernel>
void run_chain_on_host(const typename Kernel::Arguments& arguments, size_t extra_shared = 0) {
  std::vector<uint8_t> memory(sizeof(typename Kernel::Shared) + extra_shared, 0xA5);
  auto& shared = *reinterpret_cast<Kernel::Shared*>(memory.data());
  run_block(Kernel::kThreads, [&] { Kernel(arguments, shared).run(arguments.chain, shared); });
}

}  // namespace warpdex::testing
