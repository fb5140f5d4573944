// Writes corpus.jsonl, queries.tsv and qrels.tsv of the stand-in collection into a folder.
//   make_passages FOLDER [PASSAGES=8841823] [QUERIES=100000] [SEED=1]
#include <filesystem>
#include <fstream>
#include <iostream>

#include "bench/pieces.hpp"
#include "datasets/workload/passages.hpp"

namespace passages = warpdex::passages;

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: make_passages FOLDER [PASSAGES] [QUERIES] [SEED]\n";
    return 2;
  }
  const auto number = [&](int at, std::uint64_t fallback) -> std::uint64_t {
    return argc > at ? std::stoull(argv[at]) : fallback;
  };
  const std::filesystem::path folder = argv[1];
  const std::uint64_t count = number(2, 8841823);
  const std::uint64_t questions = count / passages::kPassagesPerQuestion;
  const std::uint64_t query_count = std::min(questions, number(3, 100000));
  const passages::Collection collection(number(4, 1));

  std::filesystem::create_directories(folder);
  std::ofstream corpus(folder / "corpus.jsonl");
  std::ofstream queries(folder / "queries.tsv");
  std::ofstream qrels(folder / "qrels.tsv");
  warpdex::bench::write_in_pieces(corpus, count, [&](std::uint64_t id, std::string& lines) {
    lines += R"({"_id":")" + std::to_string(id) + R"(","text":")";
    collection.spell(collection.passage(id), id, lines);
    lines += "\"}\n";
  });
  for (std::uint64_t id = 0; id < query_count; ++id) {
    const std::uint64_t question = id * (questions / query_count);
    std::string text;
    collection.spell(collection.query(question), ~id, text);
    queries << id << '\t' << text << '\n';
    for (std::uint64_t i = 0; i < passages::kPassagesPerQuestion; ++i) {
      qrels << id << "\t0\t" << question * passages::kPassagesPerQuestion + i << "\t1\n";
    }
  }
  return corpus.flush() && queries.flush() && qrels.flush() ? 0 : 1;
}
