// Searches from their JSON to their responses. Scores and shapes are OpenSearch 3.5's, but for the
// differences that the manual lists.
#include <warpdex/limits.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "query/language/date_math.hpp"
#include "query/language/json_text.hpp"
#include "query/language/search_parser.hpp"
#include "query/language/text_queries.hpp"
#include "tests/support/responses.hpp"
#include "text/json_options.hpp"

namespace warpdex {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;
using nlohmann::json;

const testing::Corpus& animals() {
  static const testing::Corpus kCorpus(
      R"({"mappings": {"properties": {"text": {"type": "text", "analyzer": "english"}, "kind": {"type": "keyword"},
          "legs": {"type": "integer"}, "weight": {"type": "float"}, "born": {"type": "date"}}}})",
      {{"a", R"({"text": "red fox", "kind": "Wild", "legs": 4, "weight": 1.1, "born": "2020-01-02T10:00:00",
                 "tame": false, "tag": {"serial": 9007199254740993}})"},
       {"b",
        R"({"text": "red red dog", "kind": ["pet", "work"], "legs": [3, 7], "weight": 2.5, "born": "2020-01-03",
                 "tame": true, "tag": {"serial": 9007199254740992}})"},
       {"c", R"({"text": "blue cat"})"}});
  return kCorpus;
}

json search(const json& body, const testing::Corpus& corpus = animals()) {
  static Searcher searcher({.device = Device::kCpu});
  return json::parse(testing::respond(searcher, corpus, {&body, 1}).front());
}

json search(const char* body) { return search(json::parse(body)); }

std::string ids_of(const json& response) {
  if (response.contains("error")) return response["error"];
  std::string ids;
  for (const json& hit : response["hits"]["hits"]) ids += hit["_id"].get<std::string>();
  return ids;
}

std::string find(const std::string& query) { return ids_of(search({{"query", json::parse(query)}})); }
std::string find_string(const std::string& text) {
  return ids_of(search({{"query", {{"query_string", {{"query", text}}}}}}));
}

json aggregate(const char* aggregation) {
  return search({{"size", 0}, {"aggs", {{"it", json::parse(aggregation)}}}})["aggregations"]["it"];
}

testing::Corpus one_text(const json& text) { return {"{}", {{"a", json{{"text", text}}.dump()}}}; }

json highlights(const json& text, const char* query, json options = json::object()) {
  options["fields"]["text"] = json::object();
  const json response = search({{"query", json::parse(query)}, {"highlight", options}}, one_text(text));
  return response["hits"]["hits"][0].value("/highlight/text"_json_pointer, json::array());
}

}  // namespace

TEST_CASE("A response has OpenSearch's shape and scores", "[language]") {
  CHECK(search(R"({"query": {"match": {"text": "red"}}, "_source": "text"})") == R"({
    "took": 0, "timed_out": false, "_shards": {"total": 1, "successful": 1, "skipped": 0, "failed": 0},
    "hits": {"total": {"value": 2, "relation": "eq"}, "max_score": 0.27190292, "hits": [
      {"_index": "test", "_id": "b", "_score": 0.27190292, "_source": {"text": "red red dog"}},
      {"_index": "test", "_id": "a", "_score": 0.2268983, "_source": {"text": "red fox"}}]}})"_json);
  CHECK(search(R"({"query": {"match": {"text": "red red"}}})")["hits"]["max_score"] == 0.54380584);
  CHECK(search(R"({"query": {"match": {"text": "fox?! (AND \"/"}}})")["hits"]["max_score"] == 0.47350377);
  CHECK(search(R"({"query": {"term": {"kind": {"value": "pet", "boost": 3}}}})")["hits"]["max_score"] == 3);
  CHECK(search(R"({"query": {"term": {"tame": true}}})")["hits"]["max_score"] == 0.31506687);
}

