// Feeds stored documents to a new database as whole SST files, which spares them its log and its compactions.
#pragma once

#include <future>
#include <memory>
#include <string>
#include <vector>

#include "engine/storage/database.hpp"
#include "engine/storage/document_store.hpp"

namespace rocksdb {
class SstFileWriter;
}

namespace warpdex {

class SourceTables {
 public:
  explicit SourceTables(const Database& database);
  ~SourceTables();
  SourceTables(const SourceTables&) = delete;
  SourceTables& operator=(const SourceTables&) = delete;

  // In the order of their batch numbers.
  void add(const PackedSources& sources);

  // Starts syncing what has been added, in the background.
  void end_table();

  void ingest();

 private:
  const Database* database_;
  std::unique_ptr<rocksdb::SstFileWriter> writer_;
  std::vector<std::string> paths_;
  std::vector<std::future<void>> finishing_;
};

}  // namespace warpdex
