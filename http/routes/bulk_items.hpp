// The body of a `_bulk`, taken apart.
#pragma once

#include <warpdex/write.hpp>

#include <array>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "http/transport/message.hpp"

namespace warpdex {

// By Write::Action.
inline constexpr std::array<std::string_view, 4> kActionNames{"index", "create", "update", "delete"};

struct BulkItem {
  Write write;  // It views `id` and the request's body.
  std::string id;
  std::string index;
  std::unique_ptr<HttpError> error;
};

// Throws HttpError for a malformed action line. Any other fault is its item's alone.
std::deque<BulkItem> read_bulk_items(const HttpRequest& request);

}  // namespace warpdex