TEST_CASE("Paging, totals and the minimum score", "[language]") {
  CHECK(ids_of(search("{}")) == "abc");
  CHECK(ids_of(search(R"({"from": 1, "size": "1"})")) == "b");
  CHECK(search(R"({"size": 0})")["hits"] ==
        R"({"total": {"value": 3, "relation": "eq"}, "max_score": null, "hits": []})"_json);
  CHECK(search(R"({"track_total_hits": 2})")["hits"]["total"] == R"({"value": 2, "relation": "gte"})"_json);
  CHECK_FALSE(search(R"({"track_total_hits": false})")["hits"].contains("total"));
  CHECK(ids_of(search(R"({"query": {"match": {"text": "red"}}, "min_score": 0.25})")) == "b");
}

TEST_CASE("Each kind of query finds its documents", "[language]") {
  for (const auto& [query, ids] : std::vector<std::pair<std::string, std::string>>{
           {R"({"match": {"text": {"query": "red foxes", "operator": "AND"}}})", "a"},
           {R"({"match": {"text": {"query": "red dog cat", "minimum_should_match": "67%"}}})", "b"},
           {R"({"match": {"text": {"query": "bleu", "fuzziness": "AUTO"}}})", "c"},
           {R"({"match": {"text": "the of"}})", ""},
           {R"({"match": {"text": {"query": "the", "zero_terms_query": "all"}}})", "abc"},
           {R"({"match": {"legs": {"query": "four", "lenient": true}}})", ""},
           {R"({"match_phrase": {"text": "dog red"}})", ""},
           {R"({"match_phrase": {"text": {"query": "dog red", "slop": 2}}})", "b"},
           {R"({"match_phrase_prefix": {"text": "red f"}})", "a"},
           {R"({"match_bool_prefix": {"text": "zebra ca"}})", "c"},
           {R"({"multi_match": {"query": "pet", "type": "most_fields", "fuzziness": "AUTO"}})", "b"},
           {R"({"term": {"kind": {"value": "wild", "case_insensitive": true}}})", "a"},
           {R"({"term": {"tag.serial": 9007199254740993}})", "a"},
           {R"({"term": {"legs": 3.5}})", ""},
           {R"({"term": {"weight": 1.1}})", "a"},
           {R"({"term": {"born": "2020-01-02"}})", "a"},
           {R"({"term": {"unmapped": "x"}})", ""},
           {R"({"terms": {"_id": ["c", "z"]}})", "c"},
           {R"({"range": {"legs": {"gt": 4.5, "lt": 1e30}}})", "b"},
           {R"({"range": {"tag.serial": {"gt": 9007199254740992}}})", "a"},
           {R"({"range": {"weight": {"from": 1.1, "include_lower": false, "to": null}}})", "b"},
           {R"({"range": {"born": {"lte": "02/01/2020", "format": "dd/MM/yyyy"}}})", "a"},
           {R"({"range": {"born": {"lt": "now-1d/d"}}})", "ab"},
           {R"({"exists": {"field": "tag"}})", "ab"},
           {R"({"prefix": {"kind": "W"}})", "a"},
           {R"({"wildcard": {"text": "*o?"}})", "ab"},
           {R"({"bool": {"must_not": {"ids": {"values": ["b"]}}}})", "ac"},
           {R"({"bool": {"filter": {"match": {"text": "red"}}, "should": {"term": {"legs": 7}}}})", "ba"},
           {R"({"bool": {}})", "abc"}}) {
    INFO(query);
    CHECK(find(query) == ids);
  }
}

TEST_CASE("Query strings follow Lucene's syntax", "[language]") {
  for (const auto& [text, ids] :
       std::vector<std::pair<std::string, std::string>>{{"fox cat", "ac"},
                                                        {"red AND dog", "b"},
                                                        {"red -dog", "a"},
                                                        {"NOT red", "c"},
                                                        {"cat OR red AND fox", "a"},
                                                        {"+text:(fox cat^2)", "ca"},
                                                        {"\"red fox\"", "a"},
                                                        {"\"fox red\"~2", "a"},
                                                        {"BLU*", "c"},
                                                        {"d?g", "b"},
                                                        {"dgo~1", "b"},
                                                        {"legs:[5 TO *]", "b"},
                                                        {"legs:{3 TO 7}", "a"},
                                                        {"born:>2020-01-02", "b"},
                                                        {"7", "b"},
                                                        {"_exists_:kind", "ab"},
                                                        {"kind:*", "ab"},
                                                        {"*", "abc"},
                                                        {"tag.\\*:9007199254740993", "a"},
                                                        {"cat - fox\\/", "ac"},
                                                        {" ", ""}}) {
    INFO(text);
    CHECK(find_string(text) == ids);
  }
  CHECK(find(R"({"query_string": {"query": "(text:red text:dog)^2", "minimum_should_match": 2}})") == "b");
  CHECK_THAT(find_string("é (fox"), ContainsSubstring("character 7") && ContainsSubstring("never closed"));
  for (const char* text :
       {"fox)", "\"fox", "fox AND", "AND", "a:", "a^", "[1 2]", "()", "fox\\", "/f.x/", "]", "a:b:c"}) {
    CHECK_THAT(find_string(text), ContainsSubstring("cannot read the query string"));
  }
}

