#include "device/launch.cuh"
#include "query/gpu/kernel_runner.hpp"
#include "query/gpu/scan_kernel.hpp"
#include "query/gpu/search_kernel.hpp"

namespace warpdex {
namespace {

class CudaRunner final : public KernelRunner {
 public:
  CudaRunner(Place place, GpuProperties gpu) : place_(place), gpu_(std::move(gpu)) {}
  CudaRunner(const CudaRunner&) = delete;
  CudaRunner& operator=(const CudaRunner&) = delete;
  ~CudaRunner() override { cudaStreamSynchronize(stream_.handle()); }  // After an error, work may be left.

  [[nodiscard]] Place place() const override { return place_; }
  [[nodiscard]] uint32_t multiprocessors() const override { return gpu_.multiprocessors; }

  std::byte* host_memory(size_t bytes) override { return host_.reserve(std::max(bytes, kLeastBytes)); }
  std::byte* device_memory(size_t bytes) override { return device_.reserve(std::max(bytes, kLeastBytes)); }

  void copy(void* to, const void* from, size_t bytes) override { stream_.copy(to, from, bytes); }
  void copy(HostView2d<uint64_t> to, DeviceView2d<uint64_t> from) override { copy_2d(to, from, stream_); }
  void zero(void* device_memory, size_t bytes) override { stream_.zero(device_memory, bytes); }
  StringBatchView upload(const StringBatch& strings) override { return strings.device_view(stream_); }

  void launch(const SearchLaunch& launch) override {
    with_search_kernel<GpuLanes>(launch.kind, [&]<class Kernel>() {
      launch_chain<Kernel>(launch.arguments, gpu_, stream_, launch.shared_key_bytes, launch.most_blocks);
    });
  }
  void launch(const FillArguments& arguments) override {
    launch_chain<FillKernel<GpuLanes>>(arguments, gpu_, stream_);
  }
  void launch(const ScanArguments& arguments) override {
    launch_chain<ScanKernel<GpuLanes>>(arguments, gpu_, stream_);
  }

  void wait() override { stream_.synchronize(); }

 private:
  static constexpr size_t kLeastBytes = size_t{2} << 20;  // Growing pinned memory stalls the whole GPU.

  Place place_;
  GpuProperties gpu_;
  Stream stream_;
  PinnedBuffer<std::byte> host_;
  DeviceBuffer<std::byte> device_;
};

}  // namespace

std::unique_ptr<KernelRunner> make_cuda_runner(Place place, const GpuProperties& gpu) {
  return std::make_unique<CudaRunner>(place, gpu);
}

}  // namespace warpdex
