#include "engine/search/join_strings.hpp"

#include <simdjson.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/normalizer2.h>
#include <warpdex/errors.hpp>
#include <warpdex/limits.hpp>

#include <format>
#include <numeric>
#include <unordered_map>

#include "base/parallel.hpp"
#include "datasets/records.hpp"
#include "text/utf8.hpp"

namespace warpdex {
namespace {

constexpr size_t kStringsInPiece = 8192;
constexpr size_t kMostJoinedRows = 1'000'000'000;

void append_compared(std::string_view text, const JoinOptions& options, StringBatch& strings) {
  const size_t most =
      options.measure == Measure::kEdit ? limits::kEditedCharacters : limits::kJoinedCharacters;
  if (!simdjson::validate_utf8(text)) throw InputError("is not UTF-8");
  text = trim_blanks(text);
  std::string composed;
  std::string lowered;
  UErrorCode status = U_ZERO_ERROR;
  const auto piece = [&] { return icu::StringPiece(text.data(), static_cast<int32_t>(text.size())); };
  if (text.size() <= 4 * most) {  // A longer one is refused below.
    icu::StringByteSink<std::string> into_composed(&composed);
    const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCInstance(status);
    if (normalizer != nullptr) normalizer->normalizeUTF8(0, piece(), into_composed, nullptr, status);
    text = composed;
  }
  if (options.ignore_case && !composed.empty()) {
    icu::StringByteSink<std::string> into_lowered(&lowered);
    icu::CaseMap::utf8ToLower("", 0, piece(), into_lowered, nullptr, status);
    text = lowered;
  }
  if (U_FAILURE(status) != 0) throw Error(u_errorName(status));
  if (count_code_points(text) > most)
    throw InputError(std::format("is past the limit of {} characters", most));
  strings.push_back(text);
}

}  // namespace

JoinStrings::JoinStrings(std::optional<std::span<const std::string_view>> left,
                         std::span<const std::string_view> right, const JoinOptions& options) {
  const size_t total = right.size() + (left ? left->size() : 0);
  if (total > kMostJoinedRows) throw InputError(std::format("a join is limited to {} rows", kMostJoinedRows));
  std::vector<StringBatch> pieces(divide_up(total, kStringsInPiece));
  parallel_each(pieces.size(), 1, [&](size_t piece) {
    for (size_t at = piece * kStringsInPiece; at < std::min(total, (piece + 1) * kStringsInPiece); ++at) {
      const bool is_right = at < right.size();
      const size_t row = is_right ? at : at - right.size();
      try {
        append_compared(is_right ? right[row] : (*left)[row], options, pieces[piece]);
      } catch (const InputError& error) {
        throw InputError(std::format("{}row {} {}",
                                     !left      ? ""
                                     : is_right ? "right "
                                                : "left ",
                                     row, error.what()));
      }
    }
  });

  std::unordered_map<std::string_view, uint32_t> known(total);
  std::vector<uint32_t> numbers(total, kEmpty);
  for (size_t at = 0; at < total; ++at) {
    const std::string_view text = pieces[at / kStringsInPiece][at % kStringsInPiece];
    if (text.empty()) continue;
    const auto [found, is_new] = known.try_emplace(text, copies.size());
    if (is_new) {
      distinct.push_back(text);
      copies.push_back(0);
    }
    ++copies[numbers[at] = found->second];
    if (at < right.size()) right_count = static_cast<uint32_t>(copies.size());
  }
  of_left.assign(numbers.begin() + static_cast<ptrdiff_t>(left ? right.size() : 0), numbers.end());

  row_starts.resize(right_count + 1);
  for (size_t row = 0; row < right.size(); ++row) {
    if (numbers[row] != kEmpty) ++row_starts[numbers[row]];
  }
  std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());
  rows.resize(row_starts.back());
  for (size_t row = right.size(); row-- > 0;) {
    if (numbers[row] != kEmpty) rows[--row_starts[numbers[row]]] = static_cast<uint32_t>(row);
  }
}

}  // namespace warpdex