TEST_CASE("URL parameters join the body in any order", "[language]") {
  json body = R"({"query": {"match_none": {}}, "size": 1})"_json;
  for (const auto& [name, value] :
       std::vector<std::pair<std::string, std::string>>{{"df", "text"},
                                                        {"q", "red"},
                                                        {"size", "5"},
                                                        {"sort", "weight:desc,_doc"},
                                                        {"_source_includes", "kind,legs"},
                                                        {"_source_excludes", "l*"},
                                                        {"rest_total_hits_as_int", ""},
                                                        {"search_type", "dfs_query_then_fetch"}}) {
    CHECK(add_search_parameter(body, name, value));
  }
  CHECK_FALSE(add_search_parameter(body, "suggest_field", "text"));
  const json response = search(body);
  CHECK(ids_of(response) == "ba");
  CHECK(response["hits"]["total"] == 2);
  CHECK(response["hits"]["hits"][1]["_source"] == R"({"kind": "Wild"})"_json);
}

TEST_CASE("Sort values page through every document, those without a value too", "[language]") {
  const json first = search(
      R"({"sort": ["legs", "weight", "born", "tame", "kind", {"new": {"unmapped_type": "long"}}]})")["hits"]
                                                                                                    ["hits"];
  CHECK(first[0]["_score"].is_null());
  CHECK(first[1]["sort"] == R"([4, 1.1, 1577959200000, 0, "Wild", 9223372036854775807])"_json);
  CHECK(first[2]["sort"] ==
        R"([2147483647, "Infinity", 9223372036854775807, 2147483647, null, 9223372036854775807])"_json);

  for (const char* field : {"legs", "weight", "born", "tame", "kind", "tag.serial"}) {
    json body = {{"size", 1}, {"sort", {{{field, {{"order", "desc"}, {"missing", "_first"}}}}, "_doc"}}};
    std::string ids;
    for (json page = search(body); !ids_of(page).empty() && ids.size() < 5; page = search(body)) {
      ids += ids_of(page);
      body["search_after"] = page["hits"]["hits"][0]["sort"];
    }
    INFO(field);
    CHECK(ids == (field == std::string("tag.serial") ? "cab" : "cba"));
  }
}

