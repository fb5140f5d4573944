// The distinct terms of a segment that is being built, of all its fields.
#pragma once

#include <array>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "index/mapping/field.hpp"

namespace warpdex {

// A term's number in its shard, then the shard's. Numbers depend on the timing of threads, so nothing that
// is written may depend on them.
using TermId = uint32_t;

// A shard is the unit both of locking and, later, of inversion.
class Vocabulary {
 public:
  static constexpr uint32_t kShardBits = 9;
  static constexpr uint32_t kShards = 1U << kShardBits;
  static constexpr uint32_t kNumberBits = 19;

  static uint32_t shard_of(TermId id) { return id % kShards; }
  static uint32_t number_of(TermId id) { return id / kShards; }
  static TermId id_of(uint32_t shard, uint32_t number) { return number * kShards + shard; }

  // Thread-safe.
  TermId add(FieldId field, std::string_view term);

  // The rest is for when nothing is being added.
  [[nodiscard]] uint32_t size(uint32_t shard) const {
    return static_cast<uint32_t>(shards_[shard].terms.size());
  }
  [[nodiscard]] FieldId field(TermId id) const { return shards_[shard_of(id)].terms[number_of(id)].field; }
  [[nodiscard]] std::string_view text(TermId id) const { return shards_[shard_of(id)].text(number_of(id)); }
  [[nodiscard]] size_t size() const;
  [[nodiscard]] size_t byte_size() const;

 private:
  struct Term {
    uint64_t start : 48;
    uint64_t field : 16;
    uint32_t size;
    uint32_t hash;
  };

  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<uint32_t> slots;  // 0, or the top of a term's hash over its number + 1.
    std::vector<Term> terms;
    std::string bytes;

    [[nodiscard]] std::string_view text(uint32_t number) const {
      return {bytes.data() + terms[number].start, terms[number].size};
    }
    void grow();
  };

  std::array<Shard, kShards> shards_;
};

}  // namespace warpdex
