// ON CONFLICT: sorts a batch of proposed rows into those to insert and those that meet another row.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_CONFLICTS_H_
#define ENTABLE_ENGINE_EXEC_WRITE_CONFLICTS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/batches.h"
#include "engine/exec/group_table.h"
#include "engine/exec/write/undo.h"
#include "planner/statement_plan.h"
#include "storage/state.h"

namespace entable::internal {

class ConflictFinder {
 public:
  ConflictFinder(const Write& write, const Catalog& catalog);

  // `rows` has the Write's id, if there is one, and then its values. For DO UPDATE it is an error
  // to meet a row that the statement has written.
  void Sort(Undo& undo, const Batch& rows);

  // The outcome of Sort.
  Array<std::uint32_t> fresh_rows;
  Array<std::uint32_t> meeting_rows;  // for DO UPDATE only
  Array<Entity> met_ids;              // the row that each of those meets

 private:
  struct Key {
    std::optional<IndexId> index;  // else the entity itself
    ColumnPicker picker;
    GroupTable proposed;
    GroupTable::Lookup lookup;
    Batch values;
    std::span<const std::uint32_t> groups;
    std::vector<bool> taken;  // by a fresh row of this batch, for each group
  };

  static bool HasNull(const Key& key, std::size_t row);
  std::optional<Entity> FindExisting(const State& state, const Key& key, std::size_t row);
  bool Claim(Undo& undo, const Key& key, Entity existing) const;
  void Place(Undo& undo, std::uint32_t row);

  const Write& write_;
  bool updates_;
  std::vector<Key> keys_;
  std::vector<Vector> probe_;
  Array<Entity> found_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_CONFLICTS_H_