TEST_CASE("Aggregations are written as OpenSearch writes them", "[language]") {
  CHECK(
      aggregate(R"({"terms": {"field": "kind", "size": 1, "order": {"_key": "desc"}}})") ==
      R"({"doc_count_error_upper_bound": 0, "sum_other_doc_count": 2, "buckets": [{"key": "work", "doc_count": 1}]})"_json);
  CHECK(aggregate(R"({"terms": {"field": "tame"}})")["buckets"][1] ==
        R"({"key": 1, "key_as_string": "true", "doc_count": 1})"_json);
  CHECK(aggregate(R"({"terms": {"field": "unmapped"}})")["buckets"] == json::array());
  CHECK(
      aggregate(
          R"({"range": {"field": "legs", "ranges": [{"from": 3.5, "to": 1e21}, {"to": 4, "key": "few"}]}})") ==
      R"({"buckets": [{"key": "few", "to": 4.0, "doc_count": 1}, {"key": "3.5-1.0E21", "from": 3.5, "to": 1e21, "doc_count": 2}]})"_json);
  CHECK(
      aggregate(
          R"({"histogram": {"field": "legs", "interval": 2.5, "keyed": true, "extended_bounds": {"min": 0, "max": 8}}})") ==
      R"({"buckets": {"0.0": {"key": 0.0, "doc_count": 0}, "2.5": {"key": 2.5, "doc_count": 2},
                        "5.0": {"key": 5.0, "doc_count": 1}, "7.5": {"key": 7.5, "doc_count": 0}}})"_json);
  CHECK(
      aggregate(R"({"stats": {"field": "legs"}, "meta": {"x": 1}})") ==
      R"({"meta": {"x": 1}, "count": 3, "min": 3.0, "max": 7.0, "avg": 4.666666666666667, "sum": 14.0})"_json);
  CHECK(aggregate(R"({"max": {"field": "born"}})") ==
        R"({"value": 1578009600000.0, "value_as_string": "2020-01-03T00:00:00.000Z"})"_json);
  CHECK(aggregate(R"({"avg": {"field": "unmapped"}})") == R"({"value": null})"_json);
  CHECK(search(R"({"typed_keys": true, "aggs": {"it": {"terms": {"field": "legs"}}}})")["aggregations"]
            .contains("lterms#it"));
}

TEST_CASE("A filtered source keeps the order and spelling of its values", "[language]") {
  const auto filtered = [](const char* filter) {
    std::string out;
    append_source(
        out,
        R"({"z": 1.50 , "o": {"p": 18446744073709551617, "a": [{"x": 1}, {"y": "\u00e9"}], "e": {}}, "o.q": null})",
        parse_source_filter(json::parse(filter)));
    return out;
  };
  CHECK(filtered(R"(["o.p", "z"])") == R"({"z":1.50,"o":{"p":18446744073709551617}})");
  CHECK(filtered(R"("*.y")") == R"({"o":{"a":[{"y":"\u00e9"}]}})");
  CHECK(filtered(R"({"includes": "o", "excludes": ["o.a", "*p"]})") == R"({"o":{"e":{}},"o.q":null})");
  CHECK(filtered(R"({"excludes": "o.*"})") == R"({"z":1.50,"o":{}})");
  CHECK(filtered(R"("absent")") == "{}");
}

TEST_CASE("Highlights mark what matched and escape the rest", "[language]") {
  CHECK(highlights("<b>Fox</b> & \"fox\"", R"({"match": {"text": "fox"}})") ==
        json::array({"&lt;b&gt;<em>Fox</em>&lt;&#x2F;b&gt; &amp; &quot;<em>fox</em>&quot;"}));
  CHECK(highlights("red hen, red fox", R"({"match_phrase": {"text": "red fox"}})") ==
        json::array({"red hen, <em>red</em> <em>fox</em>"}));
  CHECK(highlights({"élan", "no", "foxes, dgo"},
                   R"({"query_string": {"query": "-text:(no AND yes) él?n fox* dog~1"}})") ==
        json::array({"<em>élan</em>", "<em>foxes</em>, <em>dgo</em>"}));

  const std::string tale =
      "Once there was a fox. It had a long and quite dull life in the woods. A fox met a badger there.";
  const char* query = R"({"match": {"text": "fox badger"}})";
  CHECK(highlights(tale, query, {{"fragment_size", 30}}) ==
        json::array({"Once there was a <em>fox</em>.", "A <em>fox</em> met a <em>badger</em> there."}));
  CHECK(
      highlights(
          tale, query,
          R"({"fragment_size": 30, "number_of_fragments": 1, "pre_tags": ["["], "post_tags": ["]"]})"_json) ==
      json::array({"A [fox] met a [badger] there."}));
  CHECK(highlights(tale, R"({"match_all": {}})").empty());
  CHECK(highlights(tale, R"({"match_all": {}})", {{"no_match_size", 12}}) == json::array({"Once there"}));
}

TEST_CASE("A snippet is one line that cannot steer a terminal", "[language]") {
  const testing::Corpus corpus = one_text(
      "Some opening words. The\x1b[2J quick\r\nfox\u009B ran far away from the town and never came back");
  const auto line = [&](const char* text) {
    return snippet(corpus.snapshot(), free_text_query(corpus.mapping(), text), corpus.source(0), 30, "<",
                   ">");
  };
  CHECK(line("fox") == "The [2J quick <fox> ran far…");
  CHECK(line("zebra") == "Some opening words.");
  CHECK(line("never") == "…town and <never> came back");
}

