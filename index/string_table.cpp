#include "index/string_table.hpp"

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace warpdex {

uint64_t hash_string(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

StringBatchView StringTable::all() const {
  const std::span<const uint64_t> offsets = offsets_.all();
  if (!std::ranges::is_sorted(offsets)) offsets_.fail("a table of strings is malformed");
  return {bytes_.slice(0, offsets.back()).data(), offsets.data(), size_};
}

std::optional<uint32_t> StringTable::find(std::string_view text, uint64_t hash) const {
  if (size_ == 0) return std::nullopt;
  const SlotLayout layout(size_);
  const uint32_t tag = layout.tag(hash);
  size_t place = layout.home(hash);
  for (size_t probes = 0; probes < layout.slots(); ++probes, place = layout.next(place)) {
    const uint32_t slot = slots_[place];
    if (slot == 0) break;
    if (layout.tag(slot) == tag && (*this)[layout.number(slot)] == text) return layout.number(slot);
  }
  return std::nullopt;
}

}  // namespace warpdex
