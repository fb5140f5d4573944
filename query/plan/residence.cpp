#include "query/plan/residence.hpp"

#include <tbb/collaborative_call_once.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <warpdex/errors.hpp>

#include "index/writing/postings_writer.hpp"
#include "query/expansion/edit_distance.hpp"
#include "query/plan/placed.hpp"

namespace warpdex {
namespace {

std::span<const uint32_t> verified_column(const Segment& segment, const SegmentField& field) {
  const auto values = field.ordinals.all();
  const auto starts = field.ordinal_starts.all();
  const uint32_t entries = starts.empty() ? segment.documents() : starts.back();
  bool sound = (starts.empty() || starts.size() == size_t{segment.documents()} + 1) &&
               std::ranges::is_sorted(starts) &&
               Packed::word_count(entries, field.ordinal_bits) + kReadAheadWords <= values.size();
  const Column column{values.data(), nullptr, field.ordinal_bits};
  for (uint32_t entry = 0; sound && entry < entries; ++entry) sound = column[entry] <= field.terms.size();
  if (!sound) segment.bytes().fail("a column is malformed");
  return values;
}

}  // namespace

struct Residence::FieldArrays {
  // Only in the host's.
  tbb::collaborative_once_flag has_lists;
  std::optional<FieldLists> lists;
  std::optional<LockedPages> locked_tables;
  std::vector<uint64_t> own_signatures;

  Placed<uint32_t> postings, entries, tables, positions, present, ordinals, ordinal_starts;
  Placed<uint8_t> norms;
  Placed<char> term_bytes;
  Placed<uint64_t> term_offsets, signatures;

