// The way between a World and its Session, for the library and its tests.
#ifndef ENTABLE_ENGINE_API_WORLD_ACCESS_H_
#define ENTABLE_ENGINE_API_WORLD_ACCESS_H_

#include "engine/session/tuning.h"
#include "entable/world.h"

namespace entable::internal {

struct WorldAccess {
  static World Make(const Options& options, const Tuning& tuning);
  // A second handle to a world.
  static World Over(std::shared_ptr<Session> session) { return World(std::move(session)); }
  static Session& SessionOf(World& world);
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_WORLD_ACCESS_H_
