// Every limit on input. Past one comes an InputError that names it.
#pragma once

#include <cstddef>
#include <string>

#include "warpdex/errors.hpp"

namespace warpdex::limits {

inline constexpr std::size_t kRequestBytes = 100'000'000;  // After decompression.
inline constexpr std::size_t kRecordBytes = 100'000'000;
inline constexpr std::size_t kAnalyzedBytes = 400'000'000;  // The terms of one value, n-grams included.
inline constexpr std::size_t kJsonDepth = 64;
inline constexpr std::size_t kJsonValues = 4'000'000;   // In a request, apart from its documents.
inline constexpr std::size_t kQueryBytes = 10'000'000;  // A query's text, once for each field.
inline constexpr std::size_t kQueryDepth = 30;
inline constexpr std::size_t kQueryClauses = 65'536;
inline constexpr std::size_t kTermSets = 1'024;  // Prefix, wildcard, terms and ids clauses in one query.
inline constexpr std::size_t kPatterns = 1'024;  // Fuzzy terms and wildcards in one query.
inline constexpr std::size_t kPatternBytes = 1'000;
inline constexpr std::size_t kExpandedTerms = 4'000'000;  // That those match, counted in each segment.
inline constexpr std::size_t kSloppyPhraseTerms = 32;
inline constexpr std::size_t kHighlightTagBytes = 256;
inline constexpr std::size_t kAggregations = 100;
inline constexpr std::size_t kSortKeys = 6;
inline constexpr std::size_t kBuckets = 65'535;
inline constexpr std::size_t kHitsOverHttp = 10'000;
inline constexpr std::size_t kHits = 100'000;
inline constexpr std::size_t kIdBytes = 512;
inline constexpr std::size_t kFields = 1'000;
inline constexpr std::size_t kDimensions = 65'536;  // Of an integer row.
inline constexpr std::size_t kFusedRankings = 16;
inline constexpr std::size_t kJoinedCharacters = 65'536;  // Of one string.
inline constexpr std::size_t kEditedCharacters = 1'024;   // The same in a join by edit distance.
inline constexpr std::size_t kGramLength = 8;

// The server's.
inline constexpr std::size_t kConnections = 4'096;
inline constexpr std::size_t kBodyBytesInFlight = 1'000'000'000;
inline constexpr std::size_t kResponseBytes = 1'000'000'000;
inline constexpr std::size_t kSearchesInRequest = 100'000;  // Of an `_msearch`.
inline constexpr std::size_t kTermsInRequest = 2'000'000;   // The same.
inline constexpr std::size_t kQueriesInBatch = 1'000'000;
inline constexpr std::size_t kHitsInRequest = 20'000'000;  // Of either.
inline constexpr std::size_t kWritesInRequest = 1'000'000;
inline constexpr std::size_t kAnalyzedTokens = 10'000;  // Of an `_analyze`.
inline constexpr std::size_t kScrolls = 500;
inline constexpr std::size_t kIndexes = 1'000;

inline void check_hits(std::size_t k) {
  if (k > kHits) throw InputError("k is over the limit of " + std::to_string(kHits));
}

}  // namespace warpdex::limits
