// Keeps the change logs in step with one Edit. The Plan calls come after the Edit's own, read the
// rows as they still are, and reserve; Apply cannot fail. An untracked component costs one test.
#ifndef ENTABLE_STORAGE_WRITE_LOG_UPDATE_H_
#define ENTABLE_STORAGE_WRITE_LOG_UPDATE_H_

#include <span>
#include <vector>

#include "common/memory.h"
#include "storage/state/state.h"
#include "storage/write/field_write.h"

namespace entable::internal {

class LogUpdate {
 public:
  LogUpdate(State& state, std::span<const Entity> ids) : state_(&state), ids_(ids) {}

  // As for Store::Change. The ids of a spawn are not alive yet, and so have nothing.
  void Plan(std::span<const ComponentId> add, std::span<const ComponentId> remove,
            std::span<const FieldWrite> writes) {
    if (!state_->tracked_components().empty()) PlanTracked(add, remove, writes);
  }

  void Apply() noexcept {
    for (const Step& step : steps_) Apply(step);
  }

 private:
  struct Step {
    ComponentId component;
    ChangeLog* log = nullptr;
    Array<Entity> added;
    Array<Entity> changed;
    Array<Entity> removed;
  };

  void PlanTracked(std::span<const ComponentId> add, std::span<const ComponentId> remove,
                   std::span<const FieldWrite> writes);
  // nullptr if the component is not tracked, or has its step already.
  Step* NewStep(ComponentId component);
  void PlanWrites(Step& step, bool adds, std::span<const FieldWrite> writes) const;
  void Apply(const Step& step) const noexcept;

  State* state_;
  std::span<const Entity> ids_;
  std::vector<Step> steps_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_LOG_UPDATE_H_
