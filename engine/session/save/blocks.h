// The outer layer of a saved world: a header, then a stream of bytes cut into blocks, each
// compressed and checksummed. docs/saving.md gives the layout.
//
// Both sides hold one block at a time. No byte is used before its checksum has been verified, and
// the reader allocates only for bytes that have arrived, whatever a length claims.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_BLOCKS_H_
#define ENTABLE_ENGINE_SESSION_SAVE_BLOCKS_H_

#include <zstd.h>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "common/limits.h"
#include "common/memory.h"

namespace entable::internal {

inline constexpr std::uint32_t kSaveFormatVersion = 2;

// In a header these are numbered from 0.
enum class FileKind : std::uint8_t { kWorld, kPatch, kRecording };
inline constexpr std::size_t kFileHeaderBytes = 24;
std::string FileHeader(FileKind kind);

// XXH3's.
std::uint64_t Checksum(std::string_view bytes, std::uint64_t seed = 0);
void AppendLittleEndian(std::string& out, std::uint64_t number, std::size_t bytes);
std::uint64_t FromLittleEndian(std::string_view bytes);

using ByteSink = absl::FunctionRef<void(std::string_view)>;
// Fills the span and returns its size, or less at the end.
using ByteSource = absl::FunctionRef<std::size_t(std::span<char>)>;

class BlockWriter {
 public:
  explicit BlockWriter(ByteSink sink, FileKind kind = FileKind::kWorld);
  // One that makes no blocks, and only keeps its content().
  BlockWriter() : compressor_(nullptr, ZSTD_freeCCtx) {}

  const std::string& content() const { return content_; }

  void Write(std::string_view bytes);
  void WriteU8(std::uint8_t number) { WriteNumber(number, 1); }
  void WriteU32(std::size_t number) { WriteNumber(number, 4); }
  void WriteU64(std::uint64_t number) { WriteNumber(number, 8); }
  void WriteFlag(bool flag) { WriteU8(flag ? 1 : 0); }
  void WriteText(std::string_view text);
  // The bytes of a text without their length. Fails on what the reader would refuse.
  void WriteUtf8(std::string_view text);
  // A count, and then each item.
  template <typename Range, typename WriteItem>
  void WriteEach(const Range& items, const WriteItem& write) {
    WriteU32(std::size(items));
    for (const auto& item : items) write(item);
  }

  // Bytes of one kind compress best by themselves.
  void EndBlock();
  void Finish();

 private:
  void WriteNumber(std::uint64_t number, std::size_t bytes);
  void Emit(std::size_t content_size, std::string_view stored);

  std::optional<ByteSink> sink_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor_;
  std::uint64_t chain_ = 0;
  std::string content_;
  Array<char> compressed_;
  std::string output_;
};

// Fails with ErrorCode::bad_file, or ErrorCode::unsupported for a later version. A message says
// what is wrong, and not with which file.
class BlockReader {
 public:
  explicit BlockReader(ByteSource source);

  std::uint32_t version() const { return version_; }
  FileKind kind() const { return kind_; }
  void RequireKind(FileKind wanted) const;

  void Read(std::span<char> bytes);
  std::uint8_t ReadU8() { return static_cast<std::uint8_t>(ReadNumber(1)); }
  std::uint32_t ReadU32() { return static_cast<std::uint32_t>(ReadNumber(4)); }
  std::uint64_t ReadU64() { return ReadNumber(8); }
  bool ReadFlag();
  std::string ReadText() { return std::string(ReadUtf8(ReadU32())); }
  // These are good until the next call.
  std::string_view ReadBytes(std::size_t size);
  std::string_view ReadUtf8(std::size_t size);
  // Calls `read` as often as a count says.
  void ReadEach(absl::FunctionRef<void()> read, std::size_t most = kMaxRows);

  bool AtEnd();
  // Fails unless the content and the source end here.
  void Finish();

 private:
  std::uint64_t ReadNumber(std::size_t bytes);
  void Fetch(std::span<char> bytes);
  // Returns the size of the block's content, which is 0 for the last.
  std::size_t FetchBlock();
  void Unpack(std::span<char> content);

  ByteSource source_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decompressor_;
  std::uint64_t chain_ = 0;
  std::uint64_t offset_ = 0;
  std::uint32_t version_ = 0;
  FileKind kind_ = FileKind::kWorld;
  bool has_ended_ = false;
  Array<char> stored_;
  Array<char> content_;
  std::string_view unread_;  // of content_
  std::string joined_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_BLOCKS_H_
