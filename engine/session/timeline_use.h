// Tells whether the moments that a plan reads with AS OF still have the schemas it was bound to.
// Other plans outlast any SNAPSHOT or RESTORE.
#ifndef ENTABLE_ENGINE_SESSION_TIMELINE_USE_H_
#define ENTABLE_ENGINE_SESSION_TIMELINE_USE_H_

#include <cstdint>
#include <optional>

#include "planner/statement_plan.h"
#include "storage/state/timeline.h"

namespace entable::internal {

class TimelineUse {
 public:
  TimelineUse(const StatementPlan& plan, const Timeline& timeline);

  bool Holds(const Timeline& timeline) const {
    return !version_ || *version_ == timeline.version();
  }

 private:
  std::optional<std::uint64_t> version_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_TIMELINE_USE_H_
