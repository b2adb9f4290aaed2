#include "engine/api/typed/row_change.h"

#include <string>

#include "absl/container/inlined_vector.h"
#include "common/object.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

// Borrows the members.
class CellsOfMembers {
 public:
  CellsOfMembers(const Catalog& catalog, const Mapping& mapping, const void* const* members)
      : view_(members) {
    if (!mapping.has_handles || members == nullptr) return;
    handles_.resize(mapping.members.size());
    cells_.assign(members, members + mapping.members.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i] != nullptr && mapping.members[i].type == Type::text) {
        const std::string& text = *static_cast<const std::string*>(cells_[i]);
        RequireStorableText(catalog, mapping.fields[i], text);
        cells_[i] = &(handles_[i] = Text(text));
      } else if (cells_[i] != nullptr && mapping.members[i].type == Type::object) {
        cells_[i] = &(handles_[i] = CellOfObject(*static_cast<const Value*>(cells_[i])));
      }
    }
    view_ = cells_.data();
  }

  RowCells view() const { return view_; }

 private:
  absl::InlinedVector<Text, 8> handles_;
  absl::InlinedVector<const void*, 8> cells_;
  RowCells view_;
};

void DestroyOne(Store& store, Entity id) {
  const Overdraft overdraft = store.OverdraftToFree();
  WriteTransaction transaction(store);
  if (transaction.Destroy({&id, 1}) == 0) FailDeadEntity(id);
  transaction.Commit();
}

}  // namespace

Entity ApplyRowChange(Session& session, const RowChange& change) {
  if (change.call == RowCall::kDestroy) {
    DestroyOne(session.store(), change.id);
    return change.id;
  }
  const Mapping& mapping = MappingOf(session, *change.list);
  const bool removes = change.call == RowCall::kRemove;
  if (!mapping.complete && !removes) {
    if (change.call == RowCall::kSet) FailLacking(session.state(), change.id, *change.list);
    return Atomically(session.store(), [&] {
      CreateMissing(session, *change.list);
      return ApplyRowChange(session, change);
    });
  }
  const CellsOfMembers cells(session.catalog(), mapping, removes ? nullptr : change.members);
  const std::span<const ComponentId> checked =
      removes ? std::span<const ComponentId>() : mapping.checked;
  WriteTransaction transaction(session.store());
  if (!checked.empty()) transaction.EnableUndo();
  const Entity id = WriteRow(transaction, mapping, change, cells.view());
  for (const ComponentId component : checked) session.checks().Verify(component, {&id, 1});
  transaction.Commit();
  return id;
}

void FailDeadEntity(Entity id) {
  Fail(ErrorCode::dead_entity, Concat("entity ", to_string(id), " is not alive"));
}

void FailLacking(const State& state, Entity id, const detail::TypeList& list) {
  if (!state.Alive(id)) FailDeadEntity(id);
  Fail(ErrorCode::missing_component,
       Concat("entity ", to_string(id), " has no ", ComponentNameOf(*list.types[0])), {},
       "has tests for a component, and add gives one");
}

}  // namespace entable::internal
