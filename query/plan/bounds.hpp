// Bounds a tree's score by a sum: a base, plus a share for each term that the document has.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "query/plan/draft.hpp"

namespace warpdex {

class Bounds {
 public:
  void clear() {
    steps_.clear();
    required_leaves_.clear();
    total_weight_ = 0;
  }

  // Sets the plan's base and seed. Terms of phrases and synonyms get the weights that their bounds go by.
  void assign(Draft& draft, const Pool& pool);

  // One for each term that is not excluded, with its list, clause and bounds.
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }

  // Whether every match of the query matches this leaf, which is not a term.
  [[nodiscard]] bool is_required(uint32_t leaf) const {
    return std::ranges::contains(required_leaves_, leaf);
  }

  [[nodiscard]] bool terms_add_nothing() const { return total_weight_ == 0; }

 private:
  // What a clause inherits from the groups above it.
  struct Context {
    float flat = 0;          // Constant scores that depend on it.
    bool required = true;    // Every match of the query matches it.
    bool sufficient = true;  // Each of its matches matches the query, and scores at least as much there.
  };

  void add(uint32_t at, Context context);
  void add_term(uint32_t at, Context context);
  void add_phrase(uint32_t at, Context context);

  Draft* draft_ = nullptr;
  const Pool* pool_ = nullptr;
  std::vector<Step> steps_;
  std::vector<uint32_t> required_leaves_;
  float total_weight_ = 0;
};

}  // namespace warpdex
