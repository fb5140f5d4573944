#include "index/postings.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "base/parallel.hpp"
#include "index/writing/postings_writer.hpp"

namespace warpdex {
namespace {

constexpr uint32_t kHeaderWords = PostingList::kHeaderWords;

// Readers run off the end of a damaged run of high bits, so this comes before any decoding.
bool has_sound_high_bits(const uint32_t* words) {
  uint32_t ones = 0;
  for (uint32_t word = 0; word < EliasFano::kHighWords; ++word) ones += count_ones(words[word]);
  return ones == kBlockLength && !test_bit(words, EliasFano::kHighWords * 32 - 1);
}

bool rises_to_its_last(const PostingBlock& block) {
  uint32_t next = 0;
  bool rises = true;
  DocumentCodec::decode(block.documents, [&](uint32_t /*index*/, uint32_t value) {
    rises &= value >= next;
    next = value + 1;
  });
  return rises && block.base + next == block.last + 1;
}

uint64_t positions_in_block(const PostingBlock& block) {
  constexpr uint32_t kBitsThatAddUpInAWord = 24;
  const uint32_t last = block.count() - 1;
  if (block.frequencies.bits <= kBitsThatAddUpInAWord)
    return last + FrequencyCodec::sum_before(block.frequencies, last) + block.frequency(last);
  uint64_t total = 0;
  for (uint32_t index = 0; index <= last; ++index) total += block.frequency(index);
  return total;
}

}  // namespace

void decode_postings(PostingList list, std::vector<uint32_t>& documents, std::vector<uint32_t>& frequencies) {
  documents.resize(documents.size() + list.count);
  frequencies.resize(frequencies.size() + list.count);
  auto next_document = documents.end() - list.count;
  auto next_frequency = frequencies.end() - list.count;
  list.for_each([&](uint32_t document, uint32_t frequency) {
    *next_document++ = document;
    *next_frequency++ = frequency;
  });
}

void decode_positions(std::span<const uint32_t> frequencies, const uint32_t* list_positions,
                      std::vector<uint32_t>& positions) {
  const uint32_t* header = list_positions;
  for (size_t first = 0; first < frequencies.size(); first += kBlockLength, header += kHeaderWords) {
    const auto block = frequencies.subspan(first, std::min<size_t>(kBlockLength, frequencies.size() - first));
    const Positions all{list_positions + header[1], 0, std::reduce(block.begin(), block.end()), header[0]};
    for (uint32_t index = 0; index < all.count; ++index) positions.push_back(all[index]);
  }
}

bool is_well_formed(std::span<const uint32_t> section, uint32_t offset, uint32_t count, uint32_t documents) {
  if (count == 0 || count > documents || size_t{offset} + kReadAheadWords >= section.size()) return false;
  const size_t room = section.size() - kReadAheadWords - offset;
  const PostingList list{section.data() + offset, count};
  if (!list.is_all_tail() && (offset % kListAlignment != 0 || size_t{list.blocks()} * kHeaderWords > room)) {
    return false;
  }
  const auto is_sound = [&](uint32_t index) {
    const size_t start = list.is_all_tail() ? 1 : list.words[index * kHeaderWords + 1];
    if (start > room || (!list.is_all_tail() && start % kListAlignment != 0)) return false;
    const PostingBlock block = list.block(index);
    if (block.last >= documents || block.last < block.base || block.frequencies.bits >= 32) return false;
    const size_t size = DocumentCodec::word_count(block.count(), block.documents.bits) +
                        FrequencyCodec::word_count(block.count(), block.frequencies.bits);
    if (start + size > room) return false;
    if (block.count() == kBlockLength && !has_sound_high_bits(block.documents.words)) return false;
    return rises_to_its_last(block);
  };
  if (list.is_all_tail()) return is_sound(0);
  std::atomic<bool> all = true;
  parallel_each(list.blocks(), kBlocksForThreads, [&](uint32_t index) {
    if (!is_sound(index)) all = false;
  });
  return all;
}

bool are_well_formed_positions(std::span<const uint32_t> section, uint32_t offset, PostingList list) {
  if (size_t{offset} + size_t{list.blocks()} * kHeaderWords + kReadAheadWords > section.size()) return false;
  const size_t room = section.size() - kReadAheadWords - offset;
  for (uint32_t index = 0; index < list.blocks(); ++index) {
    const uint32_t* header = section.data() + offset + size_t{index} * kHeaderWords;
    const PostingBlock block = list.block(index);
    const uint64_t total = positions_in_block(block);
    if (header[0] >= 32 || total >= uint64_t{1} << 31 ||
        header[1] + Packed::word_count(total, header[0]) > room)
      return false;
  }
  return true;
}

}  // namespace warpdex
