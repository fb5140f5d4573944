// Segment files and the lists in them.
#include <warpdex/errors.hpp>

#include <cstring>
#include <nlohmann/json.hpp>

#include "index/segment_check.hpp"
#include "index/segment_format.hpp"
#include "index/writing/merge.hpp"
#include "index/writing/postings_writer.hpp"
#include "query/batches/searcher.hpp"
#include "query/cpu/loops/loops.hpp"
#include "query/language/json_text.hpp"
#include "query/language/response.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/corpus.hpp"

namespace warpdex::testing {
namespace {

// With checksums that match, as those alone would turn nearly every input away.
std::shared_ptr<const Segment> segment_of(std::string_view input) {
  const uint64_t size =
      divide_up(std::max(input.size(), sizeof(SegmentHeader)), kSectionAlignment) * kSectionAlignment;
  const size_t blocks = divide_up(size, CheckedBytes::kBlockBytes);
  MemoryMap memory(size + blocks * sizeof(uint64_t));
  const std::span<std::byte> bytes = memory.bytes();
  input.copy(reinterpret_cast<char*>(bytes.data()), input.size());
  std::memcpy(&bytes[offsetof(SegmentHeader, checksums_offset)], &size, sizeof size);
  for (size_t block = 0, at = 0; block < blocks; ++block, at += CheckedBytes::kBlockBytes) {
    const uint64_t sum =
        CheckedBytes::checksum(bytes.subspan(at, std::min(CheckedBytes::kBlockBytes, size - at)));
    std::memcpy(&bytes[size + block * sizeof sum], &sum, sizeof sum);
  }
  return std::make_shared<const Segment>(std::move(memory), "fuzzed");
}

std::vector<uint32_t> words_in(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  return words;
}

// Every way of reading a list must agree.
void read_every_way(const PostingList& list, std::vector<uint32_t>& documents,
                    std::vector<uint32_t>& frequencies) {
  decode_postings(list, documents, frequencies);
  std::vector<uint32_t> by_vectors(documents.size() + kVectorSlack);
  Proposals decoded{by_vectors.data(), nullptr, 0};
  decode_documents(list, 0, list.blocks(), decoded);
  insist(std::ranges::equal(documents, std::span(by_vectors).first(decoded.count)),
         "vector loops decode otherwise");
  for (size_t index = 0; index < documents.size(); ++index)
    insist(TermList{list}.frequency(documents[index]) == frequencies[index], "a look-up decodes otherwise");
}

}  // namespace

FuzzTarget fuzz_segments() {
  const auto corpus = std::make_shared<const Corpus>(kFuzzDefinition, numbered(fuzz_documents(132)));
  std::vector<ParsedSearch> searches;
  for (
      const char* body :
      {R"({"query":{"match":{"text":"red fox dog"}},"explain":true})",
       R"({"query":{"match_phrase":{"text":"red fox"}}})",
       R"({"query":{"query_string":{"query":"title:jumping text:dg~1 tags:*o* text:\"red dog\"~1 _id:7 meta.tame:true"}}})",
       R"({"query":{"bool":{"filter":[{"range":{"size":{"lt":3}}},{"exists":{"field":"seen"}}]}},"sort":["tags","seen"]})",
       R"({"aggs":{"a":{"terms":{"field":"tags"}},"b":{"histogram":{"field":"size","interval":2}},"c":{"stats":{"field":"meta.kilos"}}}})",
       R"({"query":{"bool":{"should":[{"sparse_vector":{"field":"weights","query_vector":{"fox":2}}},{"match_count":{"field":"row","values":[[0,1],2]}}]}}})"}) {
    searches.push_back(parse_search(corpus->mapping(), parse_json(body)));
  }
  const std::span<const std::byte> seed = corpus->snapshot().segments()[0].segment->bytes().unchecked();
  return {{{reinterpret_cast<const char*>(seed.data()), seed.size()}},
          [corpus, searches,
           searcher = std::make_shared<Searcher>(DeviceOptions{.device = Device::kCpu, .threads = 1})](
              std::string_view input) {
            const Mapping& mapping = corpus->mapping();
            const Snapshot snapshot(corpus->snapshot().shared_mapping(), {{.segment = segment_of(input)}});
            check_shape(mapping, *snapshot.segments()[0].segment);
            std::string response;
            for (const ParsedSearch& search : searches) {
              write_response(response, snapshot, search, searcher->search(snapshot, {&search.request, 1})[0],
                             {});
            }
            check_segment(mapping, *snapshot.segments()[0].segment);
            if (snapshot.documents() > 0) merge_segments(mapping, snapshot.segments());
          }};
}

// A count, and then words that are taken for a list of that many postings and for its positions. A list that
// passes for well formed must read the same every way, also once it has been encoded again.
FuzzTarget fuzz_codecs() {
  std::vector<std::string> seeds;
  for (const uint32_t count : {1, 40, 128, 300}) {
    std::vector<uint32_t> documents(count);
    std::vector<uint32_t> frequencies(count);
    for (uint32_t index = 0; index < count; ++index) {
      documents[index] = index * index;
      frequencies[index] = 1 + index * index % count;
    }
    std::vector<uint32_t> words{count, 0, 0, 0};
    append_postings(documents, frequencies, words);
    words.resize(words.size() + kReadAheadWords);
    seeds.emplace_back(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t));
  }
  return {
      seeds, [](std::string_view input) {
        const std::vector<uint32_t> words = words_in(input);
        if (words.size() < 2 || !is_well_formed(words, kListAlignment, words[0], kSegmentDocumentLimit))
          return;
        const PostingList list{&words[kListAlignment], words[0]};
        std::vector<uint32_t> documents;
        std::vector<uint32_t> frequencies;
        read_every_way(list, documents, frequencies);
        if (are_well_formed_positions(words, words[1], list)) {
          for (const uint32_t document : documents) {
            const FoundPosting found = TermList{list}.find(document);
            const Positions own =
                Positions::of(&words[words[1]], found.block_index, found.block, found.index);
            [[maybe_unused]] const volatile uint32_t last = own[own.count - 1];
          }
        }

        std::vector<uint32_t> encoded;
        append_postings(documents, frequencies, encoded);
        encoded.resize(encoded.size() + kReadAheadWords);
        insist(is_well_formed(encoded, 0, list.count, kSegmentDocumentLimit), "an encoded list is refused");
        std::vector<uint32_t> documents_again;
        std::vector<uint32_t> frequencies_again;
        read_every_way({encoded.data(), list.count}, documents_again, frequencies_again);
        insist(documents_again == documents && frequencies_again == frequencies, "encoding changes a list");
      }};
}

}  // namespace warpdex::testing
