#include "index/writing/document_batch.hpp"

#include <warpdex/errors.hpp>

#include <algorithm>

#include "base/parallel.hpp"
#include "index/writing/merge.hpp"
#include "index/writing/segment_builder.hpp"
#include "index/writing/segment_writer.hpp"

namespace warpdex {

void DocumentBatch::add(std::string_view id, std::string_view source) {
  check_id(id);
  parser_.read(source);
  const std::span<const Leaf> leaves = parser_.leaves();
  if (parser_.resolve(*mapping_) == leaves.size()) {
    parser_.append_to(documents_, *mapping_);
  } else {
    auto grown = std::make_shared<Mapping>(*mapping_);
    for (size_t next = 0; (next = parser_.resolve(*grown, next)) < leaves.size();) {
      grown->add_dynamic(leaves[next].path, kind_of_leaf(*grown, leaves[next]), leaves[next].text);
    }
    parser_.append_to(documents_, *grown);
    mapping_ = std::move(grown);
  }
  ids_.push_back(id);
}

std::shared_ptr<const Segment> DocumentBatch::build(std::span<const SourceAddress> sources,
                                                    const std::filesystem::path& path) const {
  constexpr size_t kSliceBytes = size_t{64} << 10;
  constexpr size_t kMostCacheBytes = size_t{16} << 20;
  const size_t bytes = documents_.values.byte_size();
  SegmentBuilder builder(std::min(2 * bytes, kMostCacheBytes));
  const size_t slice = divide_up(size(), bytes / kSliceBytes + 1);
  std::vector<std::vector<Run>> runs(divide_up(size(), slice));
  parallel_each(runs.size(), 1, [&](size_t index) {
    const size_t first = index * slice;
    const size_t count = std::min(slice, size() - first);
    runs[index] = builder.analyze(*mapping_, documents_, first, ids_.view().slice(first, count),
                                  sources.empty() ? sources : sources.subspan(first, count));
  });
  for (std::vector<Run>& each : runs) builder.append(std::move(each));

  const std::vector<BuiltSegment> built = builder.finish(*mapping_, [] { return std::filesystem::path(); });
  if (built.size() > 1) throw InputError("a batch is past the limit of 2^24 documents");
  const auto& [segment, superseded] = built.at(0);
  if (!superseded.empty()) return without_documents(*mapping_, *segment, superseded, path);
  return path.empty() ? segment : save_segment(*segment, path);
}

}  // namespace warpdex
