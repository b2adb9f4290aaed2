#include "entable/detail/file_ban.h"

#include "engine/api/world_access.h"
#include "engine/session/session.h"

namespace entable::internal {

FileBan::FileBan(World& world)
    : session_(WorldAccess::SessionOf(world)),
      allowed_before_(session_.AllowFiles(false)),
      returned_before_(session_.NoteFilesReturn(allowed_before_)) {}

FileBan::~FileBan() {
  session_.AllowFiles(allowed_before_);
  session_.NoteFilesReturn(returned_before_);
}

}  // namespace entable::internal
