#include "http/names.hpp"

#include <algorithm>
#include <format>

#include "text/printable.hpp"

namespace warpdex {
namespace {

constexpr size_t kNameBytes = 200;  // Leaves room, in a file name, for the builder's temporary suffixes.

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() <= kNameBytes &&
         name.find_first_of(R"(/\*?"<>| ,#:)") == std::string::npos && name.find_first_of("._-+") != 0 &&
         printable(name) == name;
}

HttpError no_such_index(std::string_view name) {
  return {404, "index_not_found_exception", std::format("no such index [{}]", name)};
}

void check_new_name(std::string_view name) {
  if (is_plain_name(name) &&
      std::ranges::none_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; }))
    return;
  throw HttpError(
      400, "invalid_index_name_exception",
      std::format(R"(invalid name [{}]: it must be in lower case and at most {} bytes, hold none of )"
                  R"(/ \ * ? " < > | , # : or spaces, and not begin with . _ - or +)",
                  name, kNameBytes));
}

}  // namespace warpdex
