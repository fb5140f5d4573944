#include "text/tokens.hpp"

#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <string>

namespace warpdex {

void Tokens::grow(size_t size) {
  const size_t needed = used_ + size + kPadding;
  if (needed > limits::kAnalyzedBytes) {
    throw InputError("the terms of one value exceed the limit of " + std::to_string(limits::kAnalyzedBytes) +
                     " bytes");
  }
  buffer_.resize(std::clamp(2 * buffer_.size(), needed, limits::kAnalyzedBytes));
}

}  // namespace warpdex
