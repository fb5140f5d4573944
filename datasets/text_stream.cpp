#include "datasets/text_stream.hpp"

#include <unicode/ucnv.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>
#include <warpdex/errors.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <vector>

#include "base/ascii.hpp"

namespace warpdex {

// One step of the way from a file to text, with room to look ahead.
class ByteSource {
 public:
  ByteSource() = default;
  virtual ~ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;

  std::string_view peek(std::size_t size) {
    if (held() < size && !ended_) {
      ahead_.erase(0, std::exchange(used_, 0));
      const std::size_t before = ahead_.size();
      ahead_.resize(size);
      ahead_.resize(before + fill(std::span(ahead_).subspan(before)));
    }
    return std::string_view(ahead_).substr(used_, size);
  }

  // Whatever is ready, which is nothing only at the end.
  std::string_view peek_some() { return peek(held() > 0 ? held() : std::size_t{128} << 10); }

  void skip(std::size_t size) { used_ += size; }
  [[nodiscard]] std::size_t held() const { return ahead_.size() - used_; }

  std::size_t read(std::span<char> buffer) {
    const std::size_t copied = ahead_.copy(buffer.data(), buffer.size(), used_);
    skip(copied);
    return copied + fill(buffer.subspan(copied));
  }

 private:
  // Fills all of `buffer` unless the bytes end first.
  virtual std::size_t produce(std::span<char> buffer) = 0;

  std::size_t fill(std::span<char> buffer) {
    if (ended_ || buffer.empty()) return 0;
    const std::size_t size = produce(buffer);
    ended_ = size < buffer.size();
    return size;
  }

  std::string ahead_;
  std::size_t used_ = 0;
  bool ended_ = false;
};

namespace {

using Source = std::unique_ptr<ByteSource>;
using Converter = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

Converter open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  Converter converter(ucnv_open(encoding.c_str(), &status), ucnv_close);
  if (U_FAILURE(status)) {
    throw InputError(
        std::format("the encoding [{}] is unknown; names are like windows-1252 and utf-16le", encoding));
  }
  return converter;
}

class FileSource : public ByteSource {
 public:
  FileSource(const File& file, std::uint64_t& count) : file_(&file), count_(&count) {}

 private:
  std::size_t produce(std::span<char> buffer) override {
    const std::size_t size = file_->read(buffer);
    *count_ += size;
    return size;
  }

  const File* file_;
  std::uint64_t* count_;
};

// Streams may follow one another, as they do when compressed files are joined.
class Decompressor : public ByteSource {
 public:
  Decompressor(Source source, std::string name) : source_(std::move(source)), name_(std::move(name)) {}

 protected:
  // Takes from the front of both, and returns whether a stream ended there.
  virtual bool step(std::string_view& in, std::span<char>& out) = 0;

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(std::format("{}: cannot decompress it: {}", name_, cause));
  }

 private:
  std::size_t produce(std::span<char> buffer) final {
    std::span<char> out = buffer;
    while (!out.empty()) {
      const std::string_view ready = source_->peek_some();
      if (ready.empty() && between_streams_) break;
      std::string_view in = ready;
      const std::size_t room = out.size();
      between_streams_ = step(in, out);
      source_->skip(ready.size() - in.size());
      if (ready.empty() && out.size() == room && !between_streams_) fail("it is cut short");
    }
    return buffer.size() - out.size();
  }

  Source source_;
  std::string name_;
  bool between_streams_ = false;
};

class GzipSource : public Decompressor {
 public:
  GzipSource(Source source, std::string name) : Decompressor(std::move(source), std::move(name)) {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

 private:
  bool step(std::string_view& in, std::span<char>& out) override {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(in.data()));
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) fail(zError(status));
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    return status == Z_STREAM_END && inflateReset(&stream_) == Z_OK;
  }

  z_stream stream_{};
};

class ZstdSource : public Decompressor {
 public:
  using Decompressor::Decompressor;

