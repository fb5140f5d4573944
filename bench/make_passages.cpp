// Writes corpus.jsonl, queries.tsv and qrels.tsv of the stand-in collection into a folder.
//   make_passages FOLDER [PASSAGES=8841823] [QUERIES=100000] [SEED=1]
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <thread>

#include "datasets/workload/passages.hpp"

namespace {

namespace passages = warpdex::passages;

std::string corpus_lines(const passages::Collection& collection, std::uint64_t begin, std::uint64_t end) {
  std::string lines;
  for (std::uint64_t id = begin; id < end; ++id) {
    lines += R"({"_id":")" + std::to_string(id) + R"(","text":")";
    collection.spell(collection.passage(id), id, lines);
    lines += "\"}\n";
  }
  return lines;
}

void write_corpus(const passages::Collection& collection, std::uint64_t count, std::ostream& out) {
  constexpr std::uint64_t kChunk = 50000;
  const unsigned threads = std::max(1U, std::thread::hardware_concurrency());
  for (std::uint64_t next = 0; next < count;) {
    std::vector<std::future<std::string>> chunks;
    for (; chunks.size() < threads && next < count; next += kChunk) {
      chunks.push_back(
          std::async(std::launch::async, corpus_lines, collection, next, std::min(count, next + kChunk)));
    }
    for (auto& chunk : chunks) out << chunk.get();
  }
}

}  // namespace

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
  write_corpus(collection, count, corpus);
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
