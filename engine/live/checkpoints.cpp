#include "engine/live/checkpoints.hpp"

#include <rocksdb/db.h>

#include <format>
#include <set>

#include "base/file.hpp"
#include "base/random_id.hpp"
#include "engine/storage/document_store.hpp"
#include "index/writing/segment_writer.hpp"

namespace warpdex {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kErasurePrefix = "x";
constexpr size_t kSourcesInList = 4096;  // Each may mean rewriting a whole batch, in one database write.

void remove_quietly(const fs::path& path) {
  std::error_code ignored;  // The next opening tries again.
  fs::remove_all(path, ignored);
}

}  // namespace

Checkpoints::Checkpoints(Head& head, const IndexFolder& folder)
    : head_(head),
      folder_(folder.database->index_folder()),
      stores_documents_(folder.manifest.stores_documents),
      next_segment_(folder.manifest.next_segment),
      first_record_(folder.log.first_record) {
  std::set<fs::path> named;
  for (size_t index = 0; index < folder.manifest.segments.size(); ++index) {
    const LiveSegment& live = folder.snapshot->segments()[index];
    // After a replay the deletions are newer than those on disk.
    saved_[live.segment] = {.number = folder.manifest.segments[index],
                            .deletions = head.is_saved ? live.deletions : nullptr};
    named.insert(live.segment->path().filename());
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (entry.path().extension() == ".segment" && !named.contains(entry.path().filename()))
      remove_quietly(entry);
  }
  head.database().scan(kErasurePrefix, [&](uint64_t list, std::string_view) {
    erasures_.push_back({.list = list, .era = {}});
    next_list_ = list + 1;
  });
}

void Checkpoints::save() {
  const std::scoped_lock lock(mutex_);
  std::unique_lock changing(head_.changing);
  if (head_.is_saved) return;
  const Capture captured = capture();
  changing.unlock();
  write(captured);
}

void Checkpoints::change_mapping(const std::function<void(Mapping&)>& change) {
  const std::scoped_lock lock(mutex_);
  const std::scoped_lock changing(head_.changing);
  const auto mapping = std::make_shared<Mapping>(head_.view()->snapshot().mapping());
  change(*mapping);
  Capture captured = capture();
  const std::span<const LiveSegment> segments = captured.snapshot.segments();
  captured.snapshot = Snapshot(mapping, {segments.begin(), segments.end()});
  write(captured);
  head_.publish(captured.snapshot);
}

Checkpoints::Capture Checkpoints::capture() {
  leftovers_.take(head_.leftovers);
  erasures_.push_back({.list = std::nullopt, .era = std::exchange(head_.era, std::make_shared<char>())});
  head_.publish(head_.view()->snapshot());
  head_.is_saved = true;
  head_.unsaved_work = 0;
  return {
      .snapshot = head_.view()->snapshot(), .next_record = head_.next_record, .next_batch = head_.next_batch};
}

Checkpoints::SavedSegments Checkpoints::write_segments(const Snapshot& snapshot, Manifest& manifest,
                                                       rocksdb::WriteBatch& batch) {
  SavedSegments now;
  for (const LiveSegment& live : snapshot.segments()) {
    if (!saved_.contains(live.segment)) {
      fs::path path = live.segment->path();
      if (path.empty()) {  // Searches keep the copy in memory, and all that they have derived from it.
        path = new_segment_path();
        save_segment(*live.segment, path);
      }
      saved_[live.segment].number = std::stoull(path.stem());
    }
    const SavedSegment& before = saved_[live.segment];
    if (live.deletions != before.deletions) {
      head_.database().check(batch.Put(deletions_key(before.number), live.deletions->serialize()));
    }
    now[live.segment] = {.number = before.number, .deletions = live.deletions};
    manifest.segments.push_back(before.number);
  }
  File::open(folder_).sync();
  return now;
}

void Checkpoints::write(const Capture& captured) try {
  const Database& database = head_.database();
  rocksdb::WriteBatch batch;
  Manifest manifest{.mapping = captured.snapshot.shared_mapping(),
                    .stores_documents = stores_documents_,
                    .next_batch = captured.next_batch};
  SavedSegments now = write_segments(captured.snapshot, manifest, batch);
  manifest.next_segment = next_segment_;
  manifest.add_to(batch);
  for (const auto& [segment, saved] : saved_) {
    if (now.contains(segment)) continue;
    database.check(batch.Delete(deletions_key(saved.number)));
    leftovers_.files.push_back(segment_path(folder_, saved.number));
  }
  for (uint64_t record = first_record_; record < captured.next_record; ++record)
    database.check(batch.Delete(log_key(record)));

  std::ranges::sort(leftovers_.sources);
  const std::span<const SourceAddress> unused = leftovers_.sources;
  uint64_t list = next_list_;
  for (size_t first = 0; first < unused.size(); first += kSourcesInList) {
    const auto part = unused.subspan(first, std::min(kSourcesInList, unused.size() - first));
    database.check(batch.Put(numbered_key(kErasurePrefix, list++),
                             {reinterpret_cast<const char*>(part.data()), part.size_bytes()}));
  }
  database.write(batch);

  saved_ = std::move(now);
  first_record_ = captured.next_record;
  while (next_list_ < list) erasures_.push_back({.list = next_list_++, .era = {}});
  std::ranges::for_each(std::exchange(leftovers_, {}).files, remove_quietly);
} catch (...) {
  head_.is_saved = false;
  throw;
}

bool Checkpoints::erase_unused_sources() {
  const Database& database = head_.database();
  for (std::unique_lock lock(mutex_); !erasures_.empty(); erasures_.pop_front()) {
    if (!erasures_.front().era.expired()) return true;
    if (!erasures_.front().list) continue;
    const std::string key = numbered_key(kErasurePrefix, *erasures_.front().list);
    const std::string bytes = database.get(key).value_or("");
    std::vector<SourceAddress> addresses(bytes.size() / sizeof(SourceAddress));
    bytes.copy(reinterpret_cast<char*>(addresses.data()), addresses.size() * sizeof(SourceAddress));

    rocksdb::WriteBatch batch;
    for (const SourceAddress address : addresses) database.check(batch.Delete(version_key(address)));
    erase_sources(database, std::move(addresses), batch);
    database.check(batch.Delete(key));
    database.check(database.rocks().Write({}, &batch));  // Not synced: after a crash the list is still there.
  }
  return false;
}

// While the lock is held the manifest stands still and its files stay, and the log only grows.
void Checkpoints::back_up(const fs::path& destination) {
  const fs::path target = fs::absolute(destination / "").parent_path();
  if (fs::exists(target)) throw InputError(std::format("{} already exists", destination.string()));
  const fs::path staged = target.parent_path() / (".backup-" + random_id());
  const Database& database = head_.database();
  const std::scoped_lock lock(mutex_);
  try {
    create_synced_folders(staged);
    database.copy_to(staged);
    for (const uint64_t number : Manifest::read(database).segments) {
      const fs::path copy = segment_path(staged, number);
      std::error_code on_another_disk;
      fs::create_hard_link(segment_path(folder_, number), copy, on_another_disk);
      if (on_another_disk) fs::copy_file(segment_path(folder_, number), copy);
      File::open(copy).sync();
    }
    File::open(staged).sync();
    fs::rename(staged, target);
    File::open(target.parent_path()).sync();
  } catch (const std::exception& error) {
    remove_quietly(staged);
    throw IoError(std::format("cannot back up to {}: {}", destination.string(), error.what()));
  }
}

}  // namespace warpdex
