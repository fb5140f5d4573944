// Dynamic mapping for files. A server takes a field's type from its first value, and cuts or refuses what
// does not fit it later. A build can go back, so it widens the type until every value fits without loss.
#pragma once

#include <warpdex/input.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "index/mapping/document_parser.hpp"
#include "index/mapping/mapping.hpp"

namespace warpdex {

struct Guess {
  std::string type;  // "text" for whatever a string would get.
  std::string date_format = {};
  bool has_gaps = false;  // Whether words such as N/A stand for no value.
};

// A value that a guessed field cannot hold as it is.
struct Misfit {
  FieldId field = 0;
  std::string path;
  std::string value;
  Guess wider;
};

// Of a source whose leaves are resolved.
std::optional<Misfit> find_misfit(const Mapping& mapping, std::span<const Leaf> leaves, DateOrder order);

// What a JSON value suggests, if that is a number or a date.
std::optional<Guess> guess_from(const Mapping& mapping, const Leaf& leaf, DateOrder order);

class TypeGuesses {
 public:
  // Maps the leaf's new path, as `guess` says if no misfit has said better. `is_id` says that the leaf
  // is its document's id.
  void add(Mapping& mapping, const Leaf& leaf, bool is_id, std::optional<Guess> guess) const;

  // For the next time that the path is added.
  void widen(const Misfit& misfit) { wider_[misfit.path] = misfit.wider; }
  [[nodiscard]] bool has_widened(std::string_view path) const { return wider_.contains(path); }

 private:
  std::map<std::string, Guess, std::less<>> wider_;
};

}  // namespace warpdex
