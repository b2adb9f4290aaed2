// Reading a file, and replacing one wholly or not at all. Paths are UTF-8.
//
// Only regular files are opened: a pipe or a device may never end. Failures are ErrorCode::io.
#ifndef ENTABLE_COMMON_PLATFORM_FILES_H_
#define ENTABLE_COMMON_PLATFORM_FILES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace entable::internal {

// A descriptor, or a HANDLE.
using NativeFile = std::intptr_t;
inline constexpr NativeFile kNoFile = -1;

class InputFile {
 public:
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  // When it was opened.
  std::uint64_t size() const { return size_; }
  // Fills the span and returns its size, or less at the end.
  std::size_t ReadAt(std::uint64_t offset, std::span<char> bytes) const;

 private:
  std::string path_;
  NativeFile file_ = kNoFile;
  std::uint64_t size_ = 0;
};

// The result has room for `spare` more bytes.
std::string ReadWholeFile(const std::string& path, std::size_t spare = 0);

// Bytes go to a temporary file beside the target, which Commit syncs and renames. Until then the
// old file is untouched, whatever fails. On POSIX a symbolic link is followed, permissions are
// kept, and so are the owner and the group where the process may set them.
class AtomicFile {
 public:
  // Fails if `path` exists and is not a regular file that may be written, or is an open stream.
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  // Removes the temporary file unless it was committed.
  ~AtomicFile();

  // Not buffered. After Commit it appends to the target.
  void Write(std::string_view bytes);
  void Sync();
  void Commit();

 private:
  std::string path_;  // as the user gave it
  std::string target_;
  std::string directory_;
  std::string temporary_;
  NativeFile file_ = kNoFile;
};

// Fails if `path` is empty or holds a NUL, where the system would cut it short.
void CheckFilePath(std::string_view path);

// These fail with "cannot <verb> '<path>': <reason>". `error` is an errno.
enum class SpecialFile : std::uint8_t { kDirectory, kPipe, kDevice };
[[noreturn]] void FailSpecialFile(std::string_view verb, std::string_view path, SpecialFile kind);
[[noreturn]] void FailFileAccess(std::string_view verb, std::string_view path, int error);

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_PLATFORM_FILES_H_
