// What the fuzzers feed bytes to: each parser that Warpdex has of its own.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "index/mapping/mapping.hpp"
#include "index/segment.hpp"

namespace warpdex::testing {

struct FuzzTarget {
  std::vector<std::string> seeds;

  // It may refuse the input with a warpdex::Error. Any other exception is a finding.
  std::function<void(std::string_view)> run;
};

FuzzTarget fuzz_queries();
FuzzTarget fuzz_bulk();
FuzzTarget fuzz_mappings();
FuzzTarget fuzz_analyzers();
FuzzTarget fuzz_inputs();
FuzzTarget fuzz_segments();
FuzzTarget fuzz_codecs();

inline const std::vector<std::pair<std::string_view, FuzzTarget (*)()>> kFuzzTargets{
    {"queries", fuzz_queries},     {"bulk", fuzz_bulk},     {"mappings", fuzz_mappings},
    {"analyzers", fuzz_analyzers}, {"inputs", fuzz_inputs}, {"segments", fuzz_segments},
    {"codecs", fuzz_codecs}};

// An index with every kind of field and analyzer, and documents for it.
extern const std::string_view kFuzzDefinition;
std::vector<std::string> fuzz_documents(size_t count);

// Whatever was accepted must make a segment that passes its check.
void check_written(const Mapping& mapping, const Segment& segment);

inline void insist(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

// Takes `input` up to its first line end, and that too, off it.
inline std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(input.size(), line.size() + 1));
  return line;
}

}  // namespace warpdex::testing
