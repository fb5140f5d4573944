// The best documents for each query of a batch.
#pragma once

#include <warpdex/device.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace warpdex {

// `rows` and `scores` are queries x k, row-major, best first, and padded with -1 and 0. A row is a document's
// place in the index as the search saw it.
struct HitArrays {
  std::span<std::int64_t> rows;
  std::span<float> scores;
  std::span<std::uint32_t> counts;  // Of each query's hits.
};

// Keeps the index as the search saw it, so later writes change nothing here. Pass one to search after search
// and its memory is reused. Any number of threads may read it.
class Hits {
 public:
  Hits();

  // Searches will fill the caller's arrays, which must be large enough and outlive this.
  explicit Hits(const HitArrays& arrays);

  ~Hits();
  Hits(Hits&& other) noexcept;
  Hits& operator=(Hits&& other) noexcept;

  [[nodiscard]] std::size_t queries() const;
  [[nodiscard]] std::size_t k() const;
  [[nodiscard]] HitArrays arrays() const;
  [[nodiscard]] Device device() const;

  // The rest throw std::out_of_range for a query or rank that there is not.

  [[nodiscard]] std::size_t count(std::size_t query) const;
  [[nodiscard]] float score(std::size_t query, std::size_t rank) const;

  // Lasts until this is searched into again or destroyed.
  [[nodiscard]] std::string_view id(std::size_t query, std::size_t rank) const;

  // The stored JSON. The Index must still be open.
  [[nodiscard]] std::string document(std::size_t query, std::size_t rank) const;

  // Why the query was refused and has no hits, or the empty string.
  [[nodiscard]] std::string_view failure(std::size_t query) const;

  // Lets go of the index, and so of its memory on the GPU. Then id() and document() throw, and the rest
  // stays.
  void detach();

 private:
  friend class Index;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpdex
