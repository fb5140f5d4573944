#include "query/expansion/expansion.hpp"

#include <algorithm>
#include <map>

#include "query/cpu/cpu_driver.hpp"
#include "query/expansion/scan.hpp"
#include "query/passes.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

// With fewer comparisons to make, the host is done before a kernel would be.
constexpr uint64_t kLeastDeviceScan = 100'000;

std::optional<FieldId> scanned_field(const Query& leaf) {
  if (const auto* fuzzy = std::get_if<FuzzyQuery>(&leaf.node)) return fuzzy->field;
  if (const auto* wildcard = std::get_if<WildcardQuery>(&leaf.node)) return wildcard->field;
  return std::nullopt;
}

bool ends_in_prefix(const Query& leaf) {
  const auto* phrase = std::get_if<PhraseQuery>(&leaf.node);
  return phrase != nullptr && phrase->prefix_expansions > 0;
}

std::pair<uint32_t, uint32_t> prefix_range(const StringTable& terms, std::string_view prefix) {
  if (prefix.empty()) return {0, terms.size()};
  const uint32_t lower = terms.lower_bound(prefix);
  return {lower,
          partition_point(lower, terms.size(), [&](uint32_t at) { return terms[at].starts_with(prefix); })};
}

// A pattern, its text, and what all its terms start with.
struct Scanned {
  Pattern pattern;
  std::string_view text;
  std::string prefix;
};

Scanned scanned(const FuzzyQuery& query) {
  size_t prefix_bytes = 0;
  for (uint32_t taken = 0; taken < query.prefix_length && prefix_bytes < query.term.size(); ++taken) {
    next_code_point(query.term, prefix_bytes);
  }
  if (query.edits == 0) prefix_bytes = query.term.size();
  return {{.signature = term_signature(query.term),
           .prefix_bytes = static_cast<uint32_t>(prefix_bytes),
           .edits = static_cast<uint8_t>(query.edits),
           .swaps = query.transpositions},
          query.term,
          query.term.substr(0, prefix_bytes)};
}

Scanned scanned(const WildcardQuery& query) {
  Scanned result{
      {.kind = Pattern::Kind::kWildcard, .ignores_case = query.case_insensitive}, query.pattern, {}};
  for (CodePoints rest(query.pattern); rest.left() > 0;) {
    uint32_t each = rest.take();
    if (each == '*' || each == '?') continue;
    if (each == '\\' && rest.left() > 0) each = rest.take();
    result.pattern.signature = add_to_signature(result.pattern.signature, each);
  }
  if (!query.case_insensitive) result.prefix = query.pattern.substr(0, query.pattern.find_first_of("*?\\"));
  return result;
}

struct Expansion {
  std::string_view term;
  uint32_t edits = 0;
  uint32_t frequency = 0;  // In one segment.
  float boost = 0;
};

// For each leaf, its terms that have live documents: once for every segment that has them. They are taken off
// `allowance`.
std::vector<std::vector<Expansion>> scan_field(Passes& passes, FieldId field, std::span<Query* const> leaves,
                                               size_t& allowance) {
  std::vector<Scanned> patterns;
  ScanBatch batch;
  for (const Query* leaf : leaves) {
    const auto* fuzzy = std::get_if<FuzzyQuery>(&leaf->node);
    patterns.push_back(fuzzy != nullptr ? scanned(*fuzzy) : scanned(std::get<WildcardQuery>(leaf->node)));
    if (patterns.back().text.size() > limits::kPatternBytes) {
      throw InputError("a wildcard or fuzzy term is longer than the limit of " +
                       std::to_string(limits::kPatternBytes) + " bytes");
    }
    batch.patterns.push_back(patterns.back().pattern);
    batch.texts.push_back(patterns.back().text);
  }
  std::vector<std::vector<Expansion>> found(leaves.size());
  for (const Passes::Route& route : passes.routes()) {
    const SegmentField* stored = route.target.segment().field(field);
    if (stored == nullptr) continue;
    uint64_t comparisons = 0;
    for (size_t index = 0; index < patterns.size(); ++index) {
      Pattern& pattern = batch.patterns[index];
      std::tie(pattern.lower, pattern.upper) = prefix_range(stored->terms, patterns[index].prefix);
      comparisons += pattern.upper - pattern.lower;
    }
    if (comparisons == 0) continue;
    const bool is_small = comparisons < kLeastDeviceScan;
    Driver& driver = is_small ? passes.host_driver() : *route.driver;
    const Residence& residence =
        is_small ? Residence::on_host(route.target.segment()) : *route.target.residence;
    batch.vocabulary = residence.vocabulary(field);
    batch.signatures = residence.signatures(field);
    batch.matches.clear();
    batch.most_matches = allowance;
    driver.scan(batch);
    allowance -= batch.matches.size();
    for (const PatternMatch& match : batch.matches) {
      const uint32_t frequency = route.target.live->frequency(field, match.ordinal);
      if (frequency > 0)
        found[match.pattern].push_back({stored->terms[match.ordinal], match.edits, frequency});
    }
  }
  return found;
}

// The closest terms, each boosted by its closeness and all given the frequency of the commonest, so that a
// rare misspelling does not outscore the word.
BoolQuery blend(const FuzzyQuery& query, std::vector<Expansion>& found, size_t segments) {
  const size_t length = count_code_points(query.term);
  for (Expansion& each : found) {
    const auto shorter = static_cast<float>(std::min(length, count_code_points(each.term)));
    each.boost = each.edits == 0 ? 1 : 1 - static_cast<float>(each.edits) / shorter;
  }
  const auto last =
      found.begin() + static_cast<ptrdiff_t>(std::min(found.size(), query.expansions * segments));
  std::ranges::partial_sort(found, last, {},
                            [](const Expansion& each) { return std::pair(-each.boost, each.term); });

  BoolQuery sum;
  uint64_t highest = 0;
  for (auto first = found.begin(); first < last && sum.should.size() < query.expansions;) {
    sum.should.push_back({TermQuery{query.field, std::string(first->term)}, std::max(first->boost, 0.0F)});
    uint64_t frequency = 0;
    for (const std::string_view term = first->term; first < last && first->term == term; ++first) {
      frequency += first->frequency;
    }
    highest = std::max(highest, frequency);
  }
  for (Query& clause : sum.should) std::get<TermQuery>(clause.node).blended_frequency = highest;
  return sum;
}

void expand_phrase(const Snapshot& snapshot, Query& leaf) {
  auto& phrase = std::get<PhraseQuery>(leaf.node);
  std::vector<std::string> terms;
  for (const std::string& prefix : phrase.slots.back().terms) {
    std::vector<std::string_view> found;
    for (const LiveSegment& live : snapshot.segments()) {
      const SegmentField* stored = live.segment->field(phrase.field);
      if (stored == nullptr) continue;
      const size_t enough = found.size() + phrase.prefix_expansions;
      for (auto [ordinal, end] = prefix_range(stored->terms, prefix); ordinal < end && found.size() < enough;
           ++ordinal) {
        if (live.frequency(phrase.field, ordinal) > 0) found.push_back(stored->terms[ordinal]);
      }
    }
    std::ranges::sort(found);
    // As in OpenSearch, a later prefix can add one term past the limit.
    for (const std::string_view term : found) {
      if (!std::ranges::contains(terms, term)) terms.emplace_back(term);
      if (terms.size() >= phrase.prefix_expansions) break;
    }
    if (terms.size() > phrase.prefix_expansions) break;
  }
  if (terms.empty() || phrase.slots.size() == 1) {
    BoolQuery sum;
    for (std::string& term : terms) sum.should.push_back({TermQuery{phrase.field, std::move(term)}});
    leaf.node = std::move(sum);
  } else {
    phrase.slots.back().terms = std::move(terms);
    phrase.prefix_expansions = 0;
  }
}

}  // namespace

bool needs_expansion(const Query& query) {
  bool needs = false;
  for_each_leaf(query,
                [&](const Query& leaf) { needs = needs || scanned_field(leaf) || ends_in_prefix(leaf); });
  return needs;
}

void expand(Passes& passes, std::span<Query* const> queries) {
  std::map<FieldId, std::vector<Query*>> leaves_by_field;
  for (Query* query : queries) {
    size_t patterns = 0;
    for_each_leaf(*query, [&](Query& leaf) {
      if (scanned_field(leaf) && ++patterns > limits::kPatterns) {
        throw InputError("the query has more wildcards and fuzzy terms than the limit of " +
                         std::to_string(limits::kPatterns));
      }
      if (const std::optional<FieldId> field = scanned_field(leaf)) leaves_by_field[*field].push_back(&leaf);
      if (ends_in_prefix(leaf)) expand_phrase(passes.snapshot(), leaf);
    });
  }
  size_t allowance = limits::kExpandedTerms;
  for (const auto& [field, leaves] : leaves_by_field) {
    std::vector<std::vector<Expansion>> found = scan_field(passes, field, leaves, allowance);
    for (size_t index = 0; index < leaves.size(); ++index) {
      if (const auto* fuzzy = std::get_if<FuzzyQuery>(&leaves[index]->node)) {
        leaves[index]->node = blend(*fuzzy, found[index], passes.routes().size());
        continue;
      }
      TermSetQuery set{.field = field, .terms = {}};
      for (const Expansion& each : found[index]) set.terms.emplace_back(each.term);
      std::ranges::sort(set.terms);
      set.terms.erase(std::ranges::unique(set.terms).begin(), set.terms.end());
      leaves[index]->node = std::move(set);
    }
  }
}

Query expanded(const Snapshot& snapshot, Query query) {
  if (!needs_expansion(query)) return query;
  const std::unique_ptr<Driver> driver = make_cpu_driver();
  Passes passes(*driver);
  passes.start(snapshot, Targets::on_host(snapshot).list, nullptr);
  expand(passes, std::array{&query});
  return query;
}

std::vector<std::string> fuzzy_terms(const Snapshot& snapshot, const FuzzyQuery& query) {
  Query sum = expanded(snapshot, {query});
  std::vector<std::string> terms;
  for (Query& clause : std::get<BoolQuery>(sum.node).should)
    terms.push_back(std::move(std::get<TermQuery>(clause.node).term));
  return terms;
}

bool wildcard_matches(const WildcardQuery& query, std::string_view term) {
  return matches_wildcard(query.pattern, term, query.case_insensitive);
}

}  // namespace warpdex
