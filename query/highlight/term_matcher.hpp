// Finds the tokens of a text that a query looks for.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "index/snapshot.hpp"
#include "query/query.hpp"

namespace warpdex {

// Excluded clauses do not count. The words of a phrase count only where they stand as that phrase.
class TermMatcher {
 public:
  // Takes the clauses on `field`, or on any field of strings without one. `query` must outlive this.
  TermMatcher(const Snapshot& snapshot, const Query& query, std::optional<FieldId> field);

  [[nodiscard]] bool empty() const {
    return terms_.empty() && ranges_.empty() && wildcards_.empty() && phrases_.empty();
  }

  // The numbers of the tokens that match, ascending.
  [[nodiscard]] std::vector<uint32_t> find(const Tokens& tokens) const;

 private:
  void add(const Snapshot& snapshot, const Query& query, std::optional<FieldId> field);
  [[nodiscard]] bool matches(std::string_view term) const;

  std::set<std::string, std::less<>> terms_;
  std::vector<const TermRangeQuery*> ranges_;
  std::vector<const WildcardQuery*> wildcards_;
  std::vector<const PhraseQuery*> phrases_;
};

}  // namespace warpdex
