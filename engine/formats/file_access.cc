#include "engine/formats/file_access.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/reservation.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

[[noreturn]] void FailOnPath(std::string_view verb, std::string_view path, std::string_view reason,
                             std::string hint = {}) {
  constexpr std::size_t kLongestPathShown = 300;
  Fail(ErrorCode::io,
       Concat("cannot ", verb, " '", Abbreviate(path, kLongestPathShown), "': ", reason), {},
       std::move(hint));
}

}  // namespace

void CheckFilePath(std::string_view path) {
  if (path.empty()) Fail(ErrorCode::io, "the file name is empty");
  if (path.find('\0') != std::string_view::npos) {
    Fail(ErrorCode::io, "a file name cannot hold a NUL character");
  }
}

void CheckRegularFile(std::string_view verb, std::string_view path, unsigned mode) {
  if (S_ISREG(mode)) return;
  if (S_ISDIR(mode)) FailOnPath(verb, path, "it is a directory");
  FailOnPath(verb, path, S_ISFIFO(mode) ? "it is a pipe" : "it is a device or a socket",
             "use a regular file");
}

void FailFileAccess(std::string_view verb, std::string_view path, int error) {
  FailOnPath(verb, path, std::generic_category().message(error),
             path.starts_with('~') ? "~ is not expanded: write the path in full" : "");
}

InputFile::InputFile(const std::string& path) {
  CheckFilePath(path);
  // Merely opening a device can have effects, so look first.
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) FailFileAccess("read", path, errno);
  CheckRegularFile("read", path, status.st_mode);
  size_ = static_cast<std::size_t>(status.st_size);
  descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor_ < 0) FailFileAccess("read", path, errno);
}

InputFile::~InputFile() { ::close(descriptor_); }

std::string ReadWholeFile(const std::string& path, std::size_t spare) {
  constexpr std::size_t kSmallestRead = 4096;
  constexpr std::size_t kLargestRead = std::size_t{1} << 20;
  const InputFile file(path);
  const std::size_t expected = file.size();
  const Reservation memory(expected);
  std::string bytes;
  bytes.reserve(expected + kSmallestRead + spare);
  while (true) {
    CheckInterrupt();
    const std::size_t done = bytes.size();
    const std::size_t step =
        std::clamp(expected - std::min(done, expected), kSmallestRead, kLargestRead);
    bytes.resize(done + step);
    const ssize_t count = ::read(file.descriptor(), bytes.data() + done, step);
    if (count < 0 && errno != EINTR) FailFileAccess("read", path, errno);
    bytes.resize(done + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (count == 0) return bytes;
  }
}

}  // namespace entable::internal