  [[nodiscard]] size_t gpu_bytes() const {
    const auto sum = [](const auto&... arrays) { return (arrays.gpu_bytes() + ...); };
    return sum(postings, entries, tables, positions, present, ordinals, ordinal_starts, norms, term_bytes,
               term_offsets, signatures);
  }
};

const Residence& Residence::on_host(const Segment& segment) {
  return segment.attachments().get<Residence>(Place::kHost, segment, Place());
}

const uint32_t* Residence::deleted(const LiveSegment& live, Place place) {
  if (!live.deletions) return nullptr;
  const Deletions& deletions = *live.deletions;
  return deletions.attachments().get<Placed<uint32_t>>(place.gpu).get(place,
                                                                      [&] { return deletions.bits(); });
}

Residence::Residence(const Segment& segment, Place place)
    : segment_(segment),
      place_(place),
      host_(place.gpu == Place::kHost ? nullptr : &on_host(segment)),
      fields_(segment.field_count()) {
  for (FieldId field = 0; field < fields_.size(); ++field) {
    if (segment.field(field) != nullptr) fields_[field] = std::make_unique<FieldArrays>();
  }
}

Residence::~Residence() = default;

size_t Residence::gpu_bytes() const {
  size_t bytes = 0;
  for (const std::unique_ptr<FieldArrays>& arrays : fields_) bytes += arrays ? arrays->gpu_bytes() : 0;
  return bytes;
}

const FieldLists& Residence::lists(FieldId field) const {
  FieldArrays& arrays = *(host_ == nullptr ? this : host_)->fields_[field];
  tbb::collaborative_call_once(arrays.has_lists,
                               [&] { arrays.lists.emplace(segment_, *segment_.field(field)); });
  return *arrays.lists;
}

void Residence::place_lists(FieldId field, const Stream* stream) const {
  FieldArrays& arrays = *fields_[field];
  // The postings go first, as another thread may be deriving the tables meanwhile.
  if (host_ != nullptr)
    arrays.postings.get(place_, [&] { return segment_.field(field)->postings.all(); }, stream);
  arrays.tables.get(place_, [&] { return lists(field).all_tables(); }, stream);
}

void Residence::send_lists(std::span<const FieldId> fields) {
  const auto lock = [&](std::optional<LockedPages>& pages, std::span<const std::byte> bytes) {
    if (!pages && segment_.path().empty() && bytes.size() >= MemoryMap::kSmallestMap) pages.emplace(bytes);
  };
  auto present = fields | std::views::filter([&](FieldId field) { return segment_.field(field) != nullptr; });
  const GpuScope scope(place_.gpu);
  lock(host_->locked_bytes_, segment_.bytes().unchecked());
  // These go first, or planning would wait for them behind the lists.
  for (const FieldId field : present) (void)norms(field);
  sending_.emplace();
  for (const FieldId field : present) {
    lock(host_->fields_[field]->locked_tables, std::as_bytes(lists(field).all_tables()));
    place_lists(field, &*sending_);
  }
}

void Residence::await_lists() const {
  const std::scoped_lock lock(sending_mutex_);
  if (!sending_) return;
  const GpuScope scope(place_.gpu);
  sending_->synchronize();
  sending_.reset();
}

PreparedList Residence::list(FieldId field, uint32_t ordinal) const {
  if (host_ == nullptr) return lists(field).list(ordinal);
  warm_up(field);
  const FieldArrays& arrays = *fields_[field];
  PreparedList prepared = lists(field).list(ordinal);
  prepared.list.words = arrays.postings.translate(prepared.list.words);
  if (prepared.list.filter != nullptr) prepared.list.filter = arrays.tables.translate(prepared.list.filter);
  return prepared;
}

ListRun Residence::run(FieldId field, uint32_t lower, uint32_t upper) const {
  const SegmentField& stored = *segment_.field(field);
  if (host_ == nullptr) {
    lists(field).prepare_range(lower, upper);
    return {stored.postings.unchecked(), &stored.entries.unchecked()[lower].offset, upper - lower};
  }
  warm_up(field);
  const uint32_t* entries = fields_[field]->entries.get(
      place_, [&] { return std::span(&stored.entries.all().data()->offset, 2 * stored.entries.size()); });
  return {fields_[field]->postings.translate(stored.postings.unchecked()), entries + 2 * size_t{lower},
          upper - lower};
}

const uint32_t* Residence::positions(FieldId field, uint32_t ordinal) const {
  if (host_ == nullptr) return lists(field).positions(ordinal);
  Placed<uint32_t>& placed = fields_[field]->positions;
  placed.get(place_, [&] { return lists(field).all_positions(); });
  return placed.translate(lists(field).positions(ordinal));
}

const uint8_t* Residence::norms(FieldId field) const {
  return fields_[field]->norms.get(place_, [&] { return segment_.field(field)->norms.all(); });
}

const uint32_t* Residence::present(FieldId field) const {
  return fields_[field]->present.get(
      place_, [&] { return segment_.field(field)->present.slice(0, divide_up(segment_.documents(), 32U)); });
}

Column Residence::column(FieldId field) const {
  const SegmentField& stored = *segment_.field(field);
  return {.values = fields_[field]->ordinals.get(place_, [&] { return verified_column(segment_, stored); }),
          .starts = fields_[field]->ordinal_starts.get(place_, [&] { return stored.ordinal_starts.all(); }),
          .bits = stored.ordinal_bits};
}

StringBatchView Residence::vocabulary(FieldId field) const {
  const StringTable& terms = segment_.field(field)->terms;
  const auto bytes = [&] {
    const StringBatchView all = terms.all();
    return std::span(all.bytes, all.offsets[all.count]);
  };
  const auto offsets = [&] { return std::span(terms.all().offsets, size_t{terms.size()} + 1); };
  return {fields_[field]->term_bytes.get(place_, bytes), fields_[field]->term_offsets.get(place_, offsets),
          terms.size()};
}

const uint64_t* Residence::signatures(FieldId field) const {
  FieldArrays& arrays = *fields_[field];
  const StringTable& terms = segment_.field(field)->terms;
  return arrays.signatures.get(place_, [&]() -> std::span<const uint64_t> {
    if (host_ != nullptr) return {host_->signatures(field), terms.size()};
    arrays.own_signatures.resize(terms.size());
    tbb::task_group_context uncancelled(tbb::task_group_context::isolated);
    tbb::parallel_for(
        0U, terms.size(),
        [&](uint32_t ordinal) { arrays.own_signatures[ordinal] = term_signature(terms[ordinal]); },
        uncancelled);
    return arrays.own_signatures;
  });
}

}  // namespace warpdex
