// Opening and reading files, and the errors of the file system.
#ifndef ENTABLE_ENGINE_FORMATS_FILE_ACCESS_H_
#define ENTABLE_ENGINE_FORMATS_FILE_ACCESS_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace entable::internal {

// A file that is open for reading. Only a regular one is opened: a pipe or a device may never end.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  int descriptor() const { return descriptor_; }
  // When it was opened.
  std::size_t size() const { return size_; }

 private:
  int descriptor_ = -1;
  std::size_t size_ = 0;
};

// The result has room for `spare` more bytes.
std::string ReadWholeFile(const std::string& path, std::size_t spare = 0);

// Fails if `path` is empty or holds a NUL, where the system would cut it short.
void CheckFilePath(std::string_view path);

// These fail with "cannot <verb> '<path>': <reason>". `mode` is a st_mode, `error` an errno.
void CheckRegularFile(std::string_view verb, std::string_view path, unsigned mode);
[[noreturn]] void FailFileAccess(std::string_view verb, std::string_view path, int error);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_FILE_ACCESS_H_
