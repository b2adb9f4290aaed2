// For the project's own tools. This is not part of the API, and may change.
#ifndef ENTABLE_DETAIL_FILE_BAN_H_
#define ENTABLE_DETAIL_FILE_BAN_H_

#include "entable/world.h"

namespace entable::internal {

// While one exists, the world's SQL may not reach files. Copies made meanwhile never may. If the
// world could before, it also refuses to load SQL that might do so afterwards.
class FileBan {
 public:
  explicit FileBan(World& world);
  FileBan(const FileBan&) = delete;
  FileBan& operator=(const FileBan&) = delete;
  ~FileBan();

 private:
  Session& session_;
  bool allowed_before_;
  bool returned_before_;
};

}  // namespace entable::internal

#endif  // ENTABLE_DETAIL_FILE_BAN_H_
