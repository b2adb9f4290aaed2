#include "common/platform/files.h"

#include <algorithm>
#include <limits>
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

void FailSpecialFile(std::string_view verb, std::string_view path, SpecialFile kind) {
  if (kind == SpecialFile::kDirectory) FailOnPath(verb, path, "it is a directory");
  FailOnPath(verb, path, kind == SpecialFile::kPipe ? "it is a pipe" : "it is a device or a socket",
             "use a regular file");
}

void FailFileAccess(std::string_view verb, std::string_view path, int error) {
  FailOnPath(verb, path, std::generic_category().message(error),
             path.starts_with('~') ? "~ is not expanded: write the path in full" : "");
}

std::string ReadWholeFile(const std::string& path, std::size_t spare) {
  constexpr std::size_t kSmallestRead = 4096;
  constexpr std::size_t kLargestRead = std::size_t{1} << 20;
  const InputFile file(path);
  const auto expected = static_cast<std::size_t>(
      std::min<std::uint64_t>(file.size(), std::numeric_limits<std::size_t>::max() / 2));
  const Reservation memory(expected);
  std::string bytes;
  bytes.reserve(expected + kSmallestRead + spare);
  while (true) {
    CheckInterrupt();
    const std::size_t done = bytes.size();
    const std::size_t step =
        std::clamp(expected - std::min(done, expected), kSmallestRead, kLargestRead);
    bytes.resize(done + step);
    const std::size_t count = file.ReadAt(done, std::span(bytes).subspan(done));
    bytes.resize(done + count);
    if (count == 0) return bytes;
  }
}

}  // namespace entable::internal
