// The rows of one step that take one edge, and the reserving that lets them be written.
#ifndef ENTABLE_STORAGE_WRITE_PASSAGE_H_
#define ENTABLE_STORAGE_WRITE_PASSAGE_H_

#include <optional>
#include <span>

#include "storage/write/change_plan.h"
#include "storage/write/undo_log.h"

namespace entable::internal {

// Of the step's ids, the one at positions[i] goes from rows[i] to new_rows[i].
struct Passage {
  // Enforces NOT NULL, and leaves before-images if there is a log. It changes no row.
  void Reserve(State& state, std::span<const Entity> ids, Edge::Values values, UndoLog* log);

  const Edge* edge;
  Selection rows = {};
  Selection positions = {};
  Selection new_rows = {};
  // The source gives the target its columns whole.
  bool hands_over = false;

  // Reserve sets these. The second says that a sparse set is to drop all its slots.
  std::optional<Removal> removal = {};
  bool forgets_slots = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_PASSAGE_H_