TEST_CASE("An explanation accounts for the score", "[language]") {
  const json hit =
      search(R"({"explain": true, "query": {"bool": {"boost": 2, "must": {"match": {"text": "fox"}},
      "should": [{"term": {"legs": {"value": 4, "_name": "four"}}}, {"term": {"legs": {"value": 7, "_name": "seven"}}}]}}})")
          ["hits"]["hits"][0];
  const json& sum = hit["_explanation"];
  CHECK(hit["matched_queries"] == json::array({"four"}));
  CHECK(sum["value"] == hit["_score"]);
  REQUIRE(sum["details"].size() == 2);
  CHECK(sum["details"][1]["value"] == 2);
  double product = 1;
  for (const json& factor : sum["details"][0]["details"]) product *= factor["value"].get<double>();
  CHECK_THAT(product, WithinRel(2 * 0.47350377, 1e-6));
}

TEST_CASE("An explanation names the terms that a typo or a prefix stood for", "[language]") {
  CHECK_THAT(search(R"({"explain": true, "query": {"fuzzy": {"text": "fax"}}})").dump(),
             ContainsSubstring("weight(text:fox)"));
  CHECK_THAT(search(R"({"explain": true, "query": {"match_phrase_prefix": {"text": "red fo"}}})").dump(),
             ContainsSubstring("red fox\\\"), the product"));
}

TEST_CASE("A phrase is refused where no field has positions", "[language]") {
  const testing::Corpus corpus(
      R"({"mappings": {"properties": {"text": {"type": "text", "index_options": "freqs"}}}})",
      testing::numbered_texts({"red fox"}));
  CHECK_THAT(ids_of(search(R"({"query": {"query_string": {"query": "\"red fox\""}}})"_json, corpus)),
             ContainsSubstring("positions"));
}

TEST_CASE("What is unsupported or wrong is refused by name", "[language]") {
  for (const auto& [body, words] : std::vector<std::pair<const char*, const char*>>{
           {R"({"query": {"regexp": {"text": "f.x"}}})", "[regexp]"},
           {R"({"query": {"match": {"text": {"query": "a", "cutoff_frequency": 0.1}}}})",
            "[cutoff_frequency]"},
           {R"({"query": {"match": {"text": "a", "kind": "b"}}})", "one field"},
           {R"({"query": {"match": {"text": ["a"]}}})", "not array"},
           {R"({"query": {"multi_match": {"query": "a", "type": "cross_fields"}}})", "[cross_fields]"},
           {R"({"query": {"match_phrase_prefix": {"text": {"query": "red f", "slop": 1}}}})", "[slop]"},
           {R"({"query": {"match": {"text": {"query": "red fox", "slop": 1}}}})", "[slop]"},
           {R"({"query": {"multi_match": {"query": "a", "type": "phrase", "minimum_should_match": 1}}})",
            "[minimum_should_match]"},
           {R"({"query": {"range": {"legs": {"gt": 1, "relation": "disjoint"}}}})", "[disjoint]"},
           {R"({"query": {"terms": {"kind": {"index": "x"}}}})", "lookup"},
           {R"({"query": {"term": {"legs": "four"}}})", "[four]"},
           {R"({"query": {"prefix": {"legs": "4"}}})", "[prefix]"},
           {R"({"query": {"range": {"born": {"gt": "now", "time_zone": "+01:00"}}}})", "[time_zone]"},
           {R"({"query": {"match_all": {"boost": -1}}})", "[boost]"},
           {R"({"query": {"match_all": {"boost": 1e39}}})", "[boost]"},
           {R"({"query": {}})", "[query]"},
           {R"({"collapse": {"field": "kind"}})", "[collapse]"},
           {R"({"size": -1})", "[size]"},
           {R"({"size": 9223372036854775808})", "limit of 100000"},
           {R"({"sort": "text"})", "[text]"},
           {R"({"sort": {"legs": {"mode": "avg"}}})", "[avg]"},
           {R"({"sort": "legs", "search_after": [1, 2]})", "[search_after]"},
           {R"({"highlight": {"type": "fvh"}})", "[fvh]"},
           {R"({"aggs": {"a": {"cardinality": {"field": "kind"}}}})", "[cardinality]"},
           {R"({"aggs": {"a": {"terms": {"field": "kind"}, "aggs": {"b": {}}}}})", "sub-aggregations"},
           {R"({"aggs": {"a": {"histogram": {"field": "legs", "interval": 1e-5}}}})", "limit of 65535"}}) {
    INFO(body);
    CHECK_THAT(ids_of(search(body)), ContainsSubstring(words));
  }
}

