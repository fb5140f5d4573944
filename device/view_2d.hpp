// Non-owning pitched matrices, with the side that holds them in their type.
#pragma once

#include <type_traits>

#include "device/portable.hpp"
#include "device/runtime.hpp"

namespace warpdex {

enum class Side : uint8_t { kHost, kDevice };

template <class T, Side kSide>
struct View2d {
  T* data = nullptr;
  size_t rows = 0;
  size_t columns = 0;
  size_t pitch = columns;  // Values from the start of one row to the start of the next.

  [[nodiscard]] WARPDEX_PORTABLE T* row(size_t index) const { return data + index * pitch; }
  WARPDEX_PORTABLE T& operator()(size_t index, size_t column) const { return row(index)[column]; }

  [[nodiscard]] WARPDEX_PORTABLE View2d slice(size_t first_row, size_t row_count) const {
    return {row(first_row), row_count, columns, pitch};
  }
};

template <class T>
using HostView2d = View2d<T, Side::kHost>;
template <class T>
using DeviceView2d = View2d<T, Side::kDevice>;

// Enqueues a copy of `from` into the top left corner of `to`, which is at least as large.
template <class T, Side kTo, class From, Side kFrom>
  requires std::is_same_v<T, std::remove_const_t<From>>
void copy_2d(View2d<T, kTo> to, View2d<From, kFrom> from, const Stream& stream) {
  if (from.rows == 0 || from.columns == 0) return;
  stream.copy_pitched(to.data, to.pitch * sizeof(T), from.data, from.pitch * sizeof(T),
                      from.columns * sizeof(T), from.rows);
}

}  // namespace warpdex
