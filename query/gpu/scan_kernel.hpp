// Matches a batch of patterns against a vocabulary. A thread takes a term, and a virtual block a run of
// terms.
#pragma once

#include "query/gpu/launch.hpp"

namespace warpdex {

template <class Lanes>
class ScanKernel : public BlockChain<ScanKernel<Lanes>, Lanes> {
 public:
  static constexpr uint32_t kThreads = kMostThreads;
  static constexpr uint32_t kBlocksPerMultiprocessor = 4;
  using Arguments = ScanArguments;
  using Shared = ChainShared;

  WARPDEX_COOPERATIVE ScanKernel(const Arguments& arguments, Shared& /*shared*/) : arguments_(arguments) {}

  [[nodiscard]] WARPDEX_COOPERATIVE bool is_partial(uint32_t block) const {
    return arguments_.begin + (block + 1) * kScannedTerms > arguments_.end;
  }

  template <bool kBoundsCheck>
  WARPDEX_COOPERATIVE void process_block(uint32_t block) {
    for (uint32_t offset = Lanes::thread(); offset < kScannedTerms; offset += kThreads) {
      const uint32_t ordinal = arguments_.begin + block * kScannedTerms + offset;
      if (kBoundsCheck && ordinal >= arguments_.end) return;
      for (uint32_t first = 0; first < arguments_.texts.size(); first += kPatternsAtOnce)
        match(ordinal, first);
    }
  }

 private:
  // Few signatures pass, so a lane gathers its own from many patterns before the warp compares any strings.
  static constexpr uint32_t kPatternsAtOnce = 32;

  WARPDEX_COOPERATIVE void match(uint32_t ordinal, uint32_t first) const {
    const uint64_t signature = load(arguments_.signatures + ordinal);
    const Pattern* patterns = arguments_.patterns + first;
    const uint32_t count = lesser(static_cast<uint32_t>(arguments_.texts.size()) - first, kPatternsAtOnce);
    uint32_t passed = 0;
    for (uint32_t index = 0; index < count; ++index) {
      const Pattern pattern = patterns[index];
      const bool passes =
          ordinal - pattern.lower < pattern.upper - pattern.lower && pattern.may_match(signature);
      passed |= static_cast<uint32_t>(passes) << index;
    }
    for (; passed != 0; passed &= passed - 1) {
      const uint32_t index = lowest_one(passed);
      const uint32_t edits =
          match_pattern(patterns[index], arguments_.texts[first + index], arguments_.vocabulary[ordinal]);
      if (edits == kNotFound) continue;
      const uint64_t slot = Lanes::atomic_add(arguments_.found, uint64_t{1});
      if (slot < arguments_.capacity) arguments_.matches[slot] = {first + index, ordinal, edits};
    }
  }

  const Arguments& arguments_;
};

}  // namespace warpdex
