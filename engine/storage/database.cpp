#include "engine/storage/database.hpp"

#include <rocksdb/db.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>
#include <rocksdb/table_properties.h>
#include <rocksdb/utilities/checkpoint.h>
#include <warpdex/errors.hpp>

#include <atomic>
#include <format>

namespace warpdex {
namespace {

constexpr size_t kWriteBufferBytes = size_t{16} << 20;

// RocksDB's own log would tell a user nothing that our errors do not, and would grow with each opening.
class SilentLogger : public rocksdb::Logger {
 public:
  SilentLogger() : Logger(rocksdb::InfoLogLevel::HEADER_LEVEL) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

std::uint64_t next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

// What opening reads in order to find the newest writes.
std::string recovery_files(const std::filesystem::path& database) {
  std::string names = "a .log file";
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(database, ignored)) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".log")) names.insert(0, name + ", ");
    if (name.starts_with("MANIFEST-")) names += " or " + name;
  }
  return names;
}

// An ingested table has a number that no checksum covers, and that is always written as 0.
rocksdb::Status check_sequence_number(const rocksdb::TableProperties& table) {
  const auto number = table.user_collected_properties.find("rocksdb.external_sst_file.global_seqno");
  const bool is_sound = number == table.user_collected_properties.end() ||
                        number->second.find_first_not_of('\0') == std::string::npos;
  return is_sound ? rocksdb::Status::OK() : rocksdb::Status::Corruption("its sequence number is not 0");
}

// RocksDB blames the MANIFEST for a table that it cannot open.
void check_tables(const std::filesystem::path& database) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(database, ignored)) {
    if (entry.path().extension() != ".sst") continue;
    rocksdb::SstFileReader reader(Database::options());
    rocksdb::Status status = reader.Open(entry.path());
    if (status.ok()) status = check_sequence_number(*reader.GetTableProperties());
    if (!status.ok() && !status.IsIOError())
      throw CorruptIndexError(std::format("{} is damaged: {}", entry.path().string(), status.ToString()));
  }
}

}  // namespace

rocksdb::Options Database::options() {
  rocksdb::Options options;
  options.info_log = std::make_shared<SilentLogger>();
  options.compression = rocksdb::kNoCompression;  // Documents come compressed.
  options.allow_mmap_reads = true;                // The page cache is the only cache.
  // Small, so that a trickle of writes soon stops taking more memory, and several, for bursts.
  options.write_buffer_size = kWriteBufferBytes;
  options.max_write_buffer_number = 8;
  // Every replacement asks for a version that most documents do not have.
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.memtable_whole_key_filtering = true;
  options.max_file_opening_threads = 1;
  options.db_host_id.clear();  // Or each table would name the machine that wrote it.
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // A loss of power can garble what was being appended to a file. A log is read up to there, and
  // engine/storage/durable_mark.hpp tells if that was too soon. A MANIFEST would be refused, so each change
  // gets a new one.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kPointInTimeRecovery;
  options.max_manifest_file_size = 1;
  options.max_manifest_space_amp_pct = 0;
  rocksdb::BlockBasedTableOptions table;
  table.format_version = 7;  // Part of the index format, so it does not follow RocksDB's default.
  table.no_block_cache = true;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

Database::Database(std::filesystem::path index_folder, Access access)
    : index_folder_(std::move(index_folder)), serial_(next_serial()) {
  const std::filesystem::path path = path_in(index_folder_);
  // Opening for writing discards what it cannot read, so a reader goes first and leaves a damaged index as it
  // is.
  if (access != Access::kCreate) {
    const std::uint64_t durable = DurableMark::read(path);
    open(Access::kReadOnly);
    // The mark is read again in case another index has taken this one's place.
    if (rocks_->GetLatestSequenceNumber() < std::min(durable, DurableMark::read(path)))
      fail(std::format("acknowledged writes are missing from {}", recovery_files(path)));
  }
  if (access == Access::kReadOnly) return;
  rocks_.reset();
  open(access);
  mark_.emplace(path, rocks_->GetLatestSequenceNumber());
}

void Database::open(Access access) {
  const std::string path = path_in(index_folder_);
  rocksdb::Options settings = options();
  settings.create_if_missing = settings.error_if_exists = access == Access::kCreate;
  const rocksdb::Status status = access == Access::kReadOnly
                                     ? rocksdb::DB::OpenForReadOnly(settings, path, &rocks_)
                                     : rocksdb::DB::Open(settings, path, &rocks_);
  if (status.IsIOError() && status.ToString().contains("/LOCK: ") && status.ToString().contains(" lock ")) {
    throw IoError(std::format("{} is already open for writing", index_folder_.string()));
  }
  if (!status.ok() && !status.IsIOError()) check_tables(path);
  check(status);
}

Database::~Database() = default;

std::optional<std::string> Database::get(std::string_view key) const {
  std::string value;
  const rocksdb::Status status = rocks_->Get({}, key, &value);
  if (status.IsNotFound()) return std::nullopt;
  check(status);
  return value;
}

void Database::scan(std::string_view prefix,
                    const std::function<void(std::uint64_t, std::string_view)>& visit) const {
  const std::unique_ptr<rocksdb::Iterator> entry(rocks_->NewIterator({}));
  for (entry->Seek(prefix); entry->Valid() && entry->key().starts_with(prefix); entry->Next()) {
    std::uint64_t number = 0;
    for (const char byte : entry->key().ToStringView().substr(prefix.size())) {
      number = number << 8 | static_cast<unsigned char>(byte);
    }
    visit(number, entry->value().ToStringView());
  }
  check(entry->status());
}

void Database::write(rocksdb::WriteBatch& batch) const {
  rocksdb::WriteOptions durable;
  durable.sync = true;
  const std::uint64_t at_least = rocks_->GetLatestSequenceNumber() + batch.Count();
  check(rocks_->Write(durable, &batch));
  mark_->raise(at_least);
}

void Database::flush() const {
  const std::uint64_t at_least = rocks_->GetLatestSequenceNumber();
  check(rocks_->Flush({}));
  mark_->raise(at_least);
}

void Database::copy_to(const std::filesystem::path& destination) const {
  const std::uint64_t at_least = DurableMark::read(path_in(index_folder_));
  rocksdb::Checkpoint* made = nullptr;
  check(rocksdb::Checkpoint::Create(rocks_.get(), &made));
  check(std::unique_ptr<rocksdb::Checkpoint>(made)->CreateCheckpoint(path_in(destination)));
  const DurableMark mark(path_in(destination), at_least);
}

void Database::check(const rocksdb::Status& status) const {
  if (status.ok()) return;
  if (status.IsCorruption()) fail(status.ToString());
  throw IoError(std::format("{}: {}", path_in(index_folder_).string(), status.ToString()));
}

void Database::fail(std::string_view damage) const {
  throw CorruptIndexError(std::format("{} is damaged: {}", path_in(index_folder_).string(), damage));
}

std::string numbered_key(std::string_view prefix, std::uint64_t number) {
  std::string key(prefix);
  for (int shift = 56; shift >= 0; shift -= 8) key += static_cast<char>(number >> shift);
  return key;
}

}  // namespace warpdex
