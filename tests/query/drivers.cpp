#include "tests/query/drivers.hpp"

#include "query/cpu/cpu_driver.hpp"
#include "query/gpu/kernel_driver.hpp"
#include "query/requests/request_search.hpp"
#include "tests/support/stand_in_gpu.hpp"

namespace warpdex::testing {

void with_passes(Backend backend, std::optional<Strategy> preferred, const Snapshot& snapshot,
                 const std::function<void(Passes&)>& work) {
  std::optional<StandInGpu> stand_in;
  if (backend == Backend::kKernelsOnHost || backend == Backend::kMixed) stand_in.emplace();
  const std::unique_ptr<Driver> host = make_cpu_driver(preferred);
  std::unique_ptr<Driver> device;
  if (backend != Backend::kCpu) device = make_kernel_driver({.gpu = 0}, preferred);
  Targets targets = device ? GpuRoom({.gpu = 0}).arrange(snapshot).targets : Targets::on_host(snapshot);
  for (Target& target : targets.list) {
    if (backend == Backend::kMixed && target.index % 2 == 0) target = Target::on_host(snapshot, target.index);
  }
  Passes passes(*host);
  passes.start(snapshot, targets.list, device.get());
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
