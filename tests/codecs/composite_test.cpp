#include <algorithm>
#include <catch2/catch_template_test_macros.hpp>
#include <numeric>
#include <random>
#include <ranges>

#include "device/buffer.hpp"
#include "tests/codecs/decode_kernel.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/host_lanes.hpp"

namespace warpdex::testing {
namespace {

// Whole blocks and tails at every width, with their values in the rows of a matrix.
template <class Codec>
struct Blocks {
  static constexpr bool kRising = std::is_same_v<Codec, DocumentCodec>;
  std::vector<uint32_t> values;
  std::vector<uint32_t> words;
  std::vector<size_t> offsets;
  std::vector<EncodedBlock> blocks;

  Blocks() {
    std::mt19937 random(1);
    for (uint32_t bits = kRising ? 7 : 0; bits <= (kRising ? 24 : 31); ++bits) {
      for (const uint32_t count : {1U, 31U, 33U, 127U, 128U, 128U, 128U, 128U, 128U}) {
        std::vector<uint32_t> own(count);
        const uint32_t spread = std::max((low_mask(bits) - (kRising ? count - 1 : 0)) >> random() % 3, 1U);
        for (uint32_t& value : own) value = bits == 0 ? 0 : random() % spread;
        if (kRising) std::ranges::sort(own);
        for (uint32_t index = 0; kRising && index < count; ++index) own[index] += index;
        own.back() = low_mask(bits);
        offsets.push_back(words.size());
        blocks.push_back({nullptr, count, bits});
        Codec::encode(own, bits, words);
        REQUIRE(words.size() - offsets.back() == Codec::word_count(count, bits));
        words.resize(words.size() / 4 * 4 + 8);
        own.resize(kBlockLength);
        values.append_range(own);
      }
    }
    point_into(words.data());
  }

  void point_into(const uint32_t* base) {
    for (size_t index = 0; index < blocks.size(); ++index) blocks[index].words = base + offsets[index];
  }

  // `counters` are two zeroes, and `decoded` three times as many as there are values.
  DecodeArguments arguments(const EncodedBlock* placed, uint32_t* counters, uint32_t* decoded) const {
    return {{counters, static_cast<uint32_t>(blocks.size())},
            placed,
            {decoded, blocks.size(), kBlockLength},
            {decoded + values.size(), blocks.size(), kBlockLength},
            {decoded + 2 * values.size(), blocks.size(), kBlockLength},
            counters + 1};
  }
};

TEST_CASE("composite codecs are named after their parts", "[codecs]") {
  CHECK(DocumentCodec::name() == "elias-fano+packed");
  CHECK(FrequencyCodec::name() == "bit-planes+packed");
}

TEMPLATE_TEST_CASE("blocks decode on the host, by one thread and by a warp", "[codecs]", DocumentCodec,
                   FrequencyCodec) {
  const Blocks<TestType> sample;
  std::array<uint32_t, 2> counters{};
  std::vector<uint32_t> decoded(3 * sample.values.size());
  run_chain_on_host<DecodeKernel<HostLanes, TestType>>(
      sample.arguments(sample.blocks.data(), counters.data(), decoded.data()));
  for (const auto way : decoded | std::views::chunk(sample.values.size()))
    CHECK(std::ranges::equal(way, sample.values));
  CHECK(counters[1] == sample.blocks.size() + 1);
}

TEMPLATE_TEST_CASE("blocks decode on the GPU, by one thread and by a warp", "[codecs][gpu]", DocumentCodec,
                   FrequencyCodec) {
  require_gpu();
  Blocks<TestType> sample;
  const GpuScope scope(0);
  const Stream stream;
  DeviceBuffer<uint32_t> words;
  DeviceBuffer<uint32_t> counters;
  DeviceBuffer<uint32_t> decoded;
  DeviceBuffer<EncodedBlock> blocks;
  sample.point_into(words.assign(sample.words, stream));
  const DecodeArguments arguments = sample.arguments(
      blocks.assign(sample.blocks, stream), counters.assign(std::array<uint32_t, 2>{}, stream),
      decoded.assign(std::vector<uint32_t>(3 * sample.values.size()), stream));
  decode_on_gpu<TestType>(arguments, stream);

  // Side by side, so that the copies have different pitches.
  std::vector<uint32_t> both(2 * sample.values.size());
  const HostView2d<uint32_t> left{both.data(), sample.blocks.size(), kBlockLength, 2 * kBlockLength};
  const HostView2d<uint32_t> right{both.data() + kBlockLength, left.rows, left.columns, left.pitch};
  copy_2d(left, arguments.sequential, stream);
  copy_2d(right, arguments.parallel, stream);
  std::vector<uint32_t> adjacent(sample.values.size());
  copy_2d(HostView2d<uint32_t>{adjacent.data(), left.rows, left.columns}, arguments.adjacent, stream);
  uint32_t arrivals = 0;
  stream.copy(&arrivals, arguments.arrivals, sizeof arrivals);
  stream.synchronize();
  CHECK(adjacent == sample.values);
  CHECK(arrivals == sample.blocks.size() + 1);
  for (size_t row = 0; row < left.rows; ++row) {
    REQUIRE(std::equal(left.row(row), right.row(row), &sample.values[row * kBlockLength]));
    REQUIRE(std::equal(left.row(row), right.row(row), right.row(row)));
  }
}

TEST_CASE("any document is found, and no other", "[codecs]") {
  const Blocks<DocumentCodec> sample;
  for (size_t row = 0; row < sample.blocks.size(); ++row) {
    const auto own = std::span(sample.values).subspan(row * kBlockLength, sample.blocks[row].count);
    for (uint32_t index = 0; index < own.size(); ++index) {
      const bool follows_gap = own[index] > (index == 0 ? 0 : own[index - 1] + 1);
      const bool is_right =
          DocumentCodec::find(sample.blocks[row], own[index]) == index &&
          (!follows_gap || DocumentCodec::find(sample.blocks[row], own[index] - 1) == kNotFound);
      if (!is_right) FAIL("block " << row << ", value " << index);
    }
  }
}

TEST_CASE("frequencies add up to any point", "[codecs]") {
  const Blocks<FrequencyCodec> sample;
  for (size_t row = 0; row < sample.blocks.size(); ++row) {
    const uint32_t* own = &sample.values[row * kBlockLength];
    for (uint32_t index = row % 5; index < sample.blocks[row].count; index += 5) {
      REQUIRE(FrequencyCodec::sum_before(sample.blocks[row], index) == std::reduce(own, own + index));
    }
  }
}

}  // namespace
}  // namespace warpdex::testing
