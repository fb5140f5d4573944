#include "engine/storage/manifest.hpp"

#include <rocksdb/write_batch.h>
#include <warpdex/errors.hpp>

#include <format>
#include <nlohmann/json.hpp>

#include "index/segment_check.hpp"

namespace warpdex {
namespace {

constexpr std::string_view kKey = "m";

}  // namespace

Manifest Manifest::read(const Database& database) {
  const std::optional<std::string> text = database.get(kKey);
  if (!text) database.fail("it has no manifest");
  try {
    const auto json = nlohmann::json::parse(*text);
    if (const uint64_t version = json.at("version"); version > kVersion) {
      throw IndexTooNewError(
          std::format("{} has format version {}, and this release reads up to {}: upgrade Warpdex",
                      database.index_folder().string(), version, kVersion));
    }
    return {.mapping =
                std::make_shared<const Mapping>(Mapping::deserialize(json.at("mapping").get<std::string>())),
            .stores_documents = json.at("stores_documents"),
            .segments = json.at("segments"),
            .next_segment = json.at("next_segment"),
            .next_batch = json.at("next_batch")};
  } catch (const nlohmann::json::exception& error) {
    database.fail(std::format("its manifest cannot be read: {}", error.what()));
  }
}

void Manifest::add_to(rocksdb::WriteBatch& batch) const {
  const nlohmann::json json = {
      {"version", kVersion},  {"mapping", mapping->serialize()}, {"stores_documents", stores_documents},
      {"segments", segments}, {"next_segment", next_segment},    {"next_batch", next_batch}};
  batch.Put(kKey, json.dump());
}

std::filesystem::path segment_path(const std::filesystem::path& index_folder, uint64_t segment) {
  return index_folder / std::format("{:06}.segment", segment);
}

std::string deletions_key(uint64_t segment) { return numbered_key(kKey, segment); }

std::vector<LiveSegment> open_segments(const Database& database, const Manifest& manifest) {
  std::vector<LiveSegment> segments;
  for (const uint64_t number : manifest.segments) {
    LiveSegment live{.segment = Segment::open(segment_path(database.index_folder(), number))};
    check_shape(*manifest.mapping, *live.segment);
    if (const std::optional<std::string> deleted = database.get(deletions_key(number))) {
      live.deletions = std::make_shared<const Deletions>(*live.segment, *deleted);
    }
    segments.push_back(std::move(live));
  }
  return segments;
}

}  // namespace warpdex
