// The output of analysis.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace warpdex {

// Terms with their positions and their places in the source. Keep one for each thread: once it has grown
// to fit the longest text, filling it allocates nothing.
class Tokens {
 public:
  // This many bytes may be read from the start of any term, however short it is.
  static constexpr size_t kPadding = 32;

  struct Token {
    uint32_t offset;  // Of the term in the buffer.
    uint32_t size;
    uint32_t position;
    uint32_t start;
    uint32_t end;
  };

  [[nodiscard]] size_t size() const { return tokens_.size(); }
  [[nodiscard]] bool empty() const { return tokens_.empty(); }

  [[nodiscard]] std::string_view term(size_t i) const { return term(tokens_[i]); }

  // From 0 and never falling. Stop words leave gaps, and the n-grams that a filter makes of a word share one.
  [[nodiscard]] uint32_t position(size_t i) const { return tokens_[i].position; }

  // The bytes [start, end) of the source gave the token.
  [[nodiscard]] uint32_t start(size_t i) const { return tokens_[i].start; }
  [[nodiscard]] uint32_t end(size_t i) const { return tokens_[i].end; }

  // How many positions the text took, trailing stop words included. An array's next value starts this far
  // on, plus the field's position gap.
  [[nodiscard]] uint32_t positions() const { return positions_; }

  // The rest is for tokenizers and filters.

  void clear() {
    tokens_.clear();
    used_ = 0;
    positions_ = 0;
  }

  // Claims `size` bytes of the buffer and returns their offset. Views of terms do not survive this.
  uint32_t allocate(size_t size) {
    if (used_ + size + kPadding > buffer_.size()) grow(size);
    const auto offset = static_cast<uint32_t>(used_);
    used_ += size;
    return offset;
  }

  // Copies a term from outside the buffer into it, and returns its offset.
  uint32_t store(std::string_view term) {
    const uint32_t offset = allocate(term.size());
    std::ranges::copy(term, buffer() + offset);
    return offset;
  }

  // Adds a token at the next position.
  void add(uint32_t offset, size_t size, size_t start, size_t end) {
    tokens_.push_back({.offset = offset,
                       .size = static_cast<uint32_t>(size),
                       .position = positions_++,
                       .start = static_cast<uint32_t>(start),
                       .end = static_cast<uint32_t>(end)});
  }

  [[nodiscard]] char* buffer() { return buffer_.data(); }
  [[nodiscard]] std::vector<Token>& list() { return tokens_; }
  [[nodiscard]] std::string_view term(const Token& token) const {
    return {buffer_.data() + token.offset, token.size};
  }

 private:
  void grow(size_t size);

  std::vector<Token> tokens_;
  std::vector<char> buffer_;
  size_t used_ = 0;
  uint32_t positions_ = 0;
};

}  // namespace warpdex
