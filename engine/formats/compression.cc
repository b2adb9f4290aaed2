#include "engine/formats/compression.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "common/assert.h"
#include "common/failure.h"
#include "common/interrupt.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

constexpr std::size_t kCodecPieceBytes = std::size_t{1} << 16;
constexpr int kGzipWindowBits = MAX_WBITS + 16;  // the 16 asks for gzip's header and checksum

// What one call of a codec did. It has taken what it read off its input.
struct CodecStep {
  std::size_t written = 0;
  bool ended = false;  // a member or frame
  const char* fault = nullptr;
};

// zlib keeps the address of its stream, so this never moves.
template <int (*kEnd)(z_streamp)>
class ZlibStream {
 public:
  ZlibStream() = default;
  ZlibStream(const ZlibStream&) = delete;
  ZlibStream& operator=(const ZlibStream&) = delete;
  ~ZlibStream() { kEnd(&stream_); }

  z_stream* get() { return &stream_; }

  CodecStep Run(int (*code)(z_streamp, int), int flush, std::string_view& in, std::span<char> out) {
    const std::size_t offered = std::min(in.size(), kCodecPieceBytes);
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(offered);
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int status = code(&stream_, flush);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    in.remove_prefix(offered - stream_.avail_in);
    const bool failed = status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR;
    return {out.size() - stream_.avail_out, status == Z_STREAM_END,
            failed ? zError(status) : nullptr};
  }

 private:
  z_stream stream_{};
};

class GzipDecoder {
 public:
  GzipDecoder() {
    if (inflateInit2(stream_.get(), kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }

  CodecStep Decode(std::string_view& in, std::span<char> out) {
    const CodecStep step = stream_.Run(inflate, Z_NO_FLUSH, in, out);
    if (step.ended) inflateReset(stream_.get());
    return step;
  }

 private:
  ZlibStream<inflateEnd> stream_;
};

class GzipEncoder {
 public:
  GzipEncoder() {
    constexpr int kUsualMemoryLevel = 8;
    if (deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindowBits,
                     kUsualMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }

  CodecStep Encode(std::string_view& in, std::span<char> out, bool finish) {
    return stream_.Run(deflate, finish ? Z_FINISH : Z_NO_FLUSH, in, out);
  }

 private:
  ZlibStream<deflateEnd> stream_;
};

template <typename Code>
CodecStep RunZstd(std::string_view& in, std::span<char> out, Code code) {
  ZSTD_inBuffer input = {in.data(), std::min(in.size(), kCodecPieceBytes), 0};
  ZSTD_outBuffer output = {out.data(), out.size(), 0};
  const std::size_t status = code(&output, &input);
  if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  in.remove_prefix(input.pos);
  return {output.pos, status == 0, ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
}

class ZstdDecoder {
 public:
  ZstdDecoder() {
    if (context_ == nullptr) throw std::bad_alloc();
  }

  // Its window takes memory only as it fills, so the copy in it is no larger than the content.
  CodecStep Decode(std::string_view& in, std::span<char> out) {
    const CodecStep step = RunZstd(in, out, [&](ZSTD_outBuffer* output, ZSTD_inBuffer* input) {
      return ZSTD_decompressStream(context_.get(), output, input);
    });
    if (window_bytes_ < ZSTD_sizeof_DCtx(context_.get())) {
      window_.Add(step.written);
      window_bytes_ += step.written;
    }
    return step;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  Reservation window_;
  std::size_t window_bytes_ = 0;
};

class ZstdEncoder {
 public:
  ZstdEncoder() {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  }

  CodecStep Encode(std::string_view& in, std::span<char> out, bool finish) {
    return RunZstd(in, out, [&](ZSTD_outBuffer* output, ZSTD_inBuffer* input) {
      return ZSTD_compressStream2(context_.get(), output, input,
                                  finish ? ZSTD_e_end : ZSTD_e_continue);
    });
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

template <typename Decoder>
std::string DecodeAll(std::string_view name, std::string_view in, Reservation& memory) {
  Decoder decoder;
  std::vector<char> piece(kCodecPieceBytes);
  std::string content;
  // Tapes and some archivers pad a file with zeros.
  for (bool ended = false; !ended || in.find_first_not_of('\0') != std::string_view::npos;) {
    CheckInterrupt();
    const std::size_t unread = in.size();
    const CodecStep step = decoder.Decode(in, piece);
    ended = step.ended;
    if (step.fault != nullptr) {
      Fail(ErrorCode::bad_file, Concat(name, " cannot be unpacked: ", step.fault), {},
           "it may be damaged; try gzip -d or zstd -d on it");
    }
    if (!ended && step.written == 0 && in.size() == unread) {
      Fail(ErrorCode::bad_file, Concat(name, " cannot be unpacked: it is cut short"));
    }
    const bool moves = content.size() + step.written > content.capacity();
    const Reservation old_copy(moves ? content.size() : 0);
    memory.Add(step.written);
    content.append(piece.data(), step.written);
  }
  return content;
}

template <typename Encoder>
void EncodeAll(ByteSink sink, absl::FunctionRef<void(ByteSink)> write) {
  Encoder encoder;
  std::vector<char> piece(kCodecPieceBytes);
  const auto encode = [&](std::string_view& in, bool finish) {
    CheckInterrupt();
    const CodecStep step = encoder.Encode(in, piece, finish);
    if (step.fault != nullptr) Fail(ErrorCode::internal, Concat("cannot compress: ", step.fault));
    sink({piece.data(), step.written});
    return step.ended;
  };
  write([&](std::string_view in) {
    while (!in.empty()) encode(in, false);
  });
  std::string_view nothing;
  for (bool ended = false; !ended;) ended = encode(nothing, true);
}

}  // namespace

Compression CompressionOf(std::string_view bytes) {
  if (bytes.starts_with("\x1F\x8B")) return Compression::kGzip;
  // pzstd begins with a frame to be skipped.
  const bool is_zstd = bytes.starts_with("\x28\xB5\x2F\xFD") || bytes.starts_with("P*M\x18");
  return is_zstd ? Compression::kZstd : Compression::kNone;
}

std::string Decompress(std::string_view name, std::string_view bytes, Reservation& memory) {
  ENTABLE_ASSERT(CompressionOf(bytes) != Compression::kNone);
  return CompressionOf(bytes) == Compression::kGzip ? DecodeAll<GzipDecoder>(name, bytes, memory)
                                                    : DecodeAll<ZstdDecoder>(name, bytes, memory);
}

void Compress(Compression compression, ByteSink sink, absl::FunctionRef<void(ByteSink)> write) {
  switch (compression) {
    case Compression::kNone:
      return write(sink);
    case Compression::kGzip:
      return EncodeAll<GzipEncoder>(sink, write);
    case Compression::kZstd:
      return EncodeAll<ZstdEncoder>(sink, write);
  }
}

}  // namespace entable::internal
