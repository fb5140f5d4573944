// Who may talk to the server.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "http/transport/message.hpp"

namespace warpdex {

// For a name or an address without brackets or a port. No name but `localhost` counts, whatever it resolves
// to.
bool is_loopback(std::string_view host);

// Keeps out those without a key and, with or without keys, web pages of other sites that act through a
// visitor's browser.
class AccessPolicy {
 public:
  // Throws InputError if there are no keys and `host`, where the server will listen, is not loopback.
  AccessPolicy(const std::vector<std::string>& keys, std::string_view host);

  // Throws HttpError.
  void check(const HttpRequest& request) const;

 private:
  using Digest = std::array<unsigned char, 32>;

  [[nodiscard]] bool is_key(std::string_view text) const;
  [[nodiscard]] bool authorises(std::string_view header) const;

  std::vector<Digest> keys_;  // Digests are of one length, so comparing them gives nothing away.
};

}  // namespace warpdex
