#include "device/launch.cuh"
#include "tests/codecs/decode_kernel.hpp"

namespace warpdex::testing {

template <class Codec>
void decode_on_gpu(const DecodeArguments& arguments, const Stream& stream) {
  launch_chain<DecodeKernel<GpuLanes, Codec>>(arguments, gpu_properties(0), stream);
}

template void decode_on_gpu<DocumentCodec>(const DecodeArguments&, const Stream&);
template void decode_on_gpu<FrequencyCodec>(const DecodeArguments&, const Stream&);

}  // namespace warpdex::testing
