// A block-chain kernel that decodes blocks in each way, for the codec tests.
#pragma once

#include "device/block_chain.hpp"
#include "device/view_2d.hpp"
#include "index/postings.hpp"

namespace warpdex::testing {

struct DecodeArguments {
  Chain chain;
  const EncodedBlock* blocks;
  DeviceView2d<uint32_t> sequential;  // A row for each block.
  DeviceView2d<uint32_t> parallel;
  DeviceView2d<uint32_t> adjacent;
  uint32_t* arrivals;  // The last block to arrive counts itself twice.
};

template <class Lanes, class Codec>
class DecodeKernel : public BlockChain<DecodeKernel<Lanes, Codec>, Lanes> {
 public:
  static constexpr uint32_t kThreads = Codec::kLength / Codec::kValuesPerThread;
  static constexpr uint32_t kBlocksPerMultiprocessor = 1;
  using Arguments = DecodeArguments;
  struct Shared : ChainShared {
    WarpScratch scratch;
  };

  WARPDEX_COOPERATIVE DecodeKernel(const Arguments& arguments, Shared& shared)
      : arguments_(arguments), shared_(shared) {}

  [[nodiscard]] WARPDEX_COOPERATIVE bool is_partial(uint32_t block) const {
    return arguments_.blocks[block].count < Codec::kLength;
  }

  template <bool kBoundsCheck>
  WARPDEX_COOPERATIVE void process_block(uint32_t block) {
    const EncodedBlock encoded = arguments_.blocks[block];
    const LaneValues values = Codec::template decode_parallel<Lanes>(encoded, shared_.scratch);
    const LaneValues adjacent = Codec::template decode_adjacent<Lanes>(encoded, shared_.scratch);
    for (uint32_t round = 0; round < Codec::kValuesPerThread; ++round) {
      const uint32_t own = Codec::kValuesPerThread * Lanes::lane() + round;
      if (!kBoundsCheck || own < encoded.count) arguments_.adjacent(block, own) = adjacent[round];
      const uint32_t index = round * kWarpLanes + Lanes::lane();
      if (!kBoundsCheck || index < encoded.count) arguments_.parallel(block, index) = values[round];
    }
    if (Lanes::thread() == 0) {
      Codec::decode(encoded,
                    [&](uint32_t index, uint32_t value) { arguments_.sequential(block, index) = value; });
    }
    if (this->is_last_to_arrive(arguments_.arrivals, arguments_.chain.blocks) && Lanes::thread() == 0) {
      ++*arguments_.arrivals;
    }
  }

 private:
  const Arguments& arguments_;
  Shared& shared_;
};

template <class Codec>
void decode_on_gpu(const DecodeArguments& arguments, const Stream& stream);

}  // namespace warpdex::testing
