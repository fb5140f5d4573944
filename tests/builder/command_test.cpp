#include <sys/stat.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <fstream>

#include "datasets/workload/passages.hpp"
#include "tests/builder/building.hpp"
#include "tests/support/program.hpp"

namespace warpdex::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

constexpr std::string_view kAnimals = "a\tred fox\nb\tred red dog\nc\tblue cat\n";

}  // namespace

TEST_CASE_METHOD(BuildSite, "index reads standard input and sums up, and info describes the result",
                 "[builder]") {
  const Outcome built = run_program({"index", "-", folder.write("more.tsv", "a\tred fox\nbad\x1B\n"), "-o",
                                     index, "--on-error", "skip", "--preset", "anserini"},
                                    kAnimals);
  CHECK(built.status == 0);
  CHECK(built.out.empty());
  CHECK_THAT(built.err, ContainsSubstring("more.tsv, line 2") && ContainsSubstring("\nIndexed 3 documents") &&
                            ContainsSubstring("replaced 1 duplicate id; skipped 1 bad record\n"));

  const auto info = nlohmann::json::parse(run_program({"info", index, "--json"}).out);
  CHECK(info.at("documents") == 3);
  const auto& contents = info.at("fields").at("contents");
  CHECK((contents.at("tokens") == 7 && contents.at("terms") == 5 && contents.at("postings") == 6));
  CHECK_THAT(run_program({"info", index}).out, StartsWith("documents  3\n"));
  CHECK(run_program({"check", index}).status == 0);
}

TEST_CASE_METHOD(BuildSite, "Misuse and failure of index end differently", "[builder]") {
  CHECK(run_program({"index", "-"}).status == 2);
  CHECK(run_program({"index", "-", "-o", index, "--memory", "lots"}).status == 2);
  const Outcome failed = run_program({"index", "-", "-o", index}, R"({"_id":{"a":1}})");
  CHECK(failed.status == 1);
  CHECK_THAT(failed.err, ContainsSubstring("standard input, line 1: the id"));
  CHECK_THAT(run_program({"index", "-", "-o", index, "--mapping", folder.write("m.json", "{")}, kAnimals).err,
             ContainsSubstring("m.json"));
  CHECK_THAT(run_program({"info", folder.path()}).err, ContainsSubstring("is not an index"));
}

TEST_CASE_METHOD(BuildSite, "An interrupted or killed build leaves the old index", "[builder]") {
  build(kAnimals, {}, "in.tsv");
  const std::string pipe = folder / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const std::set<std::string> before = entries();
  for (const int signal : {SIGKILL, SIGINT}) {
    Program program({"index", pipe, "-o", index, "--force"});
    {
      std::ofstream writer(pipe);  // Waits until the build reads.
      writer << "{\"text\":\"whole\"}\n{\"text\":\"cut sh" << std::flush;
      CHECK_THROWS_WITH(build(kAnimals, {}, "in.tsv"), ContainsSubstring("already being built"));
      program.signal(signal);
    }
    const Outcome outcome = program.wait();
    CHECK(outcome.status != 0);
    if (signal == SIGINT) CHECK_THAT(outcome.err, ContainsSubstring("interrupted"));
    CHECK(found("{}") == "a b c ");
  }
  CHECK(entries() == before);
}

TEST_CASE_METHOD(BuildSite, "Input ten times the memory builds within it", "[.soak]") {
  constexpr long kMemory = long{64} << 20;
  const passages::Collection collection(1);
  {
    std::ofstream input(folder / "in.tsv");
    for (uint64_t id = 0; input.tellp() < 10 * kMemory; ++id) {
      std::string text;
      collection.spell(collection.passage(id), id, text);
      input << id << '\t' << text << '\n';
    }
  }
  const Outcome outcome = run_program({"index", folder / "in.tsv", "-o", index, "--memory", "64M"});
  CHECK(outcome.status == 0);
  CHECK(outcome.peak_memory <= kMemory);
  CHECK(run_program({"check", index}).status == 0);
}

}  // namespace warpdex::testing
