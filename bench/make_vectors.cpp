// Writes seeded stand-ins into a folder:
//
//   sparse   docs.csr and queries.csr: the passages as SPLADE-shaped vectors
//   rows     rows.csv and row-queries.csv: 128 locality-sensitive hashes of clustered points
//   names    names.csv: firms, of which a third repeat an earlier one with a slip
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numbers>
#include <numeric>
#include <span>

#include "bench/pieces.hpp"
#include "datasets/workload/passages.hpp"

namespace warpdex::passages {
namespace {

constexpr int32_t kTokens = 30'522;
constexpr uint64_t kQueries = 10'000;

struct Entry {
  int32_t token;
  float weight;
};

int32_t related_token(Word word, int nth) {
  constexpr double kShift = 55;
  const double unit = Random(0, Random::kSubject, uint64_t{word} * 64 + nth).unit();
  return static_cast<int32_t>(kShift * std::expm1(unit * std::log1p(kTokens / kShift)));
}

// Each word gives its own token a high weight, and a few related tokens lower ones.
std::vector<Entry> expand(const std::vector<Word>& words, int related, double keep, Random random) {
  std::vector<Entry> row;
  for (const Word word : words) {
    const auto own = static_cast<int32_t>(word < kTokens ? word : 5000 + word % (kTokens - 5000));
    const double strength = (0.35 + 0.14 * std::log(own + 2.0)) * (0.25 + 1.35 * random.unit());
    row.push_back({own, static_cast<float>(strength)});
    for (int nth = 1; nth <= related; ++nth) {
      const double weight = 0.01 + strength * random.unit() / std::sqrt(nth + 0.5);
      if (random.unit() < keep) row.push_back({related_token(word, nth), static_cast<float>(weight)});
    }
  }
  std::ranges::sort(row, {}, [](Entry entry) { return std::pair(entry.token, -entry.weight); });
  row.erase(std::ranges::unique(row, {}, &Entry::token).begin(), row.end());
  return row;
}

template <class T>
void append_bytes(const T& value, std::string& out) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// The weights come last in the file, so they wait in memory.
template <class Make>
void write_csr(std::ostream& out, uint64_t count, Make make) {
  std::vector<uint64_t> head{count, kTokens, 0};
  head.resize(head.size() + count + 1);
  const std::span<uint64_t> starts = std::span(head).subspan(3);
  std::vector<std::string> weights(count / bench::kItemsInPiece + 1);
  out.seekp(static_cast<std::streamoff>(head.size() * sizeof(uint64_t)));
  bench::write_in_pieces(out, count, [&](uint64_t id, std::string& tokens) {
    for (const Entry entry : make(id)) {
      append_bytes(entry.token, tokens);
      append_bytes(entry.weight, weights[id / bench::kItemsInPiece]);
      ++starts[id + 1];
    }
  });
  for (const std::string& piece : weights) out << piece;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  head[2] = starts.back();
  out.seekp(0).write(reinterpret_cast<const char*>(head.data()),
                     static_cast<std::streamsize>(head.size() * sizeof(uint64_t)));
}

// Nearly normal, with variance 1.
double bell(Random& random) {
  const uint64_t bits = random.next();
  double sum = 0;
  for (int shift = 0; shift < 64; shift += 16) sum += static_cast<double>(bits >> shift & 0xFFFF) / 65'536;
  return (sum - 2) * std::numbers::sqrt3;
}

// Two rows of a cluster agree in about a fifth of their dimensions, and any two others in one in thirty.
void append_row(uint64_t id, uint64_t clusters, std::string& out) {
  Random random(3, Random::kPassage, id);
  Random centre(3, Random::kSubject, random.below(clusters));
  for (int dimension = 0; dimension < 128; ++dimension) {
    const double place = 32 + 8 * bell(centre);
    out.append(std::to_string(std::lround(place + 1.4 * bell(random)))) += ',';
  }
  out.back() = '\n';
}

template <size_t kCount>
const char* skewed_pick(const std::array<const char*, kCount>& choices, Random& random) {
  return choices[static_cast<size_t>(kCount * std::pow(random.unit(), 1.5))];
}

void append_name_word(uint64_t rank, std::string& out) {
  static constexpr std::array kOnsets{"m",  "t",  "r",  "l", "n",  "s",  "c",  "b",  "d",  "",   "p",  "h",
                                      "g",  "v",  "f",  "w", "k",  "st", "ch", "tr", "br", "j",  "gr", "sh",
                                      "pr", "th", "cl", "z", "fl", "y",  "sp", "qu", "dr", "ph", "sk", "x"};
  static constexpr std::array kVowels{"e",  "a",  "i",  "o",  "u",  "ea", "y",
                                      "ia", "ou", "oo", "ai", "ee", "io", "au"};
  static constexpr std::array kCodas{"",   "",   "n",  "r",  "l", "s",  "t", "m", "nd", "ng",
                                     "ck", "rd", "nt", "ll", "x", "st", "g", "p", "w",  "z"};
  Random random(4, Random::kSpelling, rank);
  const size_t start = out.size();
  for (uint64_t left = 1 + random.below(2) + (rank > 300 ? random.below(2) : 0); left > 0; --left) {
    out += skewed_pick(kOnsets, random);
    out += skewed_pick(kVowels, random);
    out += skewed_pick(kCodas, random);
  }
  out[start] = static_cast<char>(out[start] - 'a' + 'A');
  out += ' ';
}

std::string name_of(uint64_t id) {
  static constexpr std::array kForms{"Inc",      "LLC",      "Ltd",  "Corp",  "Group",    "Co",
                                     "Holdings", "Partners", "GmbH", "Trust", "Services", "LP"};
  Random random(4, Random::kPassage, id);
  if (id > 0 && random.below(3) == 0) {
    std::string name = name_of(random.below(id));
    const uint64_t place = random.below(name.size());
    const uint64_t removed = random.below(2);
    return name.replace(place, removed, 1, static_cast<char>('a' + random.below(26)));
  }
  std::string name;
  append_name_word(random.below(2'000'000), name);
  for (uint64_t left = random.below(3); left > 0; --left)
    append_name_word(static_cast<uint64_t>(std::pow(200'000, random.unit())), name);
  return name + skewed_pick(kForms, random);
}

bool write_stand_in(const std::string& kind, const std::filesystem::path& folder, uint64_t count) {
  std::filesystem::create_directories(folder);
  std::ofstream documents(folder / (kind == "sparse" ? "docs.csr" : kind + ".csv"));
  if (kind == "names") {
    bench::write_in_pieces(documents << "name\n", count,
                           [](uint64_t id, std::string& out) { out.append(name_of(id)) += '\n'; });
    return documents.flush().good();
  }
  std::ofstream queries(folder / (kind == "sparse" ? "queries.csr" : "row-queries.csv"));
  if (kind == "rows") {
    const uint64_t clusters = count / 100 + 1;
    bench::write_in_pieces(documents, count,
                           [&](uint64_t id, std::string& out) { append_row(id, clusters, out); });
    bench::write_in_pieces(queries, kQueries,
                           [&](uint64_t id, std::string& out) { append_row(count + id, clusters, out); });
  } else {
    const Collection collection(1);
    const uint64_t questions = count / kPassagesPerQuestion;
    const uint64_t asked = std::min(questions, kQueries);
    write_csr(documents, count, [&](uint64_t id) {
      return expand(collection.passage(id), 5, 0.56, {1, Random::kSpelling, id});
    });
    write_csr(queries, asked, [&](uint64_t id) {
      return expand(collection.query(id * (questions / asked)), 11, 0.82, {1, Random::kSpelling, ~id});
    });
  }
  return documents.flush() && queries.flush();
}

}  // namespace
}  // namespace warpdex::passages

int main(int count, char** arguments) {
  const std::string kind = count == 4 ? arguments[1] : "";
  if (kind != "sparse" && kind != "rows" && kind != "names") {
    std::cerr << "usage: make_vectors sparse|rows|names FOLDER COUNT\n";
    return 2;
  }
  return warpdex::passages::write_stand_in(kind, arguments[2], std::stoull(arguments[3])) ? 0 : 1;
}
