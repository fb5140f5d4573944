#include "tests/conformance/collection.hpp"

#include <zlib.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/support/data.hpp"

namespace warpdex::testing {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::string_view kDefinition = R"({
  "settings": {
    "number_of_shards": 1,
    "number_of_replicas": 0,
    "refresh_interval": -1,
    "similarity": {"steep": {"type": "BM25", "k1": 2.0, "b": 0.3}},
    "analysis": {
      "tokenizer": {
        "trigrams": {"type": "ngram", "min_gram": 3, "max_gram": 3, "token_chars": ["letter", "digit"]},
        "openings": {"type": "edge_ngram", "min_gram": 1, "max_gram": 4, "token_chars": ["letter", "custom"],
                     "custom_token_chars": "'"}
      },
      "filter": {
        "starts": {"type": "edge_ngram", "min_gram": 2, "max_gram": 5, "preserve_original": true},
        "pieces": {"type": "ngram", "min_gram": 3, "max_gram": 4},
        "both_spellings": {"type": "asciifolding", "preserve_original": true},
        "common": {"type": "stop", "stopwords": ["film", "_english_", "Directed"], "ignore_case": true},
        "possessive": {"type": "stemmer", "language": "possessive_english"}
      },
      "analyzer": {
        "typing": {"tokenizer": "standard", "filter": ["lowercase", "asciifolding", "starts"]},
        "folded": {"tokenizer": "standard", "filter": ["lowercase", "asciifolding"]},
        "trigrams": {"tokenizer": "trigrams", "filter": ["lowercase"]},
        "openings": {"tokenizer": "openings"},
        "pieces": {"tokenizer": "lowercase", "filter": ["stop", "pieces"]},
        "prose": {"tokenizer": "whitespace",
                  "filter": ["possessive", "common", "lowercase", "both_spellings", "porter_stem"]}
      }
    }
  },
  "mappings": {
    "properties": {
      "title": {"type": "text", "fields": {
        "keyword": {"type": "keyword", "ignore_above": 30},
        "typing": {"type": "text", "analyzer": "typing", "search_analyzer": "folded"},
        "trigrams": {"type": "text", "analyzer": "trigrams"},
        "pieces": {"type": "text", "analyzer": "pieces"}}},
      "text": {"type": "text", "analyzer": "english"},
      "notes": {"type": "text", "analyzer": "prose", "similarity": "steep"},
      "genre": {"type": "keyword"},
      "year": {"type": "integer"},
      "counts": {"type": "short"},
      "serial": {"type": "long"},
      "rating": {"type": "float"},
      "released": {"type": "date"},
      "meta": {"properties": {"seen": {"type": "boolean"}, "balance": {"type": "double"}}}
    }
  }
})";

std::vector<json> read_films(const fs::path& path) {
  std::vector<json> films;
  std::string line(1 << 16, '\0');
  gzFile file = gzopen(path.c_str(), "rb");
  while (gzgets(file, line.data(), static_cast<int>(line.size())) != nullptr) {
    json& film = films.emplace_back(json::parse(line.c_str()));
    film.erase("_id");
    film.erase("wikipedia");
  }
  gzclose(file);
  return films;
}

std::vector<json> read_manual(const fs::path& folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".rst") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  std::vector<json> pages;
  for (const fs::path& path : paths) {
    std::ifstream file(path);
    std::string text;
    for (std::string line; text.size() < 400 && std::getline(file, line);) text += line + "\n";
    std::string title = path.stem();
    std::ranges::replace(title, '_', ' ');
    pages.push_back(
        {{"title", title},
         {"text", text},
         {"genre", json::array({path.parent_path().filename(), title.substr(0, title.find(' '))})},
         {"year", 1990 + fs::file_size(path) % 35}});
  }
  return pages;
}

// The first few clauses of the text.
json clauses_of(const std::string& text) {
  json clauses = json::array();
  for (size_t start = 0; start < text.size() && clauses.size() < 3;) {
    const size_t end = std::min(text.find(", ", start), text.size());
    clauses.push_back(text.substr(start, end - start));
    start = end + 2;
  }
  return clauses;
}

void add_values(json& source, std::mt19937_64& random) {
  const auto below = [&](int64_t limit) { return static_cast<int64_t>(random() % limit); };
  if (below(4) > 0) source["notes"] = clauses_of(source["text"]);
  if (below(5) > 0) source["rating"] = static_cast<double>(below(100)) / 10;
  if (below(5) > 0) source["serial"] = (int64_t{1} << 60) + below(500);
  for (int64_t count = below(4); count > 0; --count) source["counts"].push_back(below(40) - 10);
  if (below(6) > 0) {
    const std::string day = "2020-0" + std::to_string(1 + below(9)) + "-" + std::to_string(10 + below(19));
    source["released"] = below(2) == 0 ? day : day + "T1" + std::to_string(below(10)) + ":30:00Z";
  }
  if (below(3) > 0) source["meta"]["seen"] = below(3) == 0;
  if (below(3) > 0) source["meta"]["balance"] = static_cast<double>(below(20'000) - 5'000) / 7;
  if (below(20) == 0) source["year"] = nullptr;
  if (below(50) == 0) source.erase("text");
}

}  // namespace

Collection Collection::load() {
  Collection collection{.definition = json::parse(kDefinition), .sources = {}};
  if (const fs::path films = data_folder() / "text/movies.jsonl.gz"; fs::exists(films)) {
    collection.sources = read_films(films);
  } else if (fs::exists(WARPDEX_CMAKE_MANUAL)) {
    collection.sources = read_manual(WARPDEX_CMAKE_MANUAL);
  } else {
    SKIP("neither " << films << " nor CMake's manual is here");
  }
  std::mt19937_64 random(7);
  for (json& source : collection.sources) add_values(source, random);
  return collection;
}

std::vector<Document> Collection::documents() const {
  std::vector<std::string> texts;
  texts.reserve(sources.size());
  for (const json& source : sources) texts.push_back(source.dump());
  return numbered(texts);
}

}  // namespace warpdex::testing
