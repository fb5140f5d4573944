#include "query/highlight/term_matcher.hpp"

#include <algorithm>
#include <ranges>

#include "query/expansion/expansion.hpp"

namespace warpdex {
namespace {

bool fills(const PhraseQuery& phrase, size_t slot, std::string_view term) {
  const bool is_prefix = phrase.prefix_expansions > 0 && slot + 1 == phrase.slots.size();
  return std::ranges::any_of(phrase.slots[slot].terms, [&](const std::string& wanted) {
    return is_prefix ? term.starts_with(wanted) : term == wanted;
  });
}

// Marks each token that takes part in a placing of the phrase within its slop.
void mark_phrase(const PhraseQuery& phrase, const Tokens& tokens, std::vector<bool>& marks) {
  // A token, its slot, and where the phrase would start by that token.
  struct Placing {
    int64_t start;
    size_t slot;
    size_t token;
  };
  std::vector<Placing> placings;
  for (size_t slot = 0; slot < phrase.slots.size(); ++slot) {
    const size_t before = placings.size();
    for (size_t token = 0; token < tokens.size(); ++token) {
      if (!fills(phrase, slot, tokens.term(token))) continue;
      placings.push_back({int64_t{tokens.position(token)} - phrase.slots[slot].position, slot, token});
    }
    if (placings.size() == before) return;
  }
  std::ranges::sort(placings, {}, &Placing::start);

  // Slides a window as wide as the slop over the starts. It matches while it holds every slot.
  std::vector<size_t> held(phrase.slots.size());
  size_t slots_held = 0;
  for (size_t first = 0, end = 0, marked = 0; first < placings.size(); ++first) {
    for (; end < placings.size() && placings[end].start - placings[first].start <= phrase.slop; ++end) {
      if (held[placings[end].slot]++ == 0) ++slots_held;
    }
    if (slots_held == held.size()) {
      for (marked = std::max(marked, first); marked < end; ++marked) marks[placings[marked].token] = true;
    }
    if (--held[placings[first].slot] == 0) --slots_held;
  }
}

}  // namespace

TermMatcher::TermMatcher(const Snapshot& snapshot, const Query& query, std::optional<FieldId> field) {
  add(snapshot, query, field);
}

void TermMatcher::add(const Snapshot& snapshot, const Query& query, std::optional<FieldId> field) {
  const auto add_all = [&](const std::vector<Query>& clauses) {
    for (const Query& clause : clauses) add(snapshot, clause, field);
  };
  const auto add_node = [&]<class Node>(const Node& node) {
    if constexpr (requires { node.field; }) {
      const FieldType type = snapshot.mapping().field(node.field).type;
      if (field.value_or(node.field) != node.field ||
          (type != FieldType::kText && type != FieldType::kKeyword))
        return;
    }
    if constexpr (std::is_same_v<Node, TermQuery>) terms_.insert(node.term);
    if constexpr (requires { node.terms; }) terms_.insert(node.terms.begin(), node.terms.end());
    if constexpr (std::is_same_v<Node, FuzzyQuery>) {
      for (std::string& term : fuzzy_terms(snapshot, node)) terms_.insert(std::move(term));
    }
    if constexpr (std::is_same_v<Node, TermRangeQuery>) ranges_.push_back(&node);
    if constexpr (std::is_same_v<Node, WildcardQuery>) wildcards_.push_back(&node);
    if constexpr (std::is_same_v<Node, PhraseQuery>) phrases_.push_back(&node);
    if constexpr (std::is_same_v<Node, DisMaxQuery>) add_all(node.clauses);
    if constexpr (requires { node.filter; }) add_all(node.filter);
    if constexpr (std::is_same_v<Node, BoolQuery>) {
      add_all(node.must);
      add_all(node.should);
    }
  };
  std::visit(add_node, query.node);
}

bool TermMatcher::matches(std::string_view term) const {
  const auto in_range = [&](const auto* range) {
    return range->lower <= term && (!range->upper || term < *range->upper);
  };
  return terms_.contains(term) || std::ranges::any_of(ranges_, in_range) ||
         std::ranges::any_of(wildcards_,
                             [&](const auto* wildcard) { return wildcard_matches(*wildcard, term); });
}

std::vector<uint32_t> TermMatcher::find(const Tokens& tokens) const {
  std::vector<bool> marks(tokens.size());
  for (const PhraseQuery* phrase : phrases_) mark_phrase(*phrase, tokens, marks);
  std::vector<uint32_t> found;
  for (uint32_t token = 0; token < tokens.size(); ++token) {
    if (marks[token] || matches(tokens.term(token))) found.push_back(token);
  }
  return found;
}

}  // namespace warpdex