TEST_CASE("Queries stop at the limits on depth and size", "[language]") {
  json query = {{"match", {{"text", "fox zebra"}}}};
  for (size_t depth = 1; depth < limits::kQueryDepth; ++depth) query = {{"bool", {{"must", query}}}};
  CHECK(find(query.dump()) == "a");
  CHECK_THAT(find(json{{"bool", {{"must", query}}}}.dump()), ContainsSubstring("limit of 30"));
  CHECK_THAT(find_string(std::string(10'000, '(')), ContainsSubstring("limit of 30"));

  std::string words = "fox";
  for (int i = 0; i < 1100; ++i) words += " w" + std::to_string(i);
  CHECK(find(json{{"match", {{"text", words}}}}.dump()) == "a");
  for (size_t i = 0; i < limits::kQueryClauses; ++i) words += " w";
  CHECK_THAT(find(json{{"match", {{"text", words}}}}.dump()), ContainsSubstring("limit of 65536"));
}

TEST_CASE("JSON is read within its limits", "[language]") {
  CHECK(parse_json(" \r\n") == json::object());
  CHECK(parse_json("\xEF\xBB\xBF{\"a\": [1, {\"b\": null}, -2.5, true], \"c\": \"\"}") ==
        R"({"a": [1, {"b": null}, -2.5, true], "c": ""})"_json);
  CHECK_NOTHROW(parse_json(std::string(64, '[') + std::string(64, ']')));
  CHECK_THROWS_WITH(parse_json(std::string(1'000'000, '[')), ContainsSubstring("limit of 64"));
  CHECK_THROWS_WITH(parse_json(R"({"must": 1, "must": 2})"), ContainsSubstring("[must] appears twice"));
  for (const char* text : {"{", "{} x", "\"\xFF\"", "1e999"}) CHECK_THROWS_AS(parse_json(text), ParsingError);
}

TEST_CASE("minimum_should_match takes counts, shares and conditions", "[language]") {
  CHECK(required_matches("-1", 4) == 3);
  CHECK(required_matches("75%", 5) == 3);
  CHECK(required_matches("-25%", 3) == 3);
  CHECK(required_matches("2<-25% 9<-3", 2) == 2);
  CHECK(required_matches("2 < -25% 9<-3", 8) == 6);
  CHECK(required_matches("2<-25% 9<-3", 12) == 9);
  CHECK_THROWS_AS(required_matches("most", 3), ParsingError);
}

TEST_CASE("Date math follows the calendar", "[language]") {
  const DateFormat format;
  const auto date = [&](const char* text, DateFormat::Rounding rounding = DateFormat::Rounding::kDown) {
    const auto time = evaluate_date(text, format, rounding, *format.parse("2024-03-31T12:30:00Z"));
    return time ? format.format(*time) : "none";
  };
  CHECK(date("now-1M") == "2024-02-29T12:30:00.000Z");
  CHECK(date("now/w") == "2024-03-25T00:00:00.000Z");
  CHECK(date("now+1d/M", DateFormat::Rounding::kUp) == "2024-04-30T23:59:59.999Z");
  CHECK(date("1969-12-31T23:59:59||-h/h") == "1969-12-31T22:00:00.000Z");
  for (const char* text : {"now+", "now-1x", "now/2d", "nowd", "now+4000000000y", "soon||+1d"})
    CHECK(date(text) == "none");
}

}  // namespace warpdex
