#include "storage/write/log_update.h"

#include <algorithm>

#include "common/cell.h"
#include "common/limits.h"

namespace entable::internal {
namespace {

void FlagDifferences(const Vector& old_values, const Vector& values, std::span<Bool> differs) {
  VisitCell(old_values.type, [&]<typename T>(T) {
    for (std::size_t i = 0; i < differs.size(); ++i) {
      const std::size_t at = values.constant ? 0 : i;
      const bool null = values.type == Type::null || values.is_null(at);
      const bool same = null ? old_values.is_null(i)
                             : !old_values.is_null(i) &&
                                   CellEqual(old_values.cells<T>()[i], values.cells<T>()[at]);
      differs[i] |= static_cast<Bool>(!same);
    }
  });
}

}  // namespace

void LogUpdate::PlanTracked(std::span<const ComponentId> add, std::span<const ComponentId> remove,
                            std::span<const FieldWrite> writes) {
  for (const ComponentId component : remove) {
    Step* step = NewStep(component);
    if (step == nullptr) continue;
    for (const Entity id : ids_) {
      if (state_->Has(id, component)) step->removed.push_back(id);
    }
  }
  for (const ComponentId component : add) {
    if (Step* step = NewStep(component)) PlanWrites(*step, true, writes);
  }
  for (const FieldWrite& write : writes) {
    if (Step* step = NewStep(write.field.component)) PlanWrites(*step, false, writes);
  }
  for (Step& step : steps_) {
    step.log = &state_->mutable_change_log(step.component);
    step.log->ReserveMarks(step.added);
    step.log->ReserveMarks(step.changed);
    step.log->ReserveLosses(step.removed.size());
  }
}

LogUpdate::Step* LogUpdate::NewStep(ComponentId component) {
  if (!state_->catalog().component(component).tracked ||
      std::ranges::find(steps_, component, &Step::component) != steps_.end()) {
    return nullptr;
  }
  return &steps_.emplace_back(Step{component});
}

void LogUpdate::PlanWrites(Step& step, bool adds, std::span<const FieldWrite> writes) const {
  Locations locations;
  Array<Bool> differs;
  for (std::size_t first = 0; first < ids_.size(); first += kBatchRows) {
    const auto ids = ids_.subspan(first, std::min(kBatchRows, ids_.size() - first));
    state_->Locate(ids, step.component, locations);
    differs.assign(ids.size(), 0);
    for (const FieldWrite& write : writes) {
      if (write.field.component != step.component || write.only_if_added) continue;
      ColumnBuffer old_values(state_->catalog().field(write.field).type);
      const bool whole = write.values.constant || write.values.type == Type::null;
      FlagDifferences(locations.Gather(write.field.position, old_values),
                      whole ? write.values : write.values.From(first), differs);
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (locations.found(i) && differs[i] != 0) step.changed.push_back(ids[i]);
      if (!locations.found(i) && adds) step.added.push_back(ids[i]);
    }
  }
}

void LogUpdate::Apply(const Step& step) const noexcept {
  const std::uint64_t now = state_->counters().clock;
  step.log->SetMarks(step.added, ChangeKind::kAdded, now);
  step.log->SetMarks(step.changed, ChangeKind::kChanged, now);
  step.log->AddLosses(step.removed, now);
}

}  // namespace entable::internal
