#include "storage/write/store.h"

#include <algorithm>

namespace entable::internal {

bool Store::HasUndoRecords(const Scratch* own) const {
  return std::ranges::any_of(scratches_, [&](const std::unique_ptr<Scratch>& scratch) {
    return scratch.get() != own && scratch->undo.has_records();
  });
}

Store::Plans& Store::CurrentPlans() {
  if (plans_.catalog_version != catalog().version()) plans_ = {catalog().version()};
  return plans_;
}

ChangePlan& Store::DeletePlan(std::optional<ComponentId> relation) {
  Plans& plans = CurrentPlans();
  const auto spec = [&] { return ChangePlan::Spec{ChangePlan::Kind::kDelete, relation}; };
  if (relation) return plans.delete_links.try_emplace(*relation, state_, spec()).first->second;
  return plans.destroy ? *plans.destroy : plans.destroy.emplace(state_, spec());
}

ChangePlan& Store::RegroupPlan() {
  Plans& plans = CurrentPlans();
  return plans.regroup ? *plans.regroup : plans.regroup.emplace(state_, ChangePlan::Spec());
}

ChangePlan& Store::ClearPlan(FieldId field) {
  Plans& plans = CurrentPlans();
  if (const auto known = plans.clear.find(field); known != plans.clear.end()) return known->second;
  ChangePlan::Spec spec{.fields = {{field}}};
  if (catalog().component(field.component).kind != ComponentKind::kComponent)
    spec.table = field.component;
  return plans.clear.try_emplace(field, state_, std::move(spec)).first->second;
}

}  // namespace entable::internal
