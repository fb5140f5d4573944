#include "tests/conformance/random_queries.hpp"

#include <algorithm>
#include <sstream>

#include "text/utf8.hpp"

namespace warpdex::testing {

using nlohmann::json;

json RandomQueries::next() {
  focus_ = below(collection_.sources.size());
  return tree(static_cast<int>(below(4)));
}

std::string RandomQueries::column() {
  return pick({"genre", "genre", "title.keyword", "year", "year", "counts", "serial", "rating", "released",
               "meta.seen", "meta.balance"});
}

json RandomQueries::value_of(const std::string& field) {
  const std::string path = field.starts_with("title")   ? "/title"
                           : field.starts_with("meta.") ? "/meta/" + field.substr(5)
                                                        : "/" + field;
  for (;;) {
    const json& source = collection_.sources[one_in(3) ? below(collection_.sources.size()) : focus_];
    const json value = source.value(json::json_pointer(path), json());
    if (!value.empty()) return value.is_array() ? value[below(value.size())] : value;
  }
}

std::string RandomQueries::words(const std::string& field, size_t most) {
  std::vector<std::string> all;
  while (all.empty()) {
    std::istringstream text(value_of(field).get<std::string>());
    all.assign(std::istream_iterator<std::string>(text), {});
  }
  const size_t count = std::min(1 + below(most), all.size());
  const size_t first = below(all.size() - count + 1);
  if (count > 2 && one_in(5)) std::swap(all[first], all[first + 1 + below(count - 1)]);
  std::string text = all[first];
  for (size_t i = 1; i < count; ++i) text += " " + all[first + i];
  return text;
}

std::string RandomQueries::word(const std::string& field) {
  for (;;) {
    std::string text = words(field, 1);
    std::erase_if(text, [](unsigned char byte) { return std::isalnum(byte) == 0; });
    if (field != "genre" && field != "title.keyword") text = Analyzer().normalize(text);
    if (text.size() > 1 && text != "AND" && text != "OR" && text != "NOT") return text;
  }
}

std::string RandomQueries::misspelt(std::string text) {
  if (text.size() < 3 || !is_ascii(text)) return text;
  const size_t at = below(text.size() - 1);
  if (one_in(3)) std::swap(text[at], text[at + 1]);
  if (one_in(4)) text[at] = 'e';
  if (one_in(4)) text.erase(at, 1);
  return text;
}

json RandomQueries::decorated(json options) {
  if (one_in(4)) options["boost"] = pick({0.5, 2, 3.7, 10, 0.001, 0, 1'000'000});
  // OpenSearch forgets the names inside a clause that it has simplified away.
  if (level_ <= 2 && one_in(12)) options["_name"] = "clause" + std::to_string(++names_);
  return options;
}

json RandomQueries::minimum_should_match() {
  return pick({1, 2, 2, 3, -1, "50%", "75%", "-25%", "2<70%", "1<-1 4<50%"});
}

void RandomQueries::add_word_options(json& options) {
  if (one_in(4)) options["operator"] = "and";
  if (one_in(4)) options["minimum_should_match"] = minimum_should_match();
  if (one_in(20)) options["zero_terms_query"] = "all";
  if (one_in(20)) options["analyzer"] = pick({"standard", "english", "whitespace"});
  if (!one_in(5)) return;
  options["query"] = misspelt(options["query"]);
  options["fuzziness"] = pick({"AUTO", "AUTO", 1, 2, "AUTO:4,8"});
  if (one_in(3)) options["prefix_length"] = below(3);
  if (one_in(4)) options["max_expansions"] = 1 + below(10);
  if (one_in(4)) options["fuzzy_transpositions"] = false;
}

json RandomQueries::text_query() {
  const std::string field = pick(
      {"text", "text", "text", "title", "title", "notes", "title.typing", "title.trigrams", "title.pieces"});
  const std::string kind = pick({"match", "match", "match", "match_phrase", "match_phrase",
                                 "match_phrase_prefix", "match_bool_prefix"});
  std::string text = words(field, 5);
  if (kind.ends_with("prefix") && text.size() > 3 && is_ascii(text)) text.resize(text.size() - below(3));
  json options = decorated({{"query", text}});
  // Slop is unsupported where terms share a position.
  const bool stacks = field == "title.pieces" || (field == "notes" && !is_ascii(text));
  if (kind == "match" || kind == "match_bool_prefix") add_word_options(options);
  if (kind == "match_bool_prefix") options.erase("zero_terms_query");  // OpenSearch lacks it there.
  if (kind == "match_phrase" && !stacks && one_in(2)) options["slop"] = pick({1, 2, 3, 5, 20, 150});
  // Nor may it span more than 32 terms.
  if (field == "title.trigrams" && text.size() > 34) options.erase("slop");
  if (kind == "match_phrase_prefix" && one_in(3)) options["max_expansions"] = 1 + below(8);
  return {{kind, {{field, options.size() == 1 ? json(text) : options}}}};
}

json RandomQueries::multi_match() {
  const std::string type =
      pick({"best_fields", "best_fields", "most_fields", "phrase", "phrase_prefix", "bool_prefix"});
  json options = decorated({{"query", words(pick({"title", "text"}), 4)}, {"type", type}});
  options["fields"] =
      json::array({pick({"title", "title^3", "title.typing^0.5"}), pick({"text", "text^1.5"})});
  if (one_in(8)) options["fields"].erase(below(2));
  if (type == "bool_prefix") add_word_options(options);
  if (type.ends_with("fields")) {
    add_word_options(options);
    if (one_in(3)) options["fields"].push_back(pick({"genre^2", "notes", "title*", "unmapped"}));
    if (one_in(6)) options.erase("fields");
  }
  if (type == "phrase" && one_in(2)) options["slop"] = 1 + below(4);
  if (one_in(2)) options["tie_breaker"] = pick({0.1, 0.5, 1});
  return {{"multi_match", options}};
}

json RandomQueries::range_query() {
  const std::string field = one_in(10) ? "title" : column();
  json low = field == "title" ? json(word(field)) : value_of(field);
  json high = field == "title" ? json(word(field)) : value_of(field);
  if (high < low) std::swap(low, high);
  if (field == "counts" && one_in(3)) low = low.get<double>() - 0.5;
  if (field == "released" && one_in(3))
    high = high.get<std::string>() + pick({"||/M", "||-1M/w", "||+10d", "||+1y/d"}).get<std::string>();
  json options = decorated(json::object());
  options.erase("_name");  // OpenSearch may turn a range into an `exists` without it.
  if (!one_in(3)) options[pick({"gte", "gt"})] = low;
  if (!one_in(3)) options[pick({"lte", "lt"})] = high;
  return {{"range", {{field, options}}}};
}

json RandomQueries::value_query() {
  const std::string field = one_in(5) ? pick({"title", "text"}).get<std::string>() : column();
  const auto value = [&] {
    return field == "title" || field == "text" ? json(word(field)) : value_of(field);
  };
  switch (below(8)) {
    case 0:
      return {{"exists", decorated({{"field", pick({field, "notes", "meta", "title.*", "unmapped"})}})}};
    case 1:
      return {{"ids",
               decorated({{"values", json::array({std::to_string(focus_), std::to_string(below(3000))})}})}};
    case 2:
      return {{"match", {{field, value()}}}};
    case 3:
    case 4:
      return {{"terms", decorated({{field, json::array({value(), value(), value()})}})}};
    default:
      return {{"term", {{field, decorated({{"value", value()}})}}}};
  }
}

json RandomQueries::pattern_query() {
  const std::string field = pick({"title", "text", "genre", "title.keyword"});
  const std::string kind = pick({"prefix", "prefix", "wildcard", "wildcard", "fuzzy", "fuzzy", "term"});
  std::string text = word(field);
  json options = decorated(json::object());
  if (kind == "fuzzy") {
    text = misspelt(text);
    if (one_in(2)) options["fuzziness"] = below(3);
    if (one_in(4)) options["prefix_length"] = below(3);
    if (one_in(4)) options["max_expansions"] = 1 + below(5);
    if (one_in(4)) options["transpositions"] = false;
  } else if (kind == "term") {
    options["case_insensitive"] = true;
  } else {
    text.resize(1 + below(text.size()));
    if (kind == "wildcard") {
      text[below(text.size())] = one_in(2) ? '?' : '*';
      text = (one_in(4) ? "*" : "") + text + (one_in(3) ? "" : "*");
    }
    if (one_in(4)) options["case_insensitive"] = true;
  }
  options["value"] = text;
  return {{kind, {{field, options}}}};
}

std::string RandomQueries::query_string_atom(int depth) {
  const std::string field = pick({"title", "text"});
  const std::string lead = one_in(3) ? field + ":" : "";
  const std::string first = word(field);
  switch (below(16)) {
    case 0:
      return "year:[" + value_of("year").dump() + pick({" TO *]", " TO 2015}"}).get<std::string>();
    case 1:
      return "rating:" + pick({">", "<="}).get<std::string>() + std::to_string(below(10));
    case 2:
      return "_exists_:" + column();
    case 3:
      return lead + first.substr(0, 3) + "*";
    case 4:
      return lead + "?" + first.substr(1);
    case 5:
      return lead + misspelt(first) + pick({"~", "~1"}).get<std::string>();
    case 6:
      return field + ":" + json(words(field, 3)).dump() + pick({"", "~2"}).get<std::string>();
    case 7:
      return depth > 0 ? lead + "(" + query_string_group(depth - 1) + ")" : first;
    case 8:
      return "genre:" + value_of("genre").dump();
    default:
      return lead + first;
  }
}

std::string RandomQueries::query_string_group(int depth) {
  std::string text;
  for (size_t count = 1 + below(4); count > 0; --count) {
    if (!text.empty()) text += pick({" ", " ", " ", " ", " AND ", " OR ", " && "});
    if (one_in(5)) text += pick({"+", "-", "NOT "});
    text += query_string_atom(depth);
    if (one_in(8)) text += "^2.5";
  }
  return text;
}

json RandomQueries::query_string() {
  json options = decorated({{"query", query_string_group(2)}});
  if (one_in(3)) {
    options["default_field"] = pick({"title", "text"});
  } else if (!one_in(4)) {
    options["fields"] =
        pick({json::array({"title^2", "text"}), json::array({"text^3"}), json::array({"text", "genre"})});
  }
  if (one_in(8)) options["type"] = "most_fields";
  if (one_in(8)) options["phrase_slop"] = 1 + below(3);
  if (one_in(8)) options["fuzzy_prefix_length"] = 1;
  // Both engines refuse a phrase in an analysed keyword field.
  if (one_in(4) && options.contains("default_field") && !options.dump().contains("genre"))
    options["analyzer"] = pick({"standard", "english"});
  if (one_in(4)) options["default_operator"] = "AND";
  if (one_in(4)) options["minimum_should_match"] = minimum_should_match();
  if (one_in(6)) options["tie_breaker"] = 0.3;
  return {{"query_string", options}};
}

json RandomQueries::bool_query(int depth) {
  json options = decorated(json::object());
  for (size_t count = below(6); count > 0; --count) {
    options[pick({"must", "should", "should", "should", "filter", "must_not"})].push_back(tree(depth - 1));
  }
  if (options.contains("should") && one_in(3)) options["minimum_should_match"] = minimum_should_match();
  return {{"bool", options}};
}

json RandomQueries::tree(int depth) {
  ++level_;
  json query = clause(depth);
  --level_;
  return query;
}

json RandomQueries::clause(int depth) {
  if (depth > 0 && !one_in(4)) {
    if (!one_in(3)) return bool_query(depth);
    if (one_in(3)) return {{"constant_score", decorated({{"filter", tree(depth - 1)}})}};
    json options = decorated({{"tie_breaker", pick({0, 0.3, 1})}});
    for (size_t count = 1 + below(3); count > 0; --count) options["queries"].push_back(tree(depth - 1));
    return {{"dis_max", options}};
  }
  if (one_in(40)) return {{pick({"match_all", "match_all", "match_none"}), decorated(json::object())}};
  switch (below(10)) {
    case 0:
      return multi_match();
    case 1:
      return range_query();
    case 2:
      return pattern_query();
    case 3:
      return query_string();
    case 4:
    case 5:
      return value_query();
    default:
      return text_query();
  }
}

}  // namespace warpdex::testing
