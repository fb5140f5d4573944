// Makes the three sections of a StringTable.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/memory_map.hpp"
#include "index/string_table.hpp"

namespace warpdex {

// The same bytes come out for any number of threads.
struct StringTableContents {
  // `pieces` together are the strings. Each is asked for twice, on any thread.
  StringTableContents(size_t pieces,
                      const std::function<void(size_t, std::vector<std::string_view>&)>& piece);

  [[nodiscard]] uint32_t size() const { return static_cast<uint32_t>(offsets.size() - 1); }
  std::string_view operator[](uint32_t number) const {
    return StringBatchView{bytes.data(), offsets.data(), size()}[number];
  }

  ZeroedArray<char> bytes;
  ZeroedArray<uint64_t> offsets;
  ZeroedArray<uint32_t> slots;

  // The strings, in no order, that come again later. The table finds the last of each.
  std::vector<uint32_t> repeated;

 private:
  void insert(uint32_t number, uint64_t hash, std::vector<uint32_t>& losers) const;
};

}  // namespace warpdex
