// Ways to set a world up that users have no need for, so that tests can run in every mode.
#ifndef ENTABLE_ENGINE_SESSION_TUNING_H_
#define ENTABLE_ENGINE_SESSION_TUNING_H_

#include "engine/exec/execution.h"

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
  Fusing fusing = Fusing::kWhenItPays;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_TUNING_H_
