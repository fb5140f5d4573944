#include "index/writing/string_table_writer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <numeric>

#include "base/parallel.hpp"

namespace warpdex {

StringTableContents::StringTableContents(
    size_t pieces, const std::function<void(size_t, std::vector<std::string_view>&)>& piece) {
  const auto for_each_piece = [&](const auto& visit) {
    parallel_ranges(pieces, 1, [&](size_t first, size_t last) {
      std::vector<std::string_view> strings;
      for (size_t index = first; index < last; ++index) {
        strings.clear();
        piece(index, strings);
        visit(index, strings);
      }
    });
  };
  std::vector<size_t> first_numbers(pieces + 1);
  std::vector<size_t> first_bytes(pieces + 1);
  for_each_piece([&](size_t index, const std::vector<std::string_view>& strings) {
    first_numbers[index + 1] = strings.size();
    for (const std::string_view text : strings) first_bytes[index + 1] += text.size();
  });
  std::partial_sum(first_numbers.begin(), first_numbers.end(), first_numbers.begin());
  std::partial_sum(first_bytes.begin(), first_bytes.end(), first_bytes.begin());

  bytes = ZeroedArray<char>(first_bytes.back());
  offsets = ZeroedArray<uint64_t>(first_numbers.back() + 1);
  for_each_piece([&](size_t index, const std::vector<std::string_view>& strings) {
    size_t number = first_numbers[index];
    size_t end = first_bytes[index];
    for (const std::string_view text : strings) {
      std::ranges::copy(text, bytes.data() + end);
      offsets[++number] = end += text.size();
    }
  });

  const SlotLayout layout(size());
  slots = ZeroedArray<uint32_t>(layout.slots());
  std::mutex mutex;
  parallel_ranges(size(), 8192, [&](size_t first, size_t last) {
    std::vector<uint32_t> losers;
    std::array<uint64_t, 32> hashes{};  // Of the strings whose slots are being fetched.
    for (auto group = static_cast<uint32_t>(first); group < last; group += hashes.size()) {
      const size_t count = std::min(hashes.size(), last - group);
      for (uint32_t i = 0; i < count; ++i) {
        hashes[i] = hash_string((*this)[group + i]);
        __builtin_prefetch(&slots[layout.home(hashes[i])], 1);
      }
      for (uint32_t i = 0; i < count; ++i) insert(group + i, hashes[i], losers);
    }
    const std::scoped_lock lock(mutex);
    repeated.append_range(losers);
  });
}

// The deterministic table of Shun and Blelloch (2014): of two strings that want a slot the greater, by tag
// and then by text, keeps it and the other moves on, so the order of arrival leaves no trace.
void StringTableContents::insert(uint32_t number, uint64_t hash, std::vector<uint32_t>& losers) const {
  const SlotLayout layout(size());
  uint32_t carried = layout.slot(hash, number);
  for (size_t place = layout.home(hash); carried != 0;) {
    const std::atomic_ref slot(slots[place]);
    uint32_t held = slot.load(std::memory_order_relaxed);
    auto order = carried <=> held;
    if (held != 0 && layout.tag(held) == layout.tag(carried)) {
      order = (*this)[layout.number(carried)] <=> (*this)[layout.number(held)];
    }
    if (std::is_eq(order)) {
      if (carried > held && !slot.compare_exchange_weak(held, carried, std::memory_order_relaxed)) continue;
      losers.push_back(layout.number(std::min(carried, held)));
      return;
    }
    if (std::is_gt(order)) {
      if (!slot.compare_exchange_weak(held, carried, std::memory_order_relaxed)) continue;
      carried = held;
    }
    place = layout.next(place);
  }
}

}  // namespace warpdex
