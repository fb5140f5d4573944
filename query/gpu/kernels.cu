#include "device/launch.cuh"
#include "query/gpu/kernels.hpp"
#include "query/gpu/scan_kernel.hpp"
#include "query/gpu/search_kernel.hpp"

namespace warpdex {
namespace {

void launch_search(const SearchLaunch& launch, const GpuProperties& gpu, const Stream& stream) {
  with_search_kernel<GpuLanes>(launch.kind, [&]<class Kernel>() {
    launch_chain<Kernel>(launch.arguments, gpu, stream, launch.shared_key_bytes, launch.most_blocks);
  });
}

template <class Kernel>
void launch(const typename Kernel::Arguments& arguments, const GpuProperties& gpu, const Stream& stream) {
  launch_chain<Kernel>(arguments, gpu, stream);
}

}  // namespace

Kernels& kernels() {
  static Kernels in_use{launch_search, launch<FillKernel<GpuLanes>>, launch<ScanKernel<GpuLanes>>};
  return in_use;
}

}  // namespace warpdex
