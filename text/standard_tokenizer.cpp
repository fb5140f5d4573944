// Vector code marks, 64 bytes at a time, the runs of bytes that could belong to a token. A run of ASCII
// letters, digits and the punctuation that joins them is one token as it stands; any other run goes through
// the full rules of text/word_break.hpp. No token crosses the end of a run.
#include <hwy/highway.h>

#include <bit>

#include "text/tokenizers.hpp"
#include "text/utf8.hpp"
#include "text/word_break.hpp"

namespace warpdex {
namespace {

namespace simd = hwy::HWY_NAMESPACE;
using Lanes = simd::FixedTag<int8_t, 16>;
using Bytes = simd::Vec<Lanes>;

constexpr size_t kLanes = 16;
constexpr size_t kBlock = 64;

auto equal(Bytes bytes, char value) { return simd::Eq(bytes, simd::Set(Lanes(), value)); }

// Shifts the range to the bottom of the signed bytes, where one comparison tests it.
auto within(Bytes bytes, char first, char last) {
  const auto shifted = simd::Add(bytes, simd::Set(Lanes(), static_cast<int8_t>(128 - first)));
  return simd::Lt(shifted, simd::Set(Lanes(), static_cast<int8_t>(last - first - 127)));
}

auto letter(Bytes bytes) { return within(simd::Or(bytes, simd::Set(Lanes(), 0x20)), 'a', 'z'); }
auto digit(Bytes bytes) { return within(bytes, '0', '9'); }

// A bit for each byte.
struct Marks {
  uint64_t in_run = 0;
  uint64_t hard = 0;  // Needs the full rules.
};

// Reads one byte either side of the block.
Marks mark_block(int8_t* block, size_t size, bool lower_case) {
  const Lanes lanes;
  Marks marks;
  for (size_t at = 0; at < size; at += kLanes) {
    const Bytes before = simd::LoadU(lanes, block + at - 1);
    const Bytes here = simd::LoadU(lanes, block + at);
    const Bytes after = simd::LoadU(lanes, block + at + 1);
    const auto joins_either = simd::Or(equal(here, '.'), equal(here, '\''));
    const auto joins_letters =
        simd::And(simd::Or(joins_either, equal(here, ':')), simd::And(letter(before), letter(after)));
    const auto joins_digits = simd::And(simd::Or(joins_either, simd::Or(equal(here, ','), equal(here, ';'))),
                                        simd::And(digit(before), digit(after)));
    const auto easy = simd::Or(simd::Or(letter(here), digit(here)), simd::Or(joins_letters, joins_digits));
    const auto near_unicode = simd::Lt(simd::Or3(before, here, after), simd::Zero(lanes));
    const auto hard = simd::Or(near_unicode, equal(here, '_'));
    marks.in_run |= simd::BitsFromMask(lanes, simd::Or(easy, hard)) << at;
    marks.hard |= simd::BitsFromMask(lanes, hard) << at;
  }
  // Apart, since a load that overlaps a recent store stalls.
  for (size_t at = 0; lower_case && at < size; at += kLanes) {
    const Bytes here = simd::LoadU(lanes, block + at);
    const Bytes bit = simd::IfThenElseZero(within(here, 'A', 'Z'), simd::Set(lanes, 0x20));
    simd::StoreU(simd::Or(here, bit), lanes, block + at);
  }
  return marks;
}

// Adds the tokens of text[at, text.size()).
void scan_run(const StandardTokenizer& options, std::string_view text, size_t at, Tokens& tokens) {
  while (at < text.size()) {
    if (const size_t size = match_word(text.substr(at), options.max_length); size > 0) {
      add_token(text, at, at + size, options.lower_case, tokens);
      at += size;
    } else if (text[at] == '_') {
      // Underscores start a token only if its letters are in sight, so a ruled line is passed at once.
      const size_t end = std::min(text.find_first_not_of('_', at), text.size());
      if (end == text.size() || text[end] == ' ') {
        at = end;
      } else {
        at = end - at >= options.max_length ? end + 1 - options.max_length : at + 1;
      }
    } else {
      next_code_point(text, at);
    }
  }
}

}  // namespace

void StandardTokenizer::operator()(std::string_view text, Tokens& tokens) const {
  // Easy tokens point into this copy of the text, which has zeros either side.
  const uint32_t copy = tokens.allocate(1 + text.size() + kLanes + 1) + 1;
  tokens.buffer()[copy - 1] = 0;
  std::ranges::copy(text, tokens.buffer() + copy);
  std::memset(tokens.buffer() + copy + text.size(), 0, kLanes + 1);

  size_t start = 0;
  bool open = false;
  bool hard = false;
  for (size_t block = 0; block <= text.size(); block += kBlock) {
    const size_t size = std::min(kBlock, text.size() - block);
    Marks marks = mark_block(reinterpret_cast<int8_t*>(tokens.buffer() + copy + block), size, lower_case);
    if (size < kBlock) marks.in_run &= (uint64_t{1} << size) - 1;
    const uint64_t follows_run = marks.in_run << 1U | static_cast<uint64_t>(open);
    uint64_t starts = marks.in_run & ~follows_run;
    for (uint64_t ends = ~marks.in_run & follows_run; ends != 0; ends &= ends - 1) {
      if (!open) {
        start = block + std::countr_zero(starts);
        starts &= starts - 1;
      }
      const size_t end = block + std::countr_zero(ends);
      const uint64_t passed = ends ^ (ends - 1);
      if (hard || (marks.hard & passed) != 0 || end - start > max_length) [[unlikely]] {
        scan_run(*this, text.substr(0, end), start, tokens);
        marks.hard &= ~passed;
        hard = false;
      } else {
        tokens.add(static_cast<uint32_t>(copy + start), end - start, start, end);
      }
      open = false;
    }
    if (starts != 0) {
      start = block + std::countr_zero(starts);
      open = true;
    }
    hard |= marks.hard != 0;
  }
}

}  // namespace warpdex
