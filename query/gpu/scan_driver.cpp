#include "query/gpu/scan_driver.hpp"

#include <algorithm>
#include <cstring>

#include "query/gpu/kernels.hpp"

namespace warpdex {

// The number of matches is not known beforehand, so a scan that finds too many runs again with room for them.
void scan_on_gpu(ScanBatch& batch, const GpuProperties& gpu, Staging& staging) {
  constexpr uint64_t kUsualMatches = 4096;
  const GpuScope scope(gpu.ordinal);
  const Stream& stream = staging.stream();
  const uint32_t begin = std::ranges::min(batch.patterns, {}, &Pattern::lower).lower;
  const uint32_t end = std::ranges::max(batch.patterns, {}, &Pattern::upper).upper;
  const StringBatchView texts = batch.texts.device_view(stream);
  for (uint64_t capacity = std::min(kUsualMatches * batch.patterns.size(), batch.most_matches);;) {
    Layout layout;
    const size_t claimed = layout.add<uint32_t>(1);
    const size_t found = layout.add<uint64_t>(1);
    const size_t patterns = layout.add<Pattern>(batch.patterns.size());
    std::byte* host = staging.host(layout.size());
    const size_t matches = layout.add<PatternMatch>(capacity);
    std::byte* device = staging.device(layout.size());
    std::memset(host, 0, patterns);
    std::ranges::copy(std::as_bytes(std::span(batch.patterns)), host + patterns);
    stream.copy(device, host, matches);
    kernels().scan(
        ScanArguments{.chain = {at<uint32_t>(device, claimed), divide_up(end - begin, kScannedTerms)},
                      .begin = begin,
                      .end = end,
                      .vocabulary = batch.vocabulary,
                      .signatures = batch.signatures,
                      .patterns = at<Pattern>(device, patterns),
                      .texts = texts,
                      .found = at<uint64_t>(device, found),
                      .matches = at<PatternMatch>(device, matches),
                      .capacity = capacity},
        gpu, stream);
    stream.copy(host + found, device + found, sizeof(uint64_t));
    stream.synchronize();
    const uint64_t count = *at<uint64_t>(host, found);
    if (count > batch.most_matches) throw TooManyExpansions();
    if (count <= std::exchange(capacity, count)) {
      batch.matches.resize(count);
      stream.copy(batch.matches.data(), device + matches, count * sizeof(PatternMatch));
      stream.synchronize();
      return;
    }
  }
}

}  // namespace warpdex
