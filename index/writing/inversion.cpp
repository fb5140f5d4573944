#include "index/writing/inversion.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>

#include "base/parallel.hpp"

namespace warpdex {
namespace {

// Less than this is not worth waking other threads for.
constexpr size_t kTokensForThreads = 8192;
constexpr size_t kTermsForThreads = 4096;

struct SortKey {
  uint64_t prefix;  // The first bytes of the term, which settle most comparisons.
  FieldId field;
  TermId id;
};

uint64_t prefix_of(std::string_view text) {
  uint64_t prefix = 0;
  std::memcpy(&prefix, text.data(), std::min(text.size(), sizeof(prefix)));
  return std::byteswap(prefix);
}

// At least `size` words, whose contents do not survive growth.
uint32_t* room(ZeroedArray<uint32_t>& scratch, size_t size) {
  if (scratch.size() < size) {
    scratch = {};
    scratch = ZeroedArray<uint32_t>(size * 2);
  }
  return scratch.data();
}

}  // namespace

// One thread's scratch for inverting shards.
class Inversion::Worker {
 public:
  Worker(const Inversion& owner, const Mapping& mapping, ListEncoder& encoder)
      : owner_(&owner), mapping_(&mapping), encoder_(&encoder) {}

  void invert(uint32_t shard, size_t tokens, EncodedTerm* encoded) {
    const Vocabulary& vocabulary = *owner_->vocabulary_;
    ends_.assign(vocabulary.size(shard), 0);
    for_each_slice(shard, [&](const Run& run, uint32_t /*first_document*/, uint32_t first, uint32_t last) {
      for (uint32_t i = first; i < last; ++i) ++ends_[run.tokens[i] >> Run::kDocumentBits];
    });
    std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), 0U);

    uint32_t* const next = ends_.data();
    uint32_t* const documents = room(documents_, tokens);
    uint32_t* positions = nullptr;
    for_each_slice(shard, [&](const Run& run, uint32_t first_document, uint32_t first, uint32_t last) {
      const uint32_t* const from = run.tokens.data();
      const uint32_t* const from_positions = run.positions.empty() ? nullptr : run.positions.data();
      if (from_positions != nullptr) positions = room(positions_, tokens);
      for (uint32_t i = first; i < last; ++i) {
        const uint32_t place = next[from[i] >> Run::kDocumentBits]++;
        documents[place] = first_document + from[i] % Run::kMostDocuments;
        if (from_positions != nullptr) positions[place] = from_positions[i];
      }
    });

    for (uint32_t number = 0, start = 0; number < ends_.size(); start = ends_[number++]) {
      const uint32_t count = ends_[number] - start;
      if (count == 0) continue;  // Its documents go to another segment.
      const TermId id = Vocabulary::id_of(shard, number);
      const Field& field = mapping_->field(vocabulary.field(id));
      const bool has_extra = field.positions || field.type == FieldType::kSparse;
      encoded[number] = encode(field, vocabulary.text(id), {documents + start, count},
                               has_extra ? std::span(positions + start, count) : std::span<uint32_t>());
    }
  }

 private:
  template <class Visit>
  void for_each_slice(uint32_t shard, Visit visit) const {
    const std::span<const Run> runs = owner_->runs_;
    for (size_t index = 0; index < runs.size(); ++index) {
      // Slices are short and far apart, so the processor would not see them coming.
      if (index + 4 < runs.size()) {
        __builtin_prefetch(&runs[index + 4].shard_starts[shard]);
        const Run& soon = runs[index + 2];
        for (uint32_t i = soon.shard_starts[shard];
             i < soon.shard_starts[shard + 1] && i < soon.shard_starts[shard] + 256; i += 16) {
          __builtin_prefetch(&soon.tokens[i]);
          if (!soon.positions.empty()) __builtin_prefetch(&soon.positions[i]);
        }
      }
      const Run& run = runs[index];
      visit(run, owner_->first_documents_[index], run.shard_starts[shard], run.shard_starts[shard + 1]);
    }
  }

  // `documents` has one entry for each token, and is overwritten.
  EncodedTerm encode(const Field& field, std::string_view text, std::span<uint32_t> documents,
                     std::span<const uint32_t> positions) {
    uint32_t* const frequencies = room(frequencies_, documents.size());
    size_t last = 0;
    uint32_t previous = documents[0];
    for (uint32_t i = 0; i < documents.size(); ++i) {
      const uint32_t document = documents[i];
      last += document != previous ? 1 : 0;
      documents[last] = previous = document;
      frequencies[last] = i + 1;
    }
    const size_t count = last + 1;
    if (field.type == FieldType::kText) {
      std::adjacent_difference(frequencies, frequencies + count, frequencies);
    } else if (field.type == FieldType::kSparse) {
      // A token that a document gives twice keeps its greater weight.
      for (uint32_t i = 0, start = 0; i < count; ++i) {
        const auto codes = positions.subspan(start, frequencies[i] - start);
        start = std::exchange(frequencies[i], std::ranges::max(codes));
      }
      positions = {};
    } else {
      std::fill_n(frequencies, count, 1);
    }
    return encoder_->encode(text, documents.first(count), {frequencies, count}, positions);
  }

  const Inversion* owner_;
  const Mapping* mapping_;
  ListEncoder* encoder_;
  std::vector<uint32_t> ends_;  // For each term of the shard, in the two arrays that follow.
  ZeroedArray<uint32_t> documents_;
  ZeroedArray<uint32_t> positions_;
  ZeroedArray<uint32_t> frequencies_;
};

