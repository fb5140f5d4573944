// Mappings, analyzers and input files.
#include <simdjson.h>
#include <warpdex/errors.hpp>

#include <nlohmann/json.hpp>

#include "datasets/column_reader.hpp"
#include "datasets/input_reader.hpp"
#include "datasets/query_reader.hpp"
#include "index/segment_check.hpp"
#include "index/writing/document_batch.hpp"
#include "query/language/json_text.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {

const std::string_view kFuzzDefinition =
    R"({"settings":{"similarity":{"steep":{"type":"BM25","k1":2,"b":0.3}},"analysis":{)"
    R"("tokenizer":{"grams":{"type":"ngram","min_gram":2,"max_gram":3,"token_chars":["letter","digit"]}},)"
    R"("filter":{"starts":{"type":"edge_ngram","min_gram":2,"max_gram":4,"preserve_original":true},)"
    R"("both":{"type":"asciifolding","preserve_original":true},"few":{"type":"stop","stopwords":["a","_english_"]}},)"
    R"("analyzer":{"grams":{"tokenizer":"grams","filter":["lowercase"]},)"
    R"("typing":{"tokenizer":"whitespace","filter":["lowercase","few","both","porter_stem","starts"]}}}},)"
    R"("mappings":{"dynamic_templates":[{"k":{"match":"k_*","match_mapping_type":"string","mapping":{"type":"keyword"}}}],)"
    R"("properties":{"text":{"type":"text","analyzer":"english"},)"
    R"("title":{"type":"text","analyzer":"typing","similarity":"steep","fields":{"raw":{"type":"keyword","ignore_above":30}}},)"
    R"("tags":{"type":"keyword"},"size":{"type":"long"},"seen":{"type":"date","format":"yyyy-MM-dd||epoch_millis"},)"
    R"("meta":{"properties":{"tame":{"type":"boolean"},"kilos":{"type":"float"}}},)"
    R"("weights":{"type":"sparse_vector"},"row":{"type":"integer_row"},"set":{"type":"token_set"}}}})";

std::vector<std::string> fuzz_documents(size_t count) {
  const std::array<std::string, 5> words{"red", "fox", "Café", "jumping", "dog"};
  std::vector<std::string> sources;
  sources.reserve(count);
  for (size_t number = 0; number < count; ++number) {
    const auto word = [&](size_t step) { return words[number / step % words.size()]; };
    nlohmann::json source{{"text", "red " + word(1) + " " + word(5)}, {"size", number % 7}};
    if (number % 8 == 0) {
      source.update({{"title", word(8)},
                     {"tags", nlohmann::json::array({word(1), word(8)})},
                     {"seen", "2024-03-1" + std::to_string(number % 10)},
                     {"meta", {{"tame", number % 16 == 0}, {"kilos", 0.5 * static_cast<double>(number % 3)}}},
                     {"weights", {{word(8), 1.5}}},
                     {"row", {number % 3, 2}},
                     {"set", {word(1), "x"}}});
    }
    sources.push_back(source.dump());
  }
  return sources;
}

// A definition, then documents and additions to the mapping, a line each.
FuzzTarget fuzz_mappings() {
  return {
      {std::string(kFuzzDefinition) + '\n' + fuzz_documents(1)[0],
       "{}\n"
       R"({"a":{"b":[1,2.5]},"c.d":"2024-01-02T03:04:05+01:00","k_e":null,"f":true})"
       "\n"
       R"({"properties":{"g":{"type":"date","format":"dd/MM/yyyy HH:mm:ss.SSS||epoch_second"},"h":{"type":"double"}}})"
       "\n"
       R"({"g":"02/01/2024 03:04:05.678","h":"1e3"})",
       R"({"settings":{"index.positions":false},"mappings":{"dynamic":"strict","properties":{"a":{"type":"text","index":false},)"
       R"("r":{"type":"rank_features"},"o":{"type":"object","enabled":false},"i":{"type":"byte"}}}})"
       "\n"
       R"({"r":{"x":2},"i":-128,"o":{"z":1}})"},
      [](std::string_view input) {
        auto mapping = std::make_shared<Mapping>(parse_json(take_line(input)));
        while (!input.empty()) {
          const std::string_view line = take_line(input);
          if (line.starts_with(R"({"properties")")) {
            mapping->merge(parse_json(line));
            continue;
          }
          DocumentBatch batch(mapping);
          batch.add("id", line);
          check_written(*batch.mapping(), *batch.build({}));
          mapping = std::make_shared<Mapping>(*batch.mapping());
        }
        try {
          const Mapping again = Mapping::deserialize(mapping->serialize());
          insist(again.mappings_json() == mapping->mappings_json(), "a mapping changed on being stored");
        } catch (const Error& error) {
          insist(false, error.what());
        }
      }};
}

