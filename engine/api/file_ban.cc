#include "entable/detail/file_ban.h"

#include <memory>
#include <utility>

#include "engine/api/world_access.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

// A const member cannot be assigned to, but a new object may take its place.
void ReplaceOptions(Session& session, Options&& options) noexcept {
  auto* place = const_cast<Options*>(&session.options);
  std::destroy_at(place);
  std::construct_at(place, std::move(options));
}

}  // namespace

FileBan::FileBan(World& world)
    : session_(WorldAccess::SessionOf(world)), before_(session_.options) {
  Options banned = before_;
  banned.allow_files = false;
  ReplaceOptions(session_, std::move(banned));
}

FileBan::~FileBan() { ReplaceOptions(session_, std::move(before_)); }

}  // namespace entable::internal
