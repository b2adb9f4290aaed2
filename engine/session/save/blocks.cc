#include "engine/session/save/blocks.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "storage/write/state_builder.h"

namespace entable::internal {
namespace {

constexpr std::string_view kSignature =
    "\x89"
    "ENTABLE\r\n\x1A\n";
constexpr std::size_t kBlockHeaderBytes = 24;
// Of either header, those that the checksum at its end covers.
constexpr std::size_t kCheckedBytes = 16;
constexpr std::size_t kMostBlockBytes = std::size_t{1} << 16;
constexpr std::size_t kBytesWorthWriting = std::size_t{1} << 18;
constexpr int kCompressionLevel = 1;

}  // namespace

std::uint64_t Checksum(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void AppendLittleEndian(std::string& out, std::uint64_t number, std::size_t bytes) {
  for (std::size_t i = 0; i < bytes; ++i) out += static_cast<char>(number >> (8 * i));
}

std::uint64_t FromLittleEndian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    number |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return number;
}

std::string FileHeader(FileKind kind) {
  std::string header(kSignature);
  AppendLittleEndian(header, kSaveFormatVersion, 2);
  AppendLittleEndian(header, static_cast<std::uint8_t>(kind), 2);
  AppendLittleEndian(header, Checksum(header), 8);
  return header;
}

BlockWriter::BlockWriter(ByteSink sink, FileKind kind)
    : sink_(sink),
      compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx),
      compressed_(ZSTD_compressBound(kMostBlockBytes)),
      output_(FileHeader(kind)) {
  if (compressor_ == nullptr) throw std::bad_alloc();
  chain_ = FromLittleEndian(std::string_view(output_).substr(kCheckedBytes));
}

void BlockWriter::Write(std::string_view bytes) {
  if (!sink_) content_ += std::exchange(bytes, {});
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kMostBlockBytes - content_.size());
    content_ += part;
    bytes.remove_prefix(part.size());
    if (content_.size() == kMostBlockBytes) EndBlock();
  }
}

void BlockWriter::WriteNumber(std::uint64_t number, std::size_t bytes) {
  std::string encoded;
  AppendLittleEndian(encoded, number, bytes);
  Write(encoded);
}

void BlockWriter::WriteText(std::string_view text) {
  WriteU32(text.size());
  WriteUtf8(text);
}

void BlockWriter::WriteUtf8(std::string_view text) {
  if (FindInvalidUtf8(text) != std::string_view::npos) {
    Fail(ErrorCode::invalid_argument, "the world cannot be saved: a text is not valid UTF-8");
  }
  Write(text);
}

void BlockWriter::EndBlock() {
  if (content_.empty() || !sink_) return;
  CheckInterrupt();
  const std::size_t size =
      ZSTD_compressCCtx(compressor_.get(), compressed_.data(), compressed_.size(), content_.data(),
                        content_.size(), kCompressionLevel);
  // There is room for any result, so only memory can be lacking.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  const bool pays = size < content_.size() - content_.size() / 8;
  Emit(content_.size(), pays ? std::string_view(compressed_.data(), size) : content_);
  content_.clear();
  if (output_.size() < kBytesWorthWriting) return;
  (*sink_)(output_);
  output_.clear();
}

void BlockWriter::Emit(std::size_t content_size, std::string_view stored) {
  const std::size_t start = output_.size();
  AppendLittleEndian(output_, content_size, 4);
  AppendLittleEndian(output_, stored.size(), 4);
  AppendLittleEndian(output_, Checksum(stored, 0), 8);
  chain_ = Checksum(std::string_view(output_).substr(start), chain_);
  AppendLittleEndian(output_, chain_, 8);
  output_ += stored;
}

void BlockWriter::Finish() {
  EndBlock();
  Emit(0, "");
  (*sink_)(output_);
}

BlockReader::BlockReader(ByteSource source)
    : source_(source), decompressor_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (decompressor_ == nullptr) throw std::bad_alloc();
  std::array<char, kFileHeaderBytes> bytes{};
  offset_ = source_(bytes);
  const std::string_view header(bytes.data(), offset_);
  RequireSound(!header.empty(), "it is empty");
  const std::string_view signature = header.substr(0, kSignature.size());
  RequireSound(kSignature.starts_with(signature), "it is not a saved Entable world");
  Fetch(std::span(bytes).subspan(offset_));
  chain_ = Checksum(header.substr(0, kCheckedBytes), 0);
  RequireSound(chain_ == FromLittleEndian(header.substr(kCheckedBytes)),
               "it is damaged: the checksum of its header is wrong");
  const std::uint64_t kind = FromLittleEndian(header.substr(kSignature.size() + 2, 2));
  const bool is_known = kind <= static_cast<std::uint8_t>(FileKind::kRecording);
  const std::uint64_t version =
      FromLittleEndian(header.substr(kSignature.size(), is_known ? 2 : 4));
  RequireSound(version != 0, "there is no format version 0");
  if (version > kSaveFormatVersion) {
    Fail(ErrorCode::unsupported,
         Concat("it has the newer format version ", version, ", and this release reads up to ",
                kSaveFormatVersion),
         {}, "open it with a later release of Entable");
  }
  version_ = static_cast<std::uint32_t>(version);
  kind_ = static_cast<FileKind>(kind);
}

