#include "engine/storage/durable_mark.hpp"

#include <unistd.h>

#include <array>
#include <fstream>

namespace warpdex {
namespace {

using MarkWords = std::array<std::uint64_t, 2>;

std::filesystem::path mark_path(const std::filesystem::path& database) { return database / "DURABLE"; }

File new_mark_file(const std::filesystem::path& database) {
  unlink(mark_path(database).c_str());
  return File::create(mark_path(database));
}

}  // namespace

std::uint64_t DurableMark::read(const std::filesystem::path& database) {
  MarkWords words{};
  std::ifstream(mark_path(database), std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), sizeof words);
  return words[0] == ~words[1] ? words[0] : 0;
}

DurableMark::DurableMark(const std::filesystem::path& database, std::uint64_t sequence)
    : file_(new_mark_file(database)) {
  raise(sequence);
}

void DurableMark::raise(std::uint64_t sequence) {
  const std::scoped_lock lock(mutex_);
  const MarkWords words{sequence, ~sequence};
  // Not File::write_at, which would send every one of these to the disk.
  if (sequence > sequence_ && pwrite(file_.descriptor(), words.data(), sizeof words, 0) == sizeof words)
    sequence_ = sequence;
}

}  // namespace warpdex
