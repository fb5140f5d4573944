// The greatest dot products between the rows of two sparse matrices.
#pragma once

#include <warpdex/device.hpp>

#include <cstdint>
#include <functional>
#include <span>

namespace warpdex {

// Compressed sparse rows. A row's columns rise, and values are finite and not negative.
struct MatrixView {
  std::span<const std::int64_t> starts;  // For each row, and then the end.
  std::span<const std::uint32_t> columns;
  std::span<const double> values;
};

struct ProductOptions {
  std::size_t k = 10;    // The most products for a left row.
  double threshold = 0;  // A product must be above this, and above 0.
  DeviceOptions device = {};
};

struct RowProduct {
  std::uint32_t left = 0;
  std::uint32_t right = 0;
  double value = 0;
};

// Takes the products, some at a time: by left row, then greatest first. It may throw, to stop.
using ProductSink = std::function<void(std::span<const RowProduct>)>;

// Values are summed from the unrounded weights. Of those that are equal as 32-bit floats, the earliest right
// rows are chosen. Returns kGpu if any of the work ran there. Throws InputError.
Device top_products(const MatrixView& left, const MatrixView& right, const ProductOptions& options,
                    const ProductSink& sink);

}  // namespace warpdex
