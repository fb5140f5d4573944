#include "http/batcher.hpp"

#include <catch2/catch_test_macros.hpp>
#include <future>
#include <thread>

#include "http/transport/message.hpp"

namespace warpdex {
namespace {

// A batcher whose one lane is taken until `release`. Its searches answer with their own k as the total.
class BusyBatcher {
 public:
  explicit BusyBatcher(size_t most_waiting) : batcher(1, most_waiting) {
    holder_ =
        std::async(std::launch::async, [this] { batcher.run_alone([&] { gate_.get_future().wait(); }); });
    while (batcher.batches() == 0) std::this_thread::yield();
  }

  std::future<uint64_t> enqueue(const void* target, uint32_t k) {
    const size_t before = batcher.waiting();
    auto total = std::async(std::launch::async, [=, this] { return search(target, k); });
    while (batcher.waiting() == before) std::this_thread::yield();
    return total;
  }

  uint64_t search(const void* target, uint32_t k) {
    SearchRequest request;
    request.k = k;
    const Batcher::Results found = batcher.search(target, std::array{&request}, [&](auto requests) {
      sizes.push_back(requests.size());
      if (target == nullptr) throw std::runtime_error("no index");
      Batcher::Results all;
      for (const SearchRequest& each : requests) all.results.emplace_back().total = each.k;
      return all;
    });
    return request.k == k ? found.results.at(0).total : 0;
  }

  void release() { gate_.set_value(); }

  Batcher batcher;
  std::vector<size_t> sizes;

 private:
  std::promise<void> gate_;
  std::future<void> holder_;
};

}  // namespace

TEST_CASE("A lone search runs at once on its caller's thread", "[http]") {
  Batcher batcher(1, 1);
  SearchRequest request;
  std::thread::id runner;
  batcher.search(&batcher, std::array{&request}, [&](auto requests) {
    runner = std::this_thread::get_id();
    return Batcher::Results{.view = {}, .results = std::vector<SearchResult>(requests.size())};
  });
  CHECK(runner == std::this_thread::get_id());
}

TEST_CASE("Searches that wait together run as one batch for each index", "[http]") {
  BusyBatcher busy(100);
  const std::array<int, 2> indexes{};
  std::vector<std::future<uint64_t>> totals;
  for (uint32_t k = 1; k <= 7; ++k) totals.push_back(busy.enqueue(&indexes[k % 2], k));
  std::future<uint64_t> doomed = busy.enqueue(nullptr, 9);
  busy.release();
  for (uint32_t k = 1; k <= 7; ++k) CHECK(totals[k - 1].get() == k);
  CHECK_THROWS_AS(doomed.get(), std::runtime_error);
  std::ranges::sort(busy.sizes);
  CHECK(busy.sizes == std::vector<size_t>{1, 3, 4});
}

TEST_CASE("A waiting search starts when a lane is added", "[http]") {
  BusyBatcher busy(1);
  std::future<uint64_t> total = busy.enqueue(&busy, 5);
  busy.batcher.set_lanes(2);
  CHECK(total.get() == 5);
  busy.release();
}

TEST_CASE("A full queue refuses searches with a 429 until it drains", "[http]") {
  BusyBatcher busy(2);
  std::future<uint64_t> first = busy.enqueue(&busy, 1);
  std::future<uint64_t> second = busy.enqueue(&busy, 2);
  int status = 0;
  try {
    busy.search(&busy, 3);
  } catch (const HttpError& error) {
    status = error.status();
  }
  busy.release();
  CHECK(status == 429);
  CHECK(first.get() + second.get() == 3);
  CHECK(busy.search(&busy, 4) == 4);
}

}  // namespace warpdex
