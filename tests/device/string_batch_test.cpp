#include "device/string_batch.hpp"

#include <string>

#include "tests/support/gpu.hpp"

namespace warpdex {
namespace {

StringBatch three_strings() {
  StringBatch batch;
  for (const char* text : {"red", "", "fox"}) batch.push_back(text);
  return batch;
}

TEST_CASE("a string batch gives back its strings, empty ones too", "[device]") {
  StringBatch batch = three_strings();
  REQUIRE(batch.size() == 3);
  CHECK(batch.byte_size() == 6);
  CHECK(batch[1].empty());
  batch.mutable_view().data(2)[0] = 'b';
  const StringBatch copy(batch.view().slice(1, 2));
  CHECK(std::string(copy[1]) == "box");
  batch.clear();
  CHECK(batch.empty());
}

TEST_CASE("a string batch copies only the side that is stale", "[device][gpu]") {
  testing::require_gpu();
  const GpuScope scope(0);
  const Stream stream;
  StringBatch batch = three_strings();
  stream.copy(batch.mutable_device_view(stream).bytes, "b", 1);
  const StringBatchView on_device = batch.device_view(stream);  // Must not undo the change.
  const StringBatchView on_host = batch.view(stream);
  stream.synchronize();
  CHECK(std::string(on_host[0]) == "bed");

  batch.mutable_view().data(0)[0] = 'l';
  REQUIRE(batch.device_view(stream).bytes == on_device.bytes);
  std::string bytes(6, ' ');
  stream.copy(bytes.data(), on_device.bytes, bytes.size());
  stream.synchronize();
  CHECK(bytes == "ledfox");
}

}  // namespace
}  // namespace warpdex