void check_written(const Mapping& mapping, const Segment& segment) try {
  check_segment(mapping, segment);
} catch (const Error& error) {
  insist(false, error.what());
}

FuzzTarget fuzz_analyzers() {
  const Mapping mapping(parse_json(kFuzzDefinition));
  std::vector<Analyzer> analyzers;
  for (const char* name : {"standard", "english", "whitespace", "keyword", "grams", "typing"})
    analyzers.push_back(mapping.analysis().analyzer(name));
  return {{"The U.S.A.'s wi-fi isn't 3.14, possibly JAMES’S analogy_x",
           "東京タワー ภาษาไทย İstanbul ﬁ Æ 한글 א\"ב",
           "👩‍👩‍👧 🇩🇪🇫🇷 #️⃣ e\xCC\x81 \xFF\xE2\x82 " + std::string(300, 'x')},
          [analyzers](std::string_view text) {
            Tokens tokens;
            for (const Analyzer& analyzer : analyzers) {
              analyzer.analyze(text, tokens);
              for (size_t at = 0; at < tokens.size(); ++at) {
                insist(tokens.start(at) <= tokens.end(at) && tokens.end(at) <= text.size(),
                       "offsets leave the text");
                insist(at == 0 || tokens.position(at - 1) <= tokens.position(at), "positions fall");
                insist(simdjson::validate_utf8(tokens.term(at)), "a term is not UTF-8");
              }
              static_cast<void>(analyzer.normalize(text));
            }
          }};
}

// The first byte chooses the format, the size of chunks, and whether the file has documents, queries or a
// column.
FuzzTarget fuzz_inputs() {
  using namespace std::string_literals;
  const auto words = [](std::initializer_list<uint64_t> values) {
    return std::string(reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(uint64_t));
  };
  const std::string table =
      "Report\r\n\r\nID;Text;Price;Day\r\n1;\"red\r\n\"\"fox\"\"\";1.234,50 €;31/01/2024\r\n2;dog;(3,5);2 "
      "Mar 2024\r\n";
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  return {{"\x00\xEF\xBB\xBF{\"_id\":1,\"text\":\"red\"}\r\n\n{\"id\":\"b\",\"vector\":{\"x\":2}}"s,
           "\x01{\"_id\":\"q\",\"text\":\"a\"}\n", "\x02[{\"text\":\"a]\\\"\"},\n {\"n\":[1,{}]}]",
           "\x03" + table, "\x83" + table, "\x43id,text,on\n1,a,yes\n2,\"b,c\",NULL\n",
           "\x04"
           "7\tred fox\n8\t\"dog\n",
           "\x04\xFF\xFEi\0d\0\t\0t\0e\0x\0t\0\n\0"
           "1\0\t\0a\0"s,
           "\x45one query\ntwo\n", "\x06" + words({1, 9, 2, 0, 2, 0x5'0000'0003, 0x4000'0000'3F80'0000}),
           "\x07"
           "1,2,3\n4, 5,6\n",
           "\x08"
           "1,2\n3\n",
           "\x01\x1F\x8B\x08\0\0\0\0\0\0\x03\xAB\xAE\xE5\x02\0\x06\xB0\xA1\xDD\x03\0\0\0"s},
          [folder = std::make_shared<TemporaryFolder>()](std::string_view input) {
            if (input.empty()) return;
            const auto choice = static_cast<uint8_t>(input[0]);
            const InputOptions options{.format = static_cast<InputFormat>(choice % 16 % 9)};
            std::filesystem::remove(*folder / "input");  // Overwriting it would wait for the disk.
            const std::filesystem::path path = folder->write("input", input.substr(1));
            StringBatch ids;
            StringBatch texts;
            if (choice / 64 == 1) {
              for (QueryReader reader(path, {.input = options}); reader.read(3, ids, texts);)
                insist(ids.size() == texts.size(), "ids and queries are out of step");
            } else if (choice / 64 == 2) {
              read_column(path, "text", options);
            } else {
              InputReader reader(list_input_files({path}, options.format, {}).files, options,
                                 {.is_typed = [](std::string_view) { return true; }});
              Records records;
              for (Chunk chunk; reader.next(size_t{1} << (choice / 16 % 4 * 4), chunk);)
                chunk.decode(records);
            }
          }};
  // NOLINTEND(bugprone-suspicious-missing-comma)
}

}  // namespace warpdex::testing
