#include "engine/storage/revision.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "engine/storage/document_store.hpp"

namespace warpdex {

Revision::Revision(const Database& database, const Snapshot& base, std::span<const std::string_view> ids)
    : database_(database), base_(base), entries_(ids.size(), &entry_memory_), batch_(base.shared_mapping()) {
  constexpr size_t kIdsInTask = 512;  // An id costs a cache miss in every segment.
  std::vector<std::optional<uint32_t>> rows(ids.size());
  parallel_each(ids.size(), kIdsInTask, [&](size_t index) { rows[index] = base.find(ids[index]); });
  for (size_t index = 0; index < ids.size(); ++index) entries_[ids[index]].row = rows[index];
}

void Revision::vacate(Entry& entry) {
  if (entry.row) deleted_rows_.push_back(*entry.row);
  entry.row = entry.addition = std::nullopt;
}

void Revision::add(std::string_view id, std::string_view source) {
  Entry& entry = entries_.at(id);
  batch_.add(id, source);
  vacate(entry);
  if (entry.last_addition) superseded_.push_back(*entry.last_addition);
  entry.addition = entry.last_addition = static_cast<uint32_t>(sources_.size());
  sources_.push_back(source);
}

void Revision::remove(std::string_view id) {
  Entry& entry = entries_.at(id);
  if (entry.addition) removed_additions_.push_back(id);
  vacate(entry);
}

LiveSegment Revision::new_segment(std::span<const SourceAddress> addresses) const {
  LiveSegment live{.segment = batch_.build(addresses)};
  std::vector<DeletedDocument> removed;
  for (const std::string_view id : removed_additions_) {
    const Entry& entry = entries_.at(id);
    if (entry.addition) continue;  // It came back.
    removed.push_back(
        {.document = live.segment->ids().find(id).value(), .source = sources_[*entry.last_addition]});
  }
  if (!removed.empty())
    live.deletions = std::make_shared<const Deletions>(*live.segment, *batch_.mapping(), nullptr, removed);
  return live;
}

Snapshot Revision::apply(std::span<const SourceAddress> addresses) const {
  std::vector<LiveSegment> segments(base_.segments().begin(), base_.segments().end());
  std::vector<std::vector<uint32_t>> deleted(segments.size());
  for (const uint32_t row : deleted_rows_) {
    const auto [live, document] = base_.locate(row);
    deleted[&live - base_.segments().data()].push_back(document);
  }
  if (!sources_.empty()) segments.emplace_back();

  parallel_each(segments.size(), 1, [&](size_t index) {
    if (index == deleted.size()) {
      segments[index] = new_segment(addresses);
    } else if (!deleted[index].empty()) {
      std::ranges::sort(deleted[index]);
      segments[index] = with_deletions(database_, *batch_.mapping(), segments[index], deleted[index]);
    }
  });
  return {batch_.mapping(), std::move(segments)};
}

std::vector<SourceAddress> Revision::superseded(std::span<const SourceAddress> addresses) const {
  std::vector<SourceAddress> unused(superseded_.size());
  std::ranges::transform(superseded_, unused.begin(), [&](uint32_t addition) { return addresses[addition]; });
  return unused;
}

LiveSegment with_deletions(const Database& database, const Mapping& mapping, const LiveSegment& live,
                           std::span<const uint32_t> documents) {
  constexpr size_t kSourcesAtOnce = 65'536;  // Bounds the memory.
  constexpr size_t kSourcesInTask = 64;
  LiveSegment changed = live;
  for (size_t first = 0; first < documents.size(); first += kSourcesAtOnce) {
    std::vector<std::string> sources(std::min(kSourcesAtOnce, documents.size() - first));
    std::vector<DeletedDocument> deleted(sources.size());
    parallel_each(sources.size(), kSourcesInTask, [&](size_t index) {
      const uint32_t document = documents[first + index];
      sources[index] = read_source(database, live.segment->sources()[document]);
      deleted[index] = {.document = document, .source = sources[index]};
    });
    changed.deletions =
        std::make_shared<const Deletions>(*live.segment, mapping, changed.deletions.get(), deleted);
  }
  return changed;
}

}  // namespace warpdex
