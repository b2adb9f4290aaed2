#include "entable/detail/file_ban.h"

#include <utility>

#include "engine/api/world_access.h"
#include "engine/session/session.h"

namespace entable::internal {

FileBan::FileBan(World& world)
    : session_(WorldAccess::SessionOf(world)),
      allowed_before_(std::exchange(session_.options.allow_files, false)) {}

FileBan::~FileBan() { session_.options.allow_files = allowed_before_; }

}  // namespace entable::internal
