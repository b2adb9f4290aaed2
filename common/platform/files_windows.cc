#ifdef _WIN32

#include <windows.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "common/interrupt.h"
#include "common/platform/files.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

// As on POSIX, an open file may be read, renamed and replaced.
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::size_t kLargestTransfer = std::size_t{1} << 24;

HANDLE HandleOf(NativeFile file) { return reinterpret_cast<HANDLE>(file); }

std::wstring Widen(std::string_view path) {
  std::wstring wide(path.size(), 0);
  const int size = static_cast<int>(path.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, path.data(), size, wide.data(), size));
  return wide;
}

[[noreturn]] void FailWithLastError(std::string_view verb, std::string_view path) {
  const std::error_condition error =
      std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  FailFileAccess(verb, path, error.category() == std::generic_category() ? error.value() : EIO);
}

NativeFile Open(const std::string& path, DWORD access, DWORD disposition) {
  return reinterpret_cast<NativeFile>(CreateFileW(Widen(path).c_str(), access, kShareAll, nullptr,
                                                  disposition, FILE_ATTRIBUTE_NORMAL, nullptr));
}

// kNoFile if there is none.
NativeFile OpenRegularFile(std::string_view verb, const std::string& path, DWORD access) {
  CheckFilePath(path);
  const DWORD attributes = GetFileAttributesW(Widen(path).c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
    FailSpecialFile(verb, path, SpecialFile::kDirectory);
  const NativeFile file = Open(path, access, OPEN_EXISTING);
  if (file == kNoFile && GetLastError() != ERROR_FILE_NOT_FOUND) FailWithLastError(verb, path);
  const DWORD type = file == kNoFile ? FILE_TYPE_DISK : GetFileType(HandleOf(file));
  if (type == FILE_TYPE_DISK) return file;
  CloseHandle(HandleOf(file));
  FailSpecialFile(verb, path, type == FILE_TYPE_PIPE ? SpecialFile::kPipe : SpecialFile::kDevice);
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : path_(path), file_(OpenRegularFile("read", path, GENERIC_READ)) {
  if (file_ == kNoFile) FailFileAccess("read", path, ENOENT);
  if (LARGE_INTEGER size; GetFileSizeEx(HandleOf(file_), &size))
    size_ = static_cast<std::uint64_t>(size.QuadPart);
}

InputFile::~InputFile() { CloseHandle(HandleOf(file_)); }

std::size_t InputFile::ReadAt(std::uint64_t offset, std::span<char> bytes) const {
  std::size_t done = 0;
  for (DWORD count = 1; count != 0 && done < bytes.size(); done += count) {
    OVERLAPPED place = {};
    place.Offset = static_cast<DWORD>(offset + done);
    place.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
    const auto wanted = static_cast<DWORD>(std::min(bytes.size() - done, kLargestTransfer));
    if (!ReadFile(HandleOf(file_), bytes.data() + done, wanted, &count, &place) &&
        GetLastError() != ERROR_HANDLE_EOF)
      FailWithLastError("read", path_);
  }
  return done;
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)), target_(path_) {
  if (const NativeFile old = OpenRegularFile("write", path_, GENERIC_WRITE); old != kNoFile)
    CloseHandle(HandleOf(old));
  directory_ = path_.substr(0, path_.find_last_of("/\\:") + 1);
  for (unsigned attempt = 0; file_ == kNoFile; ++attempt) {
    temporary_ =
        Concat(directory_, ".entable-", std::uint64_t{GetCurrentProcessId()}, '-', attempt, ".tmp");
    file_ = Open(temporary_, GENERIC_WRITE, CREATE_NEW);
    if (file_ == kNoFile && GetLastError() != ERROR_FILE_EXISTS) FailWithLastError("write", path_);
  }
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) DeleteFileW(Widen(temporary_).c_str());
  CloseHandle(HandleOf(file_));
}

void AtomicFile::Write(std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    CheckInterrupt();
    const auto wanted = static_cast<DWORD>(std::min(bytes.size(), kLargestTransfer));
    if (!WriteFile(HandleOf(file_), bytes.data(), wanted, &count, nullptr))
      FailWithLastError("write", path_);
  }
}

void AtomicFile::Sync() {
  if (!FlushFileBuffers(HandleOf(file_))) FailWithLastError("write", path_);
}

void AtomicFile::Commit() {
  Sync();
  if (!MoveFileExW(Widen(temporary_).c_str(), Widen(target_).c_str(),
                   MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
    FailWithLastError("write", path_);
  temporary_.clear();
}

}  // namespace entable::internal

#endif  // _WIN32
