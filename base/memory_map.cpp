#include "base/memory_map.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "base/file.hpp"

namespace warpdex {
namespace {

constexpr std::align_val_t kAlignment{64};

}  // namespace

MemoryMap::MemoryMap(std::size_t size) {
  if (size == 0) return;
  const bool mapped = size >= kSmallestMap;
  void* memory = mapped ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                        : std::memset(operator new(size, kAlignment), 0, size);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  if (mapped) madvise(memory, size, MADV_HUGEPAGE);
  memory_ = {static_cast<std::byte*>(memory), {.size = size, .mapped = mapped}};
}

MemoryMap::MemoryMap(const std::filesystem::path& path) {
  const File file = File::open(path);
  const std::size_t size = file.size().value_or(0);
  if (size == 0) return;
  void* memory = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (memory == MAP_FAILED) throw_io_error("map", path);
  memory_ = {static_cast<std::byte*>(memory), {.size = size, .mapped = true}};
}

void MemoryMap::give_up_contents() const { madvise(bytes().data(), bytes().size(), MADV_FREE); }

void MemoryMap::Release::operator()(std::byte* memory) const {
  if (mapped) {
    munmap(memory, size);
  } else {
    operator delete(memory, kAlignment);
  }
}

std::span<std::uint32_t> WordArena::allocate(std::size_t words) {
  constexpr std::size_t kFirstBlock = 512;
  constexpr std::size_t kLargestBlock = std::size_t{16} << 20;
  if (words > free_.size()) {
    const std::size_t doubled =
        blocks_.empty() ? kFirstBlock : std::min(blocks_.back().size() * 2, kLargestBlock);
    free_ = blocks_.emplace_back(std::max(words, doubled)).span();
  }
  const std::span<std::uint32_t> taken = free_.first(words);
  free_ = free_.subspan(words);
  return taken;
}

}  // namespace warpdex
