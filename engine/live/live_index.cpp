#include "engine/live/live_index.hpp"

#include <format>
#include <optional>

#include "engine/live/group_commit.hpp"
#include "engine/live/upkeep.hpp"

namespace warpdex {

std::string index_name(const std::filesystem::path& path) {
  return std::filesystem::absolute(path / ".").lexically_normal().parent_path().filename();
}

struct LiveIndex::Writer {
  Writer(Head& head, const IndexFolder& folder, const LiveOptions& options, const std::string& name)
      : report([name, tell = options.report](std::string_view problem) {
          if (tell) tell(std::format("index [{}]: {}", name, problem));
        }),
        commits(head),
        checkpoints(head, folder),
        upkeep(std::in_place, head, checkpoints, options.warm_up, report) {}

  Report report;
  GroupCommit commits;
  Checkpoints checkpoints;
  std::optional<Upkeep> upkeep;
};

LiveIndex::LiveIndex(const std::filesystem::path& path, const LiveOptions& options)
    : name_(index_name(path)) {
  // Files are made for as long as it is open, whatever becomes of the working directory.
  const IndexFolder folder = options.writable
                                 ? IndexFolder::open(std::filesystem::absolute(path), Access::kReadWrite)
                                 : IndexFolder::open(path, Access::kReadOnly);
  head_ = std::make_unique<Head>(folder);
  if (options.writable) writer_ = std::make_unique<Writer>(*head_, folder, options, name_);
}

LiveIndex::~LiveIndex() { close(); }

std::shared_ptr<const IndexView> LiveIndex::view() const { return head_->view(); }

std::shared_lock<std::shared_mutex> LiveIndex::use_writer() const {
  // Also before the lock, or new callers could keep `close` waiting forever.
  if (closed_) throw ClosedError();
  std::shared_lock lock(closing_);
  if (closed_) throw ClosedError();
  if (!writer_) throw ReadOnlyError(std::format("index [{}] was opened read-only", name_));
  return lock;
}

std::shared_lock<std::shared_mutex> LiveIndex::begin_change() const {
  if (!view()->stores_documents()) {
    throw ReadOnlyError(std::format("index [{}] is read-only, because it was built with --no-store", name_));
  }
  return use_writer();
}

std::vector<WriteResult> LiveIndex::write(std::span<const Write> writes) {
  const auto lock = begin_change();
  writer_->upkeep->throttle();
  std::vector<WriteResult> results = writer_->commits.write(writes);
  writer_->upkeep->note_write();
  return results;
}

void LiveIndex::change_mapping(const std::function<void(Mapping&)>& change) {
  const auto lock = begin_change();
  writer_->checkpoints.change_mapping(change);
}

void LiveIndex::merge_all() {
  const auto lock = begin_change();
  writer_->upkeep->merge_all();
}

void LiveIndex::back_up(const std::filesystem::path& destination) {
  const auto lock = use_writer();
  writer_->checkpoints.back_up(destination);
}

std::string LiveIndex::failure() const {
  if (closed_) return {};
  const std::shared_lock lock(closing_);
  return writer_ ? std::max(writer_->commits.failure(), writer_->upkeep->failure()) : std::string();
}

void LiveIndex::close() {
  closed_ = true;
  const std::scoped_lock lock(closing_);
  if (writer_) {
    writer_->upkeep.reset();
    try {  // This only speeds up the next opening.
      writer_->checkpoints.save();
      writer_->checkpoints.erase_unused_sources();
      head_->database().flush();
    } catch (const std::exception& error) {
      writer_->report(
          std::format("the last checkpoint failed, so the log will be replayed: {}", error.what()));
    }
    writer_.reset();
  }
  head_->close();
}

}  // namespace warpdex
