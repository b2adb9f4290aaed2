// Worlds set up in ways that users have no need for, so that tests can run in every mode.
#ifndef ENTABLE_ENGINE_API_WORLD_ACCESS_H_
#define ENTABLE_ENGINE_API_WORLD_ACCESS_H_

#include "entable/world.h"

namespace entable::internal {

struct Tuning {
  // A page holds 2^page_shift rows: from 2 to 12.
  int page_shift = 12;
  // Components are sparse unless they say STORAGE ARCHETYPE.
  bool sparse_by_default = false;
  // Whether plans and archetype matches are kept between runs.
  bool keep_plans = true;
  // Whether the planner may read through an index. They are maintained either way.
  bool use_indexes = true;
  // Threads and per-page partials are used even for the smallest inputs.
  bool eager = false;
};

struct WorldAccess {
  static World Make(const Options& options, const Tuning& tuning);
  // A second handle to a world.
  static World Over(std::shared_ptr<Session> session) { return World(std::move(session)); }
  static Session& SessionOf(World& world);
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_WORLD_ACCESS_H_
