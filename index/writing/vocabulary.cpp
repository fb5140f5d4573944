#include "index/writing/vocabulary.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>

#include "index/string_table.hpp"

namespace warpdex {
namespace {

constexpr uint32_t kNumberMask = (1U << Vocabulary::kNumberBits) - 1;

uint32_t tag_of(uint32_t hash_or_slot) { return hash_or_slot & ~kNumberMask; }

}  // namespace

void Vocabulary::Shard::grow() {
  slots.assign(std::max<size_t>(slots.size() * 2, 8), 0);
  for (uint32_t number = 0; number < terms.size(); ++number) {
    size_t place = terms[number].hash;
    while (slots[place &= slots.size() - 1] != 0) ++place;
    slots[place] = tag_of(terms[number].hash) | (number + 1);
  }
}

TermId Vocabulary::add(FieldId field, std::string_view term) {
  const uint64_t wide_hash = hash_string(term) + field * uint64_t{0x9E3779B97F4A7C15};
  const auto hash = static_cast<uint32_t>(wide_hash);
  const auto index = static_cast<uint32_t>(wide_hash >> (64 - kShardBits));
  Shard& shard = shards_[index];
  const std::scoped_lock lock(shard.mutex);
  if (shard.terms.size() * 2 >= shard.slots.size()) shard.grow();
  size_t place = hash;
  for (; shard.slots[place &= shard.slots.size() - 1] != 0; ++place) {
    const uint32_t slot = shard.slots[place];
    const uint32_t number = (slot & kNumberMask) - 1;
    if (tag_of(slot) == tag_of(hash) && shard.terms[number].field == field && shard.text(number) == term) {
      return id_of(index, number);
    }
  }
  const auto number = static_cast<uint32_t>(shard.terms.size());
  if (number == kNumberMask) throw InputError("a segment is past the limit of 2^28 distinct terms");
  shard.terms.push_back({.start = shard.bytes.size(),
                         .field = field,
                         .size = static_cast<uint32_t>(term.size()),
                         .hash = hash});
  shard.bytes += term;
  shard.slots[place] = tag_of(hash) | (number + 1);
  return id_of(index, number);
}

size_t Vocabulary::size() const {
  size_t terms = 0;
  for (const Shard& shard : shards_) terms += shard.terms.size();
  return terms;
}

size_t Vocabulary::byte_size() const {
  size_t bytes = 0;
  for (const Shard& shard : shards_) bytes += shard.bytes.size();
  return bytes;
}

}  // namespace warpdex
