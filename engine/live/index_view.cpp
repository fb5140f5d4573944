#include "engine/live/index_view.hpp"

#include <mutex>

#include "engine/storage/index_folder.hpp"

namespace warpdex {

void IndexView::read_source(Row row, std::string& source) const {
  if (!stores_documents())
    throw InputError("the index was built with --no-store, so it has no documents to show");
  const std::shared_lock lock(store_->closing);
  if (!store_->database) throw ClosedError();
  source = source_of_row(*store_->database, snapshot_, row);
}

SourceReader IndexView::source_reader() const {
  if (!stores_documents()) return {};
  return [this](Row row, std::string& source) { read_source(row, source); };
}

// A source's address is never used again, and no merge changes it.
uint64_t IndexView::sequence(Row row) const {
  const auto [live, document] = snapshot_.locate(row);
  return stores_documents() ? live.segment->sources()[document] : row;
}

uint64_t IndexView::version(Row row) const {
  const std::shared_lock lock(store_->closing);
  if (!store_->database) throw ClosedError();
  return std::stoull(store_->database->get(version_key(sequence(row))).value_or("1"));
}

std::shared_ptr<const IndexView> IndexView::with_segments(std::vector<LiveSegment> segments) const {
  return std::make_shared<const IndexView>(Snapshot(snapshot_.shared_mapping(), std::move(segments)), store_,
                                           era_);
}

std::shared_ptr<const IndexView> with_similarity(std::shared_ptr<const IndexView> view,
                                                 std::optional<float> k1, std::optional<float> b) {
  if (!k1 && !b) return view;
  const std::span<const LiveSegment> segments = view->snapshot().segments();
  Snapshot rescored(std::make_shared<const Mapping>(view->snapshot().mapping().with_similarity(k1, b)),
                    {segments.begin(), segments.end()});
  return std::make_shared<const IndexView>(std::move(rescored), view->store_, view->era_);
}

std::string version_key(SourceAddress address) { return numbered_key("v", address); }

}  // namespace warpdex
