// The names of indexes, aliases and backups.
#pragma once

#include <string_view>

#include "http/transport/message.hpp"

namespace warpdex {

// Whether it names one plain folder, as an index that is served must.
bool is_plain_name(std::string_view name);

// Throws HttpError unless the name is plain and in lower case.
void check_new_name(std::string_view name);

HttpError no_such_index(std::string_view name);

}  // namespace warpdex
