#include "engine/api/typed/queued_changes.h"
#include "engine/api/typed/typed_state.h"

#include <algorithm>
#include <cstring>
#include <exception>

namespace entable::internal {

Entity QueuedChanges::Push(RowChange change) {
  const bool spawns = change.kind == RowChange::Kind::kSpawn;
  if (!spawns && !session_.state().Alive(change.id)) FailDeadEntity(change.id);
  if (change.list != nullptr) MappingOf(session_, *change.list);
  const std::size_t first_cell = cells_.size();
  if (change.cells != nullptr) CopyCells(change);
  Entity& id = queue_.emplace_back(Queued{change, first_cell}).change.id;
  // If this throws, what was queued names no entity and is skipped.
  if (spawns) id = session_.store().SpawnOne(no_components_, nullptr);
  return id;
}

void QueuedChanges::CopyCells(const RowChange& change) {
  RowCells next = change.cells;
  for (const detail::ComponentType* type : change.list->types) {
    for (const detail::FieldType& field : type->fields) {
      const void* cell = *next++;
      if (cell != nullptr && field.type == Type::text) {
        cell = &texts_.emplace_back(*static_cast<const std::string*>(cell));
      } else if (cell != nullptr && field.type == Type::object) {
        cell = &objects_.emplace_back(*static_cast<const Value*>(cell));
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
      if (session_.state().Alive(queued.change.id)) ApplyOne(queued);
    } catch (...) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

void QueuedChanges::ApplyOne(const Queued& queued) {
  RowChange change = queued.change;
  change.cells = cells_.data() + queued.first_cell;
  const bool spawns = change.kind == RowChange::Kind::kSpawn;
  if (spawns) change.kind = RowChange::Kind::kAdd;
  try {
    ApplyRowChange(session_, change);
  } catch (...) {
    if (spawns) UndoSpawn(change.id);
    throw;
  }
}

void QueuedChanges::Abandon() {
  for (const Queued& queued : queue_) {
    if (queued.change.kind == RowChange::Kind::kSpawn) UndoSpawn(queued.change.id);
  }
}

void QueuedChanges::UndoSpawn(Entity id) {
  const State& state = session_.state();
  const Vector key{&id, nullptr, Type::entity};
  const auto names_it = [&](const Reference& each) {
    return state.index(each.index).Contains({{&key, 1}});
  };
  if (std::ranges::none_of(state.references(), names_it)) session_.store().Destroy({&id, 1});
}

}  // namespace entable::internal
