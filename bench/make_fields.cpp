// Writes fields.jsonl, the passages of make_passages each with a title, a category and a price, and
// kinds.tsv, with queries of each kind for them as `kind <TAB> least price <TAB> price limit <TAB> text`.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "bench/pieces.hpp"
#include "datasets/workload/passages.hpp"
#include "device/portable.hpp"

namespace warpdex::passages {
namespace {

constexpr uint64_t kPrices = 1'000'000;  // Uniform.
constexpr double kCategories = 10'000;   // By Zipf's law.

class Writer {
 public:
  explicit Writer(uint64_t passages) : passages_(passages) {}

  void write_documents(std::ostream& out) const {
    bench::write_in_pieces(out, passages_,
                           [&](uint64_t id, std::string& text) { append_document(id, text); });
  }

  void write_queries(uint64_t count, std::ostream& out) const {
    const uint64_t questions = passages_ / kPassagesPerQuestion;
    count = std::min(count, questions);
    for (const std::string kind : {"match", "conjunction", "phrase", "filter_0.1", "filter_10", "filter_90",
                                   "best_fields", "prefix", "fuzzy", "count", "sort", "facet"}) {
      const uint64_t width =
          kind.starts_with("filter") ? std::llround(std::stod(kind.substr(7)) * kPrices / 100) : 0;
      for (uint64_t index = 0; index < count; ++index) {
        Random random(kFieldSeed, Random::kQuestion, index);
        const uint64_t lower = random.below(kPrices - width);
        out << kind << '\t' << lower << '\t' << lower + width << '\t'
            << text_of(kind, index * (questions / count), random) << '\n';
      }
    }
  }

 private:
  static constexpr uint64_t kFieldSeed = 2;

  [[nodiscard]] std::string spelled(const std::vector<Word>& words, uint64_t index) const {
    std::string text;
    collection_.spell(words, index, text);
    return text;
  }

  void append_document(uint64_t id, std::string& out) const {
    Random random(kFieldSeed, Random::kPassage, id);
    const std::vector<Word> words = collection_.passage(id);
    std::vector<Word> title(2 + random.below(5));
    for (Word& word : title) word = words[random.below(words.size())];
    const auto category = static_cast<uint64_t>(std::pow(kCategories, random.unit()));
    out += R"({"_id":")" + std::to_string(id) + R"(","text":")" + spelled(words, id) + R"(","title":")" +
           spelled(title, ~id) + R"(","category":"c)" + std::to_string(category) + R"(","price":)" +
           std::to_string(random.below(kPrices)) + "}\n";
  }

  [[nodiscard]] std::string text_of(const std::string& kind, uint64_t question, Random& random) const {
    const std::vector<Word> asked = collection_.question(question).words;
    if (kind == "conjunction")
      return spelled(asked.size() > 1 ? asked : collection_.query(question), question);
    if (kind == "phrase") return phrase_from(question * kPassagesPerQuestion, random);
    if (kind != "prefix" && kind != "fuzzy") return spelled(collection_.query(question), question);
    std::string word;
    Collection::append_word(asked[random.below(asked.size())], word);
    if (kind == "prefix") return word.substr(0, std::min<size_t>(word.size() - 1, 4));
    const uint64_t typo = random.below(word.size());
    word[typo] = static_cast<char>('a' + random.below(26));
    return word;
  }

  // Two to four words as they stand in a passage, with any stop words between them.
  [[nodiscard]] std::string phrase_from(uint64_t id, Random& random) const {
    const std::vector<Word> words = collection_.passage(id);
    const size_t length = 2 + random.below(3);
    const size_t first = random.below(words.size() - length + 1);
    const auto through = [&](size_t count) { return spelled({words.data(), words.data() + count}, id); };
    return through(first + length).substr(through(first + 1).rfind(' ') + 1);
  }

  Collection collection_{1};
  uint64_t passages_;
};

}  // namespace
}  // namespace warpdex::passages

int main(int count, char** arguments) {
  if (count != 4) {
    std::cerr << "usage: make_fields FOLDER PASSAGES QUERIES_OF_EACH_KIND\n";
    return 2;
  }
  const std::filesystem::path folder = arguments[1];
  std::filesystem::create_directories(folder);
  std::ofstream documents(folder / "fields.jsonl");
  std::ofstream kinds(folder / "kinds.tsv");
  const warpdex::passages::Writer writer(std::stoull(arguments[2]));
  writer.write_documents(documents);
  writer.write_queries(std::stoull(arguments[3]), kinds);
  return documents.flush() && kinds.flush() ? 0 : 1;
}
