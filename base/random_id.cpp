#include "base/random_id.hpp"

#include <sys/random.h>
#include <warpdex/errors.hpp>

#include <string_view>

namespace warpdex {

std::string random_id() {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string id(20, '\0');
  if (getrandom(id.data(), id.size(), 0) != std::ssize(id))
    throw IoError("the system gives no random numbers");
  for (char& digit : id) digit = kDigits[static_cast<unsigned char>(digit) % kDigits.size()];
  return id;
}

}  // namespace warpdex