void BlockReader::RequireKind(FileKind wanted) const {
  constexpr std::array kNames = {"a saved world", "a patch", "a recording"};
  RequireSound(kind_ == wanted, "it is ", kNames[static_cast<std::size_t>(kind_)], ", not ",
               kNames[static_cast<std::size_t>(wanted)]);
}

void BlockReader::ReadEach(absl::FunctionRef<void()> read, std::size_t most) {
  const std::uint32_t count = ReadU32();
  RequireSound(count <= most, "a list of ", count, " is too long");
  for (std::uint32_t i = 0; i < count; ++i) {
    CheckInterrupt();
    read();
  }
}

void BlockReader::Fetch(std::span<char> bytes) {
  if (bytes.empty()) return;
  const std::size_t count = source_(bytes);
  offset_ += count;
  RequireSound(count == bytes.size(), "it is truncated, after ", offset_, " bytes");
}

std::size_t BlockReader::FetchBlock() {
  CheckInterrupt();
  const std::uint64_t start = offset_;
  const auto require_checksum = [&](std::uint64_t actual, std::string_view expected) {
    RequireSound(actual == FromLittleEndian(expected),
                 "it is damaged: the checksum of the block at byte ", start, " is wrong");
  };
  std::array<char, kBlockHeaderBytes> bytes{};
  Fetch(bytes);
  const std::string_view header(bytes.data(), bytes.size());
  chain_ = Checksum(header.substr(0, kCheckedBytes), chain_);
  require_checksum(chain_, header.substr(kCheckedBytes));
  const std::size_t content_size = FromLittleEndian(header.substr(0, 4));
  const std::size_t stored_size = FromLittleEndian(header.substr(4, 4));
  RequireSound(content_size <= kMostBlockBytes && stored_size <= content_size, "the block at byte ",
               start, " is too large");
  stored_.resize(stored_size);
  Fetch(stored_);
  require_checksum(Checksum({stored_.data(), stored_size}, 0), header.substr(8, 8));
  return content_size;
}

void BlockReader::Unpack(std::span<char> content) {
  if (stored_.size() == content.size()) {
    std::ranges::copy(stored_, content.begin());
    return;
  }
  const std::size_t size = ZSTD_decompressDCtx(decompressor_.get(), content.data(), content.size(),
                                               stored_.data(), stored_.size());
  RequireSound(size == content.size(), "the block before byte ", offset_,
               " does not decompress to its size");
}

void BlockReader::Read(std::span<char> bytes) {
  while (true) {
    const std::size_t copied = unread_.copy(bytes.data(), bytes.size());
    unread_.remove_prefix(copied);
    bytes = bytes.subspan(copied);
    if (bytes.empty()) return;
    const std::size_t size = FetchBlock();
    RequireSound(size != 0, "its content ends too soon");
    if (size <= bytes.size()) {
      Unpack(bytes.first(size));
      bytes = bytes.subspan(size);
    } else {
      content_.resize(size);
      Unpack(content_);
      unread_ = {content_.data(), size};
    }
  }
}

std::uint64_t BlockReader::ReadNumber(std::size_t bytes) {
  std::array<char, 8> encoded{};
  Read({encoded.data(), bytes});
  return FromLittleEndian({encoded.data(), bytes});
}

bool BlockReader::ReadFlag() {
  const std::uint8_t flag = ReadU8();
  RequireSound(flag <= 1, "a flag is neither 0 nor 1");
  return flag != 0;
}

std::string_view BlockReader::ReadBytes(std::size_t size) {
  std::string_view text = unread_.substr(0, size);
  if (text.size() == size) {
    unread_.remove_prefix(size);
  } else {
    RequireSound(size <= kMaxTextBytes, "a text is too long");
    joined_.clear();
    while (joined_.size() < size) {
      const std::size_t done = joined_.size();
      joined_.resize(std::min(size, done + kMostBlockBytes));
      Read(std::span(joined_).subspan(done));
    }
    text = joined_;
  }
  return text;
}

std::string_view BlockReader::ReadUtf8(std::size_t size) {
  const std::string_view text = ReadBytes(size);
  RequireSound(FindInvalidUtf8(text) == std::string_view::npos, "a text is not valid UTF-8");
  return text;
}

bool BlockReader::AtEnd() {
  if (!unread_.empty() || has_ended_) return has_ended_;
  content_.resize(FetchBlock());
  Unpack(content_);
  unread_ = {content_.data(), content_.size()};
  return has_ended_ = unread_.empty();
}

void BlockReader::Finish() {
  RequireSound(AtEnd(), "its content goes on after the world's end");
  std::array<char, 1> extra{};
  RequireSound(source_(extra) == 0, "other bytes follow its end, at byte ", offset_);
}

}  // namespace entable::internal
