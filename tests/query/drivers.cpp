#include "tests/query/drivers.hpp"

#include <algorithm>
#include <cstring>

#include "query/cpu/cpu_driver.hpp"
#include "query/gpu/kernel_driver.hpp"
#include "query/gpu/scan_kernel.hpp"
#include "query/gpu/search_kernel.hpp"
#include "query/request_search.hpp"
#include "tests/support/host_lanes.hpp"

namespace warpdex::testing {
namespace {

class HostRunner final : public KernelRunner {
 public:
  [[nodiscard]] Place place() const override { return {}; }
  [[nodiscard]] uint32_t multiprocessors() const override { return 16; }

  std::byte* host_memory(size_t bytes) override { return (host_ = rubbish(bytes)).data(); }
  std::byte* device_memory(size_t bytes) override { return (device_ = rubbish(bytes)).data(); }

  void copy(void* to, const void* from, size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void copy(HostView2d<uint64_t> to, DeviceView2d<uint64_t> from) override {
    for (size_t row = 0; row < from.rows; ++row) std::copy_n(from.row(row), from.columns, to.row(row));
  }
  void zero(void* device_memory, size_t bytes) override { std::memset(device_memory, 0, bytes); }
  StringBatchView upload(const StringBatch& strings) override { return strings.view(); }

  void launch(const SearchLaunch& launch) override {
    with_search_kernel<HostLanes>(launch.kind, [&]<class Kernel>() {
      run_chain_on_host<Kernel>(launch.arguments, launch.shared_key_bytes);
    });
  }
  void launch(const FillArguments& arguments) override {
    run_chain_on_host<FillKernel<HostLanes>>(arguments);
  }
  void launch(const ScanArguments& arguments) override {
    run_chain_on_host<ScanKernel<HostLanes>>(arguments);
  }
  void wait() override {}

 private:
  static std::vector<std::byte> rubbish(size_t bytes) { return std::vector(bytes, std::byte{0xA5}); }

  std::vector<std::byte> host_;
  std::vector<std::byte> device_;
};

}  // namespace

void with_passes(Backend backend, std::optional<Strategy> preferred, const Snapshot& snapshot,
                 const std::function<void(Passes&)>& work) {
  const std::unique_ptr<Driver> host = make_cpu_driver(preferred);
  std::unique_ptr<Driver> device;
  if (backend == Backend::kKernelsOnHost)
    device = make_kernel_driver(std::make_unique<HostRunner>(), preferred);
  if (backend == Backend::kGpu)
    device = make_kernel_driver(make_cuda_runner({.gpu = 0}, gpu_properties()), preferred);
  Passes passes(*host);
  passes.start(snapshot, device.get());
  work(passes);
}

std::vector<SearchResult> search_with(Backend backend, std::optional<Strategy> preferred,
                                      const Snapshot& snapshot, std::span<const SearchRequest> requests) {
  std::vector<SearchResult> results(requests.size());
  with_passes(backend, preferred, snapshot,
              [&](Passes& passes) { search_requests(passes, requests, results); });
  return results;
}

}  // namespace warpdex::testing
