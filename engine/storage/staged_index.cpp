#include "engine/storage/staged_index.hpp"

#include <fcntl.h>
#include <rocksdb/db.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <warpdex/errors.hpp>

#include <cstdio>
#include <format>

#include "engine/storage/index_folder.hpp"

namespace warpdex {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& target) {
  if (target.empty()) throw InputError("the path of an index cannot be empty");
  const fs::path path = fs::weakly_canonical(fs::absolute(target));
  return path.has_filename() ? path : path.parent_path();
}

bool is_mount_point(const fs::path& path) {
  struct statx status{};
  return statx(AT_FDCWD, path.c_str(), 0, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

// Keeps writers out of an index for as long as it lives.
class WriterLock {
 public:
  explicit WriterLock(const fs::path& index) {
    if (!rocksdb::Env::Default()->LockFile(Database::path_in(index) / "LOCK", &lock_).ok()) {
      throw InputError(std::format("{} is open for writing, so it cannot be replaced: stop its server first",
                                   index.string()));
    }
  }
  ~WriterLock() { rocksdb::Env::Default()->UnlockFile(lock_).PermitUncheckedError(); }
  WriterLock(const WriterLock&) = delete;
  WriterLock& operator=(const WriterLock&) = delete;

 private:
  rocksdb::FileLock* lock_ = nullptr;
};

}  // namespace

StagedIndex::StagedIndex(const fs::path& target, bool replace)
    : target_(resolved(target)),
      replace_(replace),
      folder_(target_.parent_path() / std::format(".{}.building", target_.filename().string())) {
  if (check_target()) const WriterLock unused(target_);
  if (is_mount_point(target_)) {
    throw InputError(std::format(
        "{} is a mount point, which no index can take the place of: name a folder in it", target_.string()));
  }
  create_synced_folders(target_.parent_path());
  if (mkdir(folder_.c_str(), 0777) != 0 && errno != EEXIST) throw_io_error("create", target_);
  if (fs::is_symlink(folder_)) throw InputError(std::format("{} is in the way", folder_.string()));
  lock_.emplace(File::open(folder_));
  if (flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(std::format("{} is already being built", target_.string()));
  }
  if (!fs::is_empty(folder_)) File::open(target_.parent_path()).sync();  // It may be an index just replaced.
  for (const fs::directory_entry& left_over : fs::directory_iterator(folder_)) fs::remove_all(left_over);
  database_.emplace(folder_, Access::kCreate);
}

StagedIndex::~StagedIndex() {
  database_.reset();
  std::error_code ignored;
  if (owns_folder_) fs::remove_all(folder_, ignored);
}

bool StagedIndex::check_target() const {
  if (!fs::exists(target_) || (fs::is_directory(target_) && fs::is_empty(target_))) return false;
  if (!fs::is_directory(Database::path_in(target_))) {
    throw InputError(
        std::format("{} exists and is not an index, so it will not be replaced", target_.string()));
  }
  if (!replace_)
    throw InputError(std::format("the index {} already exists; --force replaces it", target_.string()));
  const auto refuse = [&](const fs::path& stranger) {
    throw InputError(std::format("{} will not be replaced, as {} is no part of an index", target_.string(),
                                 stranger.string()));
  };
  if (!IndexFolder::exists(target_) && !fs::exists(Database::path_in(target_) / "IDENTITY"))
    refuse(Database::path_in(target_));
  for (const fs::directory_entry& entry : fs::directory_iterator(target_)) {
    if (entry != Database::path_in(target_) && entry.path().extension() != ".segment") refuse(entry);
  }
  return true;
}

void StagedIndex::commit(const Manifest& manifest) {
  rocksdb::WriteBatch batch;
  manifest.add_to(batch);
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;
  database_->check(database_->rocks().Write(unlogged, &batch));
  database_->flush();
  database_.reset();
  lock_->sync();

  const bool replaces = check_target();
  if (replaces) {
    const WriterLock lock(target_);
    if (renameat2(AT_FDCWD, folder_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) != 0) {
      throw_io_error("replace", target_);
    }
  } else if (std::rename(folder_.c_str(), target_.c_str()) != 0) {
    throw_io_error("create", target_);
  }
  owns_folder_ = false;  // The old index must stay until the exchange is on the disk.
  File::open(target_.parent_path()).sync();
  owns_folder_ = replaces;
}

}  // namespace warpdex
