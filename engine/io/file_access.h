// Reading a whole file, and the errors of the file system.
#ifndef ENTABLE_ENGINE_IO_FILE_ACCESS_H_
#define ENTABLE_ENGINE_IO_FILE_ACCESS_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace entable::internal {

// Only a regular file is read: a pipe or a device may never end. The result has room for `spare`
// more bytes.
std::string ReadWholeFile(const std::string& path, std::size_t spare = 0);

// Fails if `path` is empty or holds a NUL, where the system would cut it short.
void CheckFilePath(std::string_view path);

// These fail with "cannot <verb> '<path>': <reason>". `mode` is a st_mode, `error` an errno.
void CheckRegularFile(std::string_view verb, std::string_view path, unsigned mode);
[[noreturn]] void FailFileAccess(std::string_view verb, std::string_view path, int error);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_IO_FILE_ACCESS_H_
