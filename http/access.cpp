#include "http/access.hpp"

#include <arpa/inet.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <format>

#include "base/ascii.hpp"

namespace warpdex {
namespace {

std::array<unsigned char, 32> digest_of(std::string_view text) {
  std::array<unsigned char, 32> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return digest;
}

// What follows the colon in base64 of `name:secret`, or the empty string.
std::string secret_in(std::string_view encoded) {
  std::string plain(encoded.size() + 1, '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(plain.data()),
                  reinterpret_cast<const unsigned char*>(encoded.data()), static_cast<int>(encoded.size()));
  plain.resize(plain.find('\0'));
  const size_t colon = plain.find(':');
  return colon == std::string::npos ? "" : plain.substr(colon + 1);
}

std::string_view without_port(std::string_view host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  return host.substr(0, host.find(':'));
}

bool comes_from_another_site(const HttpRequest& request) {
  if (!request.fetch_site.empty()) return request.fetch_site != "same-origin" && request.fetch_site != "none";
  if (request.origin.empty()) return false;
  const size_t scheme_end = request.origin.find("://");
  return scheme_end == std::string_view::npos || request.origin.substr(scheme_end + 3) != request.host;
}

// A browser sends none of these to another site without asking it first, and we never agree.
bool is_json(std::string_view content_type) {
  const std::string_view media_type = content_type.substr(0, content_type.find_first_of("; "));
  return std::ranges::any_of(
      std::array{"application/json", "application/x-ndjson", "application/vnd.elasticsearch+json",
                 "application/vnd.elasticsearch+x-ndjson", "application/vnd.opensearch+json",
                 "application/vnd.opensearch+x-ndjson"},
      [&](std::string_view known) { return equal_ignoring_case(media_type, known); });
}

bool is_get_of(const HttpRequest& request, std::string_view page) {
  return (request.method == "GET" || request.method == "HEAD") && request.path.size() == 1 &&
         request.path[0] == page;
}

}  // namespace

bool is_loopback(std::string_view host) {
  const std::string text(host);
  if (in_addr address{}; inet_pton(AF_INET, text.c_str(), &address) == 1) {
    return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
  }
  if (in6_addr address{}; inet_pton(AF_INET6, text.c_str(), &address) == 1)
    return IN6_IS_ADDR_LOOPBACK(&address);
  return equal_ignoring_case(host, "localhost");
}

AccessPolicy::AccessPolicy(const std::vector<std::string>& keys, std::string_view host) {
  if (keys.empty() && !is_loopback(host)) {
    throw InputError(std::format(
        "listening on '{}' would let anyone who can reach it read and delete the indexes; add --api-key-file",
        host));
  }
  for (const std::string& key : keys) keys_.push_back(digest_of(key));
}

void AccessPolicy::check(const HttpRequest& request) const {
  // Another site's name can be made to resolve to this machine, but the browser still sends that name.
  if (keys_.empty() && !is_loopback(without_port(request.host))) {
    throw HttpError(403, "security_exception",
                    "without an API key the Host header must be localhost or a loopback address");
  }
  if (comes_from_another_site(request) && !is_get_of(request, "_ui")) {  // Links to the page are welcome.
    throw HttpError(403, "security_exception", "requests from the pages of other sites are refused");
  }
  const bool is_probe = is_get_of(request, "_health") || is_get_of(request, "_ready");
  if (!keys_.empty() && !is_probe && !authorises(request.authorization)) {
    throw HttpError(
        401, "security_exception",
        "send an API key in the Authorization header: Bearer, ApiKey, or Basic with it as the password");
  }
  if (request.has_body && !is_json(request.content_type)) {
    throw HttpError(406, "illegal_argument_exception",
                    std::format("Content-Type header [{}] is not supported; send application/json or "
                                "application/x-ndjson",
                                request.content_type));
  }
}

bool AccessPolicy::is_key(std::string_view text) const {
  const Digest digest = digest_of(text);
  return std::ranges::any_of(
      keys_, [&](const Digest& key) { return CRYPTO_memcmp(key.data(), digest.data(), key.size()) == 0; });
}

bool AccessPolicy::authorises(std::string_view header) const {
  const size_t space = header.find(' ');
  if (space == std::string_view::npos) return false;
  const std::string_view scheme = header.substr(0, space);
  const std::string_view credentials = header.substr(space + 1);
  if (equal_ignoring_case(scheme, "Bearer")) return is_key(credentials);
  if (equal_ignoring_case(scheme, "ApiKey")) return is_key(credentials) || is_key(secret_in(credentials));
  return equal_ignoring_case(scheme, "Basic") && is_key(secret_in(credentials));
}

}  // namespace warpdex
