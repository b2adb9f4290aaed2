#include "engine/api/typed/queued_changes.h"
#include "engine/api/typed/typed_state.h"

#include <cstring>
#include <exception>
#include <optional>

namespace entable::internal {
namespace {

// Among the entities that the call was given.
std::optional<Entity> FindDeadOperand(const State& state, const RowChange& change) {
  using enum RowCall;
  if (!change.Creates() && change.call != kSetSingleton && !state.Alive(change.id))
    return change.id;
  const bool has_other = change.call == kClone || change.call == kLink || change.call == kUnlink;
  return has_other && !state.Alive(change.other) ? std::optional(change.other) : std::nullopt;
}

}  // namespace

Entity QueuedChanges::Push(RowChange change) {
  const bool spawns = change.Creates();
  if (const std::optional<Entity> dead = FindDeadOperand(session_.state(), change))
    FailDeadEntity(*dead);
  if (change.bundle != nullptr) change.bundle = &texts_.emplace_back(*change.bundle);
  if (change.list != nullptr) MappingOf(session_, *change.list);
  const std::size_t first_cell = cells_.size();
  if (change.members != nullptr) CopyCells(change);
  Entity& id = queue_.emplace_back(Queued{change, first_cell}).change.id;
  // If this throws, what was queued names no entity and is skipped.
  static constinit detail::TypeList no_components;
  if (spawns) id = ApplyRowChange(session_, {RowCall::kSpawn, {}, &no_components});
  return id;
}

void QueuedChanges::CopyCells(const RowChange& change) {
  RowCells next = change.members;
  for (const detail::ComponentType* type : change.list->types) {
    for (const detail::FieldType& field : type->fields) {
      const void* cell = *next++;
      if (cell != nullptr && field.type == Type::object) {
        cell = &objects_.emplace_back(*static_cast<const Value*>(cell));
      } else if (cell != nullptr && HasTextCells(field.type)) {
        cell =
            &views_.emplace_back(texts_.emplace_back(*static_cast<const std::string_view*>(cell)));
      } else if (cell != nullptr) {
        cell = std::memcpy(&numbers_.emplace_back(), cell, CellBytes(field.type));
      }
      cells_.push_back(cell);
    }
  }
}

void QueuedChanges::Apply() {
  std::exception_ptr first_failure;
  for (const Queued& queued : queue_) {
    try {
      ApplyOne(queued);
    } catch (...) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

void QueuedChanges::ApplyOne(const Queued& queued) {
  RowChange change = queued.change;
  change.members = cells_.data() + queued.first_cell;
  const bool spawns = change.Creates();
  if (spawns && !session_.state().Alive(change.id)) return;
  if (FindDeadOperand(session_.state(), change)) {
    if (spawns) UndoSpawn(change.id);
    return;
  }
  if (change.call == RowCall::kSpawn) change.call = RowCall::kAdd;
  try {
    ApplyRowChange(session_, change);
  } catch (...) {
    if (spawns) UndoSpawn(change.id);
    throw;
  }
}

void QueuedChanges::Abandon() {
  for (const Queued& queued : queue_) {
    if (queued.change.Creates()) UndoSpawn(queued.change.id);
  }
}

void QueuedChanges::UndoSpawn(Entity id) {
  const State& state = session_.state();
  if (state.Alive(id) && !state.IsReferredTo(id)) ApplyRowChange(session_, {RowCall::kDestroy, id});
}

}  // namespace entable::internal
