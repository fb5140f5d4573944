#include "datasets/chunk_reader.hpp"

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <array>
#include <format>

namespace warpdex {
namespace {

constexpr size_t kFirstRead = size_t{8} << 10;

// Room for a record at the limit and what surrounds it.
constexpr size_t kLongestRecord = limits::kRecordBytes + 1024;

// Returns false, having read little, if the file is not text.
bool read_whole(const TextFile& file, const std::string& encoding, std::string& text) {
  TextStream stream(File::open(file.path), encoding);
  std::string_view all = stream.peek(kFirstRead);
  if (all.contains('\0')) return false;
  for (size_t size = kFirstRead; all.size() == size && size < kLongestRecord;) {
    all = stream.peek(size = std::min(size * 4, kLongestRecord));
  }
  text.clear();
  while (!all.empty()) {
    const size_t end = std::min(all.find("\r\n"), all.size());
    text += all.substr(0, end);
    all.remove_prefix(std::min(end + 1, all.size()));
  }
  return true;
}

}  // namespace

void Chunk::decode(Records& records) {
  records.clear();
  binary_files = 0;
  if (overflows) {
    records.faults.push_back(
        {0, std::format("the record is past the limit of {} bytes, or has a quote or bracket "
                        "that is never closed",
                        limits::kRecordBytes)});
    return;
  }
  if (files.empty()) {
    if (offset && file->read_at(*offset, text) != text.size()) {
      throw IoError(std::format("{} became shorter while it was being read", file->path().string()));
    }
    records.sources.reserve(0, text.size());
    layout->decode(text, is_last, records);
    return;
  }
  const ObjectWriter object;
  for (size_t index = 0; index < files.size(); ++index) {
    try {
      if (!read_whole(files[index], encoding, text)) {
        ++binary_files;
        continue;
      }
      object.add_string("_id", files[index].id);
      object.add_string("text", text);
      object.finish(records, index);
    } catch (const Error& error) {
      records.faults.push_back({index, error.what()});
    }
  }
}

ChunkReader::ChunkReader(std::shared_ptr<TextStream> stream, std::shared_ptr<const Layout> layout,
                         size_t first_line)
    : stream_(std::move(stream)),
      layout_(std::move(layout)),
      first_line_(first_line),
      offset_(stream_->file_position()) {}

bool ChunkReader::next(size_t size, Chunk& chunk) {
  if (ended_) return false;
  chunk.file = {stream_, &stream_->file()};
  chunk.layout = layout_;
  chunk.files.clear();
  chunk.overflows = false;
  chunk.first_line = std::exchange(first_line_, std::nullopt);
  if (stream_->is_plain_file() && layout_->has_single_lines()) {
    plan_read(size, chunk);
  } else {
    read(size, chunk);
    offset_ = stream_->file_position();
  }
  ended_ = chunk.is_last;
  chunk.size = chunk.text.size();
  chunk.stored_size = offset_ - std::exchange(reported_, offset_);
  return true;
}

// Finds only where the chunk ends, which leaves the copying to the threads that decode.
void ChunkReader::plan_read(size_t size, Chunk& chunk) {
  const File& file = stream_->file();
  const uint64_t file_size = std::max(offset_, file.size().value_or(0));
  uint64_t end = std::min(offset_ + size, file_size);
  std::array<char, kFirstRead> window{};
  for (bool found = false; !found && end < file_size;) {
    const std::string_view ahead(window.data(), file.read_at(end, window));
    found = ahead.empty() || ahead.contains('\n');
    end += found ? ahead.find('\n') + 1 : ahead.size();
  }
  chunk.offset = offset_;
  chunk.is_last = end >= file_size;
  chunk.text.resize(
      std::min<uint64_t>(end - offset_, size + kLongestRecord));  // Enough to refuse a longer line.
  offset_ = end;
}

void ChunkReader::read(size_t size, Chunk& chunk) {
  chunk.offset.reset();
  size_t filled = rest_.size();
  size += filled;
  chunk.text.resize(size);
  rest_.copy(chunk.text.data(), filled);
  size_t whole = 0;
  for (; whole == 0; size = std::min(size * 2, kLongestRecord)) {
    chunk.text.resize(std::max(size, filled));
    filled += stream_->read(std::span(chunk.text).subspan(filled));
    chunk.is_last = filled < chunk.text.size();
    whole = chunk.is_last ? filled : layout_->cut(chunk.text);
    if (chunk.is_last) break;
    if (whole == 0 && filled >= kLongestRecord) {
      chunk.is_last = chunk.overflows = true;
      whole = filled = 0;
      break;
    }
  }
  rest_.assign(chunk.text, whole, filled - whole);
  chunk.text.resize(whole);
}

}  // namespace warpdex
