#include "datasets/csr_reader.hpp"

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <format>

namespace warpdex {

// A chunk's text is the starts of its rows and of the one after them.
class CsrReader::Rows : public Layout {
 public:
  static constexpr size_t kEntryBytes = sizeof(int32_t) + sizeof(float);
  static constexpr size_t kSpelledBytes = 20;  // About, for an entry.

  explicit Rows(File file) : file_(std::move(file)) {
    const uint64_t size = file_.size().value_or(0);
    if (size >= sizeof header_) read(0, std::span(&header_, 1));
    if (header_.rows >= size || header_.entries >= size ||
        entries_offset() + header_.entries * kEntryBytes != size) {
      fail(
          "does not have the size that the header of a .csr file gives: it is cut short, compressed, a pipe "
          "or something else");
    }
  }

  [[nodiscard]] const File& file() const { return file_; }
  [[nodiscard]] uint64_t count() const { return header_.rows; }

  [[nodiscard]] std::vector<uint64_t> starts(uint64_t first, uint64_t most) const {
    std::vector<uint64_t> starts(std::min(most, header_.rows - first) + 1);
    read(sizeof header_ + first * sizeof(uint64_t), std::span(starts));
    const bool is_last = first + starts.size() > header_.rows;
    if (!std::ranges::is_sorted(starts) || (first == 0 && starts[0] != 0) ||
        (is_last ? starts.back() != header_.entries : starts.back() > header_.entries)) {
      fail("has rows whose offsets are out of order");
    }
    return starts;
  }

  void decode(std::string_view text, bool /*is_last*/, Records& records) const override {
    std::vector<uint64_t> starts(text.size() / sizeof(uint64_t));
    std::memcpy(starts.data(), text.data(), text.size());
    std::vector<int32_t> columns(starts.back() - starts[0]);
    std::vector<float> weights(columns.size());
    read(entries_offset() + starts[0] * sizeof(int32_t), std::span(columns));
    read(entries_offset() + (header_.entries + starts[0]) * sizeof(int32_t), std::span(weights));
    std::string source;
    for (size_t row = 0; row + 1 < starts.size(); ++row, ++records.line_count) {
      source = R"({"vector":{)";
      for (size_t at = starts[row] - starts[0]; at < starts[row + 1] - starts[0]; ++at) {
        std::array<char, 48> entry{',', '"'};
        char* end = std::to_chars(&entry[2], &entry[16], columns[at]).ptr;
        end = std::ranges::copy(std::string_view("\":"), end).out;
        end = std::isfinite(weights[at]) ? std::to_chars(end, entry.end(), weights[at]).ptr
                                         : std::ranges::copy(std::string_view("null"), end).out;
        source.append(&entry[source.back() == '{' ? 1 : 0], end);
      }
      records.add(source += "}}", row);
    }
  }

  [[noreturn]] void fail(std::string_view what) const {
    throw InputError(std::format("{} {}", file_.path().string(), what));
  }

 private:
  [[nodiscard]] uint64_t entries_offset() const {
    return sizeof header_ + (header_.rows + 1) * sizeof(uint64_t);
  }

  template <class T>
  void read(uint64_t offset, std::span<T> values) const {
    const std::span bytes(reinterpret_cast<char*>(values.data()), values.size_bytes());
    if (file_.read_at(offset, bytes) != bytes.size()) fail("became shorter while it was being read");
  }

  File file_;
  struct {
    uint64_t rows = 0;
    uint64_t columns = 0;
    uint64_t entries = 0;
  } header_;
};

CsrReader::CsrReader(File file) : rows_(std::make_shared<const Rows>(std::move(file))) {}

bool CsrReader::next(size_t size, Chunk& chunk) {
  constexpr uint64_t kMostRows = 4096;
  if (next_row_ == rows_->count()) return false;
  std::vector<uint64_t> starts = rows_->starts(next_row_, kMostRows);
  if (starts[1] - starts[0] > limits::kRecordBytes / Rows::kEntryBytes) {
    rows_->fail(std::format("has a row past the limit of {} bytes", limits::kRecordBytes));
  }
  starts.erase(std::upper_bound(starts.begin() + 2, starts.end(), starts[0] + size / Rows::kSpelledBytes),
               starts.end());
  chunk = {};
  chunk.file = {rows_, &rows_->file()};
  chunk.layout = rows_;
  chunk.text.assign(reinterpret_cast<const char*>(starts.data()), starts.size() * sizeof(uint64_t));
  chunk.first_line = std::exchange(next_row_, next_row_ + starts.size() - 1);
  chunk.size = (starts.back() - starts[0] + starts.size()) * Rows::kSpelledBytes;
  chunk.stored_size =
      (starts.back() - starts[0]) * Rows::kEntryBytes + (starts.size() - 1) * sizeof(uint64_t);
  return true;
}

}  // namespace warpdex
