// Dynamic mapping for files. A server takes a field's type from its first value, and cuts or refuses what
// does not fit it later. A build can go back, so it widens the type until every value fits without loss.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "index/document_parser.hpp"
#include "index/mapping.hpp"

namespace warpdex {

// A value that a guessed field cannot hold as it is.
struct Misfit {
  FieldId field = 0;
  std::string path;
  std::string value;
  std::string_view wider_type;
};

// Of a source whose leaves are resolved.
std::optional<Misfit> find_misfit(const Mapping& mapping, std::span<const Leaf> leaves);

class TypeGuesses {
 public:
  // Maps the leaf's new path. `is_id` says that the leaf is its document's id.
  void add(Mapping& mapping, const Leaf& leaf, bool is_id) const;

  // For the next time that the path is added.
  void widen(const Misfit& misfit) { wider_[misfit.path] = misfit.wider_type; }

 private:
  std::map<std::string, std::string_view, std::less<>> wider_;
};

}  // namespace warpdex
