#include "index/writing/postings_writer.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "index/postings.hpp"

namespace warpdex {
namespace {

void align(std::vector<uint32_t>& words) {
  words.resize(divide_up<size_t>(words.size(), kListAlignment) * kListAlignment);
}

uint32_t bits_for(std::span<const uint32_t> values) {
  return bit_width(std::reduce(values.begin(), values.end(), 0U, std::bit_or()));
}

std::span<const uint32_t> block_of(std::span<const uint32_t> values, size_t block) {
  const auto rest = values.subspan(block * kBlockLength);
  return rest.first(std::min<size_t>(rest.size(), kBlockLength));
}

std::span<const uint32_t> subtract(std::span<const uint32_t> values, uint32_t amount,
                                   std::array<uint32_t, kBlockLength>& out) {
  std::ranges::transform(values, out.begin(), [&](uint32_t value) { return value - amount; });
  return std::span(out).first(values.size());
}

}  // namespace

uint32_t append_postings(std::span<const uint32_t> documents, std::span<const uint32_t> frequencies,
                         std::vector<uint32_t>& words) {
  const PostingList shape{nullptr, static_cast<uint32_t>(documents.size())};
  if (!shape.is_all_tail()) align(words);
  const size_t start = words.size();
  words.resize(start + (shape.is_all_tail() ? 1 : shape.blocks() * PostingList::kHeaderWords));
  if (!shape.is_all_tail()) align(words);

  std::array<uint32_t, kBlockLength> buffer;  // NOLINT(*-member-init): most lists would use only the start.
  uint32_t base = 0;
  for (size_t block = 0; block < shape.blocks(); ++block) {
    const size_t header = start + block * PostingList::kHeaderWords;
    if (!shape.is_all_tail()) words[header + 1] = static_cast<uint32_t>(words.size() - start);
    const uint32_t last = block_of(documents, block).back();
    DocumentCodec::encode(subtract(block_of(documents, block), base, buffer), bit_width(last - base), words);
    const auto extra = subtract(block_of(frequencies, block), 1, buffer);
    const uint32_t bits = bits_for(extra);
    FrequencyCodec::encode(extra, bits, words);
    words[header] = last << PostingList::kWidthBits | bits;
    base = last + 1;
  }
  return static_cast<uint32_t>(start);
}

uint32_t append_positions(std::span<const uint32_t> frequencies, std::span<const uint32_t> positions,
                          std::vector<uint32_t>& words) {
  const size_t start = words.size();
  const auto blocks = divide_up<size_t>(frequencies.size(), kBlockLength);
  words.resize(start + blocks * PostingList::kHeaderWords);
  for (size_t block = 0; block < blocks; ++block) {
    const auto counts = block_of(frequencies, block);
    const auto own = positions.first(std::reduce(counts.begin(), counts.end()));
    const uint32_t bits = bits_for(own);
    words[start + block * PostingList::kHeaderWords] = bits;
    words[start + block * PostingList::kHeaderWords + 1] = static_cast<uint32_t>(words.size() - start);
    Packed::encode(own, bits, words);
    positions = positions.subspan(own.size());
  }
  return static_cast<uint32_t>(start);
}

}  // namespace warpdex
