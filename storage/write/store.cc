#include "storage/write/store.h"

#include <algorithm>

namespace entable::internal {

bool Store::HasUndoRecords(const Scratch* own) const {
  return std::ranges::any_of(scratches_, [&](const std::unique_ptr<Scratch>& scratch) {
    return scratch.get() != own && (scratch->undo.has_records() || scratch->indexes.has_records());
  });
}

ChangePlan& Store::OwnPlan(ChangePlan::Kind kind, std::optional<ComponentId> table,
                           std::optional<FieldId> field) {
  if (!plans_.empty() && plans_.begin()->second.catalog_version() != catalog().version())
    plans_.clear();
  const std::tuple key(kind, table, field);
  if (const auto known = plans_.find(key); known != plans_.end()) return known->second;
  ChangePlan::Spec spec{kind, table};
  if (field) spec.fields.push_back({*field});
  return plans_.try_emplace(key, state_, std::move(spec)).first->second;
}

}  // namespace entable::internal
