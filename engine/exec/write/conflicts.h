// ON CONFLICT: sorts a batch of proposed rows into those to insert and those that meet another row.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_CONFLICTS_H_
#define ENTABLE_ENGINE_EXEC_WRITE_CONFLICTS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "engine/exec/batches.h"
#include "engine/exec/group_table.h"
#include "planner/statement_plan.h"
#include "storage/state/state.h"

namespace entable::internal {

class ConflictFinder {
 public:
  ConflictFinder(const Write& write, const Catalog& catalog);

  // For DO UPDATE, no row is written until all have been sorted.
  void Start();
  // `rows` has the Write's id, if there is one, and then its values. For DO UPDATE it is an error
  // to meet a row twice, or one that was not there `before` the statement.
  void Sort(const State& before, const State& state, const Batch& rows);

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
    std::vector<bool> taken;  // by a fresh row that is not yet written, for each group
  };

  static bool HasNull(const Key& key, std::size_t row);
  std::optional<Entity> FindExisting(const State& state, const Key& key, std::size_t row);
  bool IsOld(const State& before, const State& state, const Key& key, Entity id) const;
  void Place(const State& before, const State& state, std::uint32_t row);

  const Write& write_;
  bool updates_;
  std::vector<Key> keys_;
  std::unordered_set<Entity> met_;
  std::vector<Vector> probe_;
  Array<Entity> found_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_CONFLICTS_H_
