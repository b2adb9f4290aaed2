// Replaces a file wholly or not at all.
//
// Bytes go to a temporary file beside the target, which Commit() syncs and renames. Until then the
// old file is untouched, whatever fails. A symbolic link is followed. Permissions are kept, and so
// are the owner and the group where the process may set them.
#ifndef ENTABLE_ENGINE_FORMATS_ATOMIC_FILE_H_
#define ENTABLE_ENGINE_FORMATS_ATOMIC_FILE_H_

#include <string>
#include <string_view>

namespace entable::internal {

class AtomicFile {
 public:
  // Fails if `path` exists and is not a regular file that may be written, or is an open stream.
  explicit AtomicFile(std::string path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  // Removes the temporary file unless it was committed.
  ~AtomicFile();

  // Not buffered.
  void Write(std::string_view bytes);
  void Commit();
  // The same, but the file stays open for more to be appended.
  void Publish();
  void Sync();

 private:
  std::string path_;  // as the user gave it
  std::string target_;
  std::string directory_;
  std::string temporary_;
  int file_ = -1;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_ATOMIC_FILE_H_