Inversion::Inversion(const Mapping& mapping, const Vocabulary& vocabulary, std::span<Run> runs)
    : vocabulary_(&vocabulary),
      runs_(runs),
      first_documents_{0},
      shard_firsts_{0},
      fields_(mapping.fields().size()) {
  for (const Run& run : runs)
    first_documents_.push_back(first_documents_.back() + static_cast<uint32_t>(run.ids.size()));
  for (uint32_t shard = 0; shard < Vocabulary::kShards; ++shard) {
    shard_firsts_.push_back(shard_firsts_.back() + vocabulary.size(shard));
  }
  const ZeroedArray<EncodedTerm> encoded(shard_firsts_.back());
  encode_shards(mapping, encoded);
  sort_terms(encoded);
  collect_values(mapping);
}

void Inversion::encode_shards(const Mapping& mapping, const ZeroedArray<EncodedTerm>& encoded) {
  std::array<size_t, Vocabulary::kShards> tokens{};
  for (const Run& run : runs_) {
    for (size_t shard = 0; shard < tokens.size(); ++shard)
      tokens[shard] += run.shard_starts[shard + 1] - run.shard_starts[shard];
  }
  std::vector<uint32_t> shards;
  for (uint32_t shard = 0; shard < tokens.size(); ++shard) {
    if (tokens[shard] > 0) shards.push_back(shard);
  }
  // The one that has "the" takes longest, so it goes first.
  std::ranges::sort(shards, std::greater(), [&](uint32_t shard) { return tokens[shard]; });

  std::mutex mutex;
  tbb::enumerable_thread_specific<Worker> workers([&] {
    const std::scoped_lock lock(mutex);
    return Worker(*this, mapping, encoders_.emplace_back());
  });
  const auto invert = [&](size_t index) {
    workers.local().invert(shards[index], tokens[shards[index]], &encoded[shard_firsts_[shards[index]]]);
  };
  if (std::reduce(tokens.begin(), tokens.end()) < kTokensForThreads) {
    for (size_t index = 0; index < shards.size(); ++index) invert(index);
  } else {
    parallel_in_order(shards.size(), invert);
  }
}

void Inversion::sort_terms(const ZeroedArray<EncodedTerm>& encoded) {
  // Terms without postings sort last, as if of one more field.
  const auto no_field = static_cast<FieldId>(fields_.size());
  const ZeroedArray<SortKey> keys(encoded.size());
  parallel_each(
      Vocabulary::kShards, keys.size() < kTermsForThreads ? Vocabulary::kShards : 1, [&](uint32_t shard) {
        for (uint32_t number = 0; number < vocabulary_->size(shard); ++number) {
          const TermId id = Vocabulary::id_of(shard, number);
          keys[place_of(id)] = {.prefix = prefix_of(vocabulary_->text(id)),
                                .field = encoded[place_of(id)].count > 0 ? vocabulary_->field(id) : no_field,
                                .id = id};
        }
      });
  const auto before = [&](const SortKey& a, const SortKey& b) {
    if (a.field != b.field) return a.field < b.field;
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    return vocabulary_->text(a.id) < vocabulary_->text(b.id);
  };
  tbb::parallel_sort(keys.begin(), keys.end(), before);

  sorted_ = ZeroedArray<EncodedTerm>(keys.size());
  ordinals_ = ZeroedArray<uint32_t>(keys.size());
  std::vector<size_t> firsts;
  for (FieldId id = 0; id <= no_field; ++id) {
    firsts.push_back(std::ranges::lower_bound(keys, id, {}, &SortKey::field) - keys.begin());
    if (id > 0) fields_[id - 1].terms = sorted_.span().subspan(firsts[id - 1], firsts[id] - firsts[id - 1]);
  }
  parallel_each(keys.size(), kTermsForThreads, [&](size_t rank) {
    const size_t place = place_of(keys[rank].id);
    sorted_[rank] = encoded[place];
    ordinals_[place] = static_cast<uint32_t>(rank - firsts[keys[rank].field]);
  });
}

void Inversion::collect_values(const Mapping& mapping) {
  parallel_each(runs_.size(), 4, [&](size_t index) {
    for (Run::FieldValues& each : runs_[index].fields) {
      if (!mapping.field(each.field).has_column()) continue;
      for (DocumentValue& value : each.values) value.value = ordinals_[place_of(value.value)];
    }
  });
  for (size_t index = 0; index < runs_.size(); ++index) {
    for (Run::FieldValues& each : runs_[index].fields) {
      fields_[each.field].values.push_back(
          {.first_document = first_documents_[index], .values = std::move(each.values)});
    }
  }
}

}  // namespace warpdex
