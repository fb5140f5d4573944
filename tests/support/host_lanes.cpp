#include "tests/support/host_lanes.hpp"

#include <ucontext.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <deque>
#include <memory>

namespace warpdex::testing {
namespace {

constexpr size_t kStackBytes = size_t{64} << 10;

// Results alternate between two places, as a fast thread can reach the next barrier before a slow one has
// read.
template <class Result>
struct Barrier {
  std::vector<uint32_t> waiting;
  std::array<Result, 2> results{};
  uint32_t turn = 0;
};

struct Block {
  const std::function<void()>* body = nullptr;
  ucontext_t caller{};
  std::vector<ucontext_t> fibres;
  std::deque<uint32_t> ready;
  uint32_t running = 0;
  uint32_t finished = 0;
  uint32_t releases = 0;
  Barrier<bool> whole;
  std::vector<Barrier<std::array<uint32_t, kWarpLanes>>> warps;

  void switch_from(ucontext_t& from) {
    if (!ready.empty()) running = ready.front();
    ucontext_t& to = ready.empty() ? caller : fibres[running];
    if (!ready.empty()) ready.pop_front();
    swapcontext(&from, &to);
  }

  // Who goes on first varies, so that warps drift apart.
  template <class Result>
  void arrive(Barrier<Result>& barrier, size_t expected) {
    if (barrier.waiting.size() + 1 < expected) {
      barrier.waiting.push_back(running);
      switch_from(fibres[running]);
      return;
    }
    ready.insert(++releases % 7 == 0 ? ready.end() : ready.begin(), barrier.waiting.begin(),
                 barrier.waiting.end());
    barrier.waiting.clear();
    barrier.turn ^= 1;
  }
};

thread_local Block* block = nullptr;

void run_fibre() {
  (*block->body)();
  ++block->finished;
  block->switch_from(block->fibres[block->running]);
}

}  // namespace

void run_block(uint32_t threads, const std::function<void()>& body) {
  const auto stacks = std::make_unique_for_overwrite<char[]>(threads * kStackBytes);
  Block own;
  own.body = &body;
  own.fibres.resize(threads);
  own.warps.resize(threads / kWarpLanes);
  for (uint32_t thread = 0; thread < threads; ++thread) {
    getcontext(&own.fibres[thread]);
    own.fibres[thread].uc_stack = {
        .ss_sp = &stacks[thread * kStackBytes], .ss_flags = 0, .ss_size = kStackBytes};
    makecontext(&own.fibres[thread], run_fibre, 0);
    own.ready.push_back(thread);
  }
  block = &own;
  own.switch_from(own.caller);
  block = nullptr;
  if (own.finished != threads) FAIL("the block is stuck at a barrier");
}

uint32_t HostLanes::thread() { return block->running; }

bool HostLanes::sync_any(bool value) {
  Barrier<bool>& barrier = block->whole;
  bool& any = barrier.results[barrier.turn];
  any = value || (any && !barrier.waiting.empty());
  block->arrive(barrier, block->fibres.size());
  return any;
}

const std::array<uint32_t, kWarpLanes>& HostLanes::exchange(uint32_t value) {
  auto& barrier = block->warps[warp()];
  auto& values = barrier.results[barrier.turn];
  values[lane()] = value;
  block->arrive(barrier, kWarpLanes);
  return values;
}

uint32_t HostLanes::ballot(bool value) {
  uint32_t votes = 0;
  for (const uint32_t vote : exchange(static_cast<uint32_t>(value) << lane())) votes |= vote;
  return votes;
}

}  // namespace warpdex::testing