 private:
  bool step(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer from{.src = in.data(), .size = in.size(), .pos = 0};
    ZSTD_outBuffer to{.dst = out.data(), .size = out.size(), .pos = 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      fail("its window is over 128 MiB; pipe it through zstd -dc --long=31");
    }
    if (ZSTD_isError(status) != 0) fail(ZSTD_getErrorName(status));
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    return status == 0;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class ConvertedSource : public ByteSource {
 public:
  ConvertedSource(Source source, std::string name, std::string encoding)
      : source_(std::move(source)),
        name_(std::move(name)),
        encoding_(std::move(encoding)),
        from_(open_converter(encoding_)) {
    UErrorCode status = U_ZERO_ERROR;
    ucnv_setToUCallBack(from_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  }

 private:
  std::size_t produce(std::span<char> buffer) override {
    char* out = buffer.data();
    UErrorCode status = U_ZERO_ERROR;
    for (bool is_last = false; !is_last && U_SUCCESS(status);) {
      const std::string_view ready = source_->peek_some();
      is_last = ready.empty();
      const char* in = ready.data();
      ucnv_convertEx(to_.get(), from_.get(), &out, buffer.data() + buffer.size(), &in, in + ready.size(),
                     pivot_.begin(), &pivot_read_, &pivot_written_, pivot_.end(), 0,
                     static_cast<UBool>(is_last), &status);
      source_->skip(in - ready.data());
    }
    line_ += std::count(buffer.data(), out, '\n');
    if (U_FAILURE(status) && status != U_BUFFER_OVERFLOW_ERROR) {
      throw InputError(std::format("{}, line {}: the text is not {}; name its encoding with --encoding",
                                   name_, line_, encoding_));
    }
    return out - buffer.data();
  }

  Source source_;
  std::string name_;
  std::string encoding_;
  Converter from_;
  Converter to_ = open_converter("UTF-8");
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
  std::uint64_t line_ = 1;
};

class LineFeedSource : public ByteSource {
 public:
  explicit LineFeedSource(Source source) : source_(std::move(source)) {}

 private:
  std::size_t produce(std::span<char> buffer) override {
    const std::size_t size = source_->read(buffer);
    std::ranges::replace(buffer.first(size), '\r', '\n');
    return size;
  }

  Source source_;
};

}  // namespace

TextStream::TextStream(File file, const std::string& encoding)
    : file_(std::move(file)),
      source_(std::make_unique<FileSource>(file_, bytes_from_file_)),
      is_regular_(file_.size() && file_.is_at_start()) {
  const ByteSource* const plain = source_.get();
  const std::string_view magic = peek(4);
  if (magic.starts_with("\x1F\x8B")) {
    source_ = std::make_unique<GzipSource>(std::move(source_), file_.path());
  } else if (magic == "\x28\xB5\x2F\xFD" || magic == "\x50\x2A\x4D\x18") {  // A frame, or a skippable one.
    source_ = std::make_unique<ZstdSource>(std::move(source_), file_.path());
  }

  const std::string_view start = peek(4);
  UErrorCode status = U_ZERO_ERROR;
  int32_t mark_size = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(start.data(), static_cast<int32_t>(start.size()), &mark_size, &status);
  const bool has_mark = marked != nullptr && std::string_view(marked) != "UTF-7";  // Its mark is plain ASCII.
  if (has_mark) skip(mark_size);
  const std::string name = has_mark ? marked : encoding;
  if (!name.empty() && ucnv_compareNames(name.c_str(), "UTF-8") != 0) {
    source_ = std::make_unique<ConvertedSource>(std::move(source_), file_.path(), name);
  }
  is_plain_ = source_.get() == plain;
}

TextStream::~TextStream() = default;

std::string_view TextStream::peek(std::size_t size) { return source_->peek(size); }

std::size_t TextStream::read(std::span<char> buffer) { return source_->read(buffer); }

void TextStream::skip(std::size_t size) { source_->skip(peek(size).size()); }

void TextStream::mend_line_ends() {
  constexpr std::size_t kSampleBytes = std::size_t{256} << 10;
  const std::string_view sample = peek(kSampleBytes);
  if (sample.contains('\n') || !trim(sample).contains('\r')) return;
  source_ = std::make_unique<LineFeedSource>(std::move(source_));
  is_plain_ = false;
}

std::uint64_t TextStream::file_position() const {
  return bytes_from_file_ - (is_plain_ ? source_->held() : 0);
}

std::string read_text(File file, std::size_t most_bytes) {
  constexpr std::size_t kAtOnce = std::size_t{64} << 10;
  TextStream stream(std::move(file), "");
  stream.mend_line_ends();
  std::string text;
  for (std::string_view piece; !(piece = stream.peek(kAtOnce)).empty(); stream.skip(piece.size())) {
    if (text.size() + piece.size() > most_bytes)
      throw InputError(
          std::format("{} is past the limit of {} bytes", stream.file().path().string(), most_bytes));
    text += piece;
  }
  return text;
}

void check_encoding(const std::string& encoding) {
  if (!encoding.empty()) open_converter(encoding);
}

}  // namespace warpdex
