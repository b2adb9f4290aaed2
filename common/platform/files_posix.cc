#ifndef _WIN32

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "common/failure.h"
#include "common/interrupt.h"
#include "common/platform/files.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

int DescriptorOf(NativeFile file) { return static_cast<int>(file); }

void CheckRegularFile(std::string_view verb, std::string_view path, mode_t mode) {
  using enum SpecialFile;
  if (!S_ISREG(mode))
    FailSpecialFile(verb, path, S_ISDIR(mode) ? kDirectory : S_ISFIFO(mode) ? kPipe : kDevice);
}

// Renaming over a file that is open would drop what it holds, and all that is written to it later.
[[noreturn]] void FailOnOpenStream(const std::string& path) {
  Fail(ErrorCode::io,
       Concat("cannot write '", Abbreviate(path, 300), "': it is a stream that is already open"),
       {}, "name another file; the command prints results with --format csv or --format json");
}

// Such as /proc/self/fd/1, to which /dev/stdout leads.
bool IsLinkToDescriptor(const std::filesystem::path& link) {
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::canonical(link.parent_path(), ignored);
  return folder.native().starts_with("/proc/") && folder.filename() == "fd";
}

bool IsStandardOutputOrError(const struct stat& file) {
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream{};
    if (::fstat(descriptor, &stream) != 0) continue;
    if (stream.st_dev == file.st_dev && stream.st_ino == file.st_ino) return true;
  }
  return false;
}

// Only root may give a file away, but any member of a group may keep that.
void KeepOwner(int file, const struct stat& old) {
  if (::fchown(file, old.st_uid, old.st_gid) == 0) return;
  [[maybe_unused]] const int kept_group = ::fchown(file, static_cast<uid_t>(-1), old.st_gid);
}

// Unlike std::filesystem::canonical, this follows a link to a file that is not there yet.
std::filesystem::path FollowSymbolicLinks(const std::string& path) {
  constexpr int kMostLinks = 40;
  std::filesystem::path target = path;
  for (int i = 0; i < kMostLinks; ++i) {
    std::error_code not_a_link;
    const std::filesystem::path next = std::filesystem::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    if (IsLinkToDescriptor(target)) FailOnOpenStream(path);
    target = target.parent_path() / next;
  }
  FailFileAccess("write", path, ELOOP);
}

// Makes a rename last. Some file systems cannot, and the new file is in place either way.
void SyncDirectory(const std::string& path) {
  const int directory = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return;
  ::fsync(directory);
  ::close(directory);
}

}  // namespace

InputFile::InputFile(const std::string& path) : path_(path) {
  CheckFilePath(path);
  // Merely opening a device can have effects, so look first.
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) FailFileAccess("read", path, errno);
  CheckRegularFile("read", path, status.st_mode);
  size_ = static_cast<std::uint64_t>(status.st_size);
  file_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file_ < 0) FailFileAccess("read", path, errno);
}

InputFile::~InputFile() { ::close(DescriptorOf(file_)); }

std::size_t InputFile::ReadAt(std::uint64_t offset, std::span<char> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = ::pread(DescriptorOf(file_), bytes.data() + done, bytes.size() - done,
                                  static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) FailFileAccess("read", path_, errno);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  CheckFilePath(path_);
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (!exists && errno != ENOENT) FailFileAccess("write", path_, errno);
  if (exists) {
    CheckRegularFile("write", path_, old.st_mode);
    if (IsStandardOutputOrError(old)) FailOnOpenStream(path_);
    if (::access(path_.c_str(), W_OK) != 0) FailFileAccess("write", path_, errno);
  }
  const std::filesystem::path target = FollowSymbolicLinks(path_);
  target_ = target.string();
  directory_ = target.has_parent_path() ? target.parent_path().string() : ".";

  const mode_t permissions = exists ? old.st_mode & 0777 : 0666;
  for (unsigned attempt = 0; file_ < 0; ++attempt) {
    temporary_ = Concat(directory_, "/.entable-", ::getpid(), '-', attempt, ".tmp");
    file_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (file_ < 0 && errno != EEXIST) FailFileAccess("write", path_, errno);
  }
  if (!exists) return;
  KeepOwner(DescriptorOf(file_), old);
  ::fchmod(DescriptorOf(file_), permissions);  // the umask may have cleared some
}

AtomicFile::~AtomicFile() {
  if (file_ >= 0) ::close(DescriptorOf(file_));
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    CheckInterrupt();
    const ssize_t count = ::write(DescriptorOf(file_), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) FailFileAccess("write", path_, errno);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void AtomicFile::Commit() {
  Sync();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) FailFileAccess("write", path_, errno);
  temporary_.clear();
  SyncDirectory(directory_);
}

void AtomicFile::Sync() {
  if (::fsync(DescriptorOf(file_)) != 0) FailFileAccess("write", path_, errno);
}

}  // namespace entable::internal

#endif  // _WIN32
