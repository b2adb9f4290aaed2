// Destroying entities, and what that does to whatever refers to them.
#include <algorithm>
#include <optional>
#include <vector>

#include "common/interrupt.h"
#include "storage/state/slot_set.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

// The rows in which one field names a doomed entity.
struct Referrers {
  Reference reference;
  bool destroys_entities = false;
  Array<Entity> ids;
  // The slots that any row names, once so many are doomed that this spares lookups.
  std::optional<SlotSet> named;
};

SlotSet NamedSlots(const State& state, const Index& index) {
  SlotSet slots(state.directory());
  index.ScanAbove(EntryBuilder(index.layout()).view(), [&](EntryView entry) {
    const std::uint32_t slot = EntryLayout::SlotOfFirstKey(entry);
    if (slot < state.directory().slot_limit()) slots.Insert({slot, 0});
    return true;
  });
  return slots;
}

// Adds to `doomed` what cascades from it, breadth first, and returns the other referrers.
std::vector<Referrers> FollowReferences(const State& state, Array<Entity>& doomed, SlotSet& seen) {
  std::vector<Referrers> all;
  for (const Reference& reference : state.references()) {
    if (state.index(reference.index).size() == 0) continue;
    const ComponentKind kind = state.catalog().component(reference.field.component).kind;
    all.push_back({reference,
                   reference.rule == DeleteRule::kCascade && kind == ComponentKind::kComponent,
                   {},
                   {}});
  }
  for (std::size_t i = 0; !all.empty() && i < doomed.size(); ++i) {
    if (i % 1024 == 0) CheckInterrupt();
    const Entity target = doomed[i];
    const Vector key{&target, nullptr, Type::entity};
    for (Referrers& referrers : all) {
      constexpr std::size_t kEntriesPerLookup = 16;
      const Index& index = state.index(referrers.reference.index);
      if (!referrers.named && (doomed.size() - i - 1) * kEntriesPerLookup > index.size())
        referrers.named = NamedSlots(state, index);
      if (referrers.named && !referrers.named->Contains(target)) continue;
      state.Lookup(referrers.reference.index, {{&key, 1}}, referrers.ids);
      if (!referrers.destroys_entities) continue;
      for (const Entity referrer : referrers.ids) {
        if (seen.Insert(referrer)) doomed.push_back(referrer);
      }
      referrers.ids.clear();
    }
  }
  std::erase_if(all, [](const Referrers& referrers) { return referrers.ids.empty(); });
  return all;
}

// Keeps those that are still there, and fails if they may not lose their target.
void KeepSurvivors(const State& state, Referrers& referrers) {
  const FieldId field = referrers.reference.field;
  Array<Entity>& ids = referrers.ids;
  const auto is_gone = [&](Entity id) { return !state.Has(id, field.component); };
  ids.resize(std::remove_if(ids.begin(), ids.end(), is_gone) - ids.begin());
  if (ids.empty()) return;
  if (referrers.reference.rule == DeleteRule::kRestrict) FailRestricted(state, field, ids[0]);
  if (state.catalog().field(field).not_null)
    FailNotNull(state.catalog(), field, ids[0], std::nullopt);
}

}  // namespace

std::size_t WriteTransaction::Destroy(std::span<const Entity> ids) {
  ChangePlan& destroy = store_.OwnPlan(ChangePlan::Kind::kDelete);
  if (ids.size() == 1 && !state_.IsReferredTo(ids[0]) && state_.Alive(ids[0])) {
    Update(destroy, ids, {});
    return 1;
  }
  SlotSet seen(state_.directory());
  Array<Entity> doomed = DistinctLiving(state_.directory(), ids, seen);
  const std::size_t count = doomed.size();
  std::vector<Referrers> all = FollowReferences(state_, doomed, seen);
  if (!all.empty()) EnableUndo();
  WriteRows(destroy, doomed, {}, {}, &seen);
  for (const Referrers& links : all) {
    if (links.reference.rule == DeleteRule::kCascade)
      DeleteLinks(links.reference.field.component, links.ids);
  }
  std::erase_if(all,
                [](const Referrers& each) { return each.reference.rule == DeleteRule::kCascade; });
  for (Referrers& referrers : all) {
    KeepSurvivors(state_, referrers);
    const Vector null = NullVector(Type::entity);
    const FieldId field = referrers.reference.field;
    std::optional<ComponentId> table = field.component;
    if (state_.catalog().component(*table).kind == ComponentKind::kComponent) table.reset();
    Update(store_.OwnPlan(ChangePlan::Kind::kUpdate, table, field), referrers.ids, {&null, 1});
  }
  for (const Referrers& referrers : all) {
    if (!referrers.ids.empty()) VerifyChecks(referrers.reference.field.component, referrers.ids);
  }
  return count;
}

}  // namespace entable::internal
