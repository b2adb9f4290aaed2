// The right input of a hash join: its rows, held, and which of them have each key.
//
// Building is linear. Threads may read these between builds.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_KEYED_ROWS_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_KEYED_ROWS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "engine/exec/batches.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/group_table.h"
#include "engine/exec/operator.h"
#include "engine/exec/operators/pair_joiner.h"

namespace entable::internal {

// Evaluates some keys, or one that is tentative: see JoinKey.
class KeyReader {
 public:
  KeyReader(const Plan& input, std::span<const JoinKey> keys, ExprPtr JoinKey::* side,
            const Scope& scope);
  KeyReader(const Plan& input, const Expr& tentative, const Scope& scope);

  // Where a tentative key fails, it is NULL and fail(row) is called.
  Batch Read(const Batch& rows, absl::FunctionRef<void(std::size_t)> fail);

 private:
  std::optional<Batch> Try(const Batch& rows);

  Evaluator keys_;
  std::optional<ColumnBuffer> tried_;
  Vector view_;
};

class HeldRows {
 public:
  // `read` are all that the join evaluates on these rows as it builds.
  HeldRows(const Plan& input, std::span<const ExprPtr> read, const Scope& scope);

  // Holds the rows again, unless nothing that they or `read` follow from has changed: since the
  // last start or, for the pages of a scan in a system, since the last run. True if it did.
  bool Renew();
  // Counts the memory of these rows, and `bytes` more that follow from them, once in each run.
  void Account(std::size_t bytes);

  const Rows& rows() const { return rows_; }
  const std::vector<Vector>& columns() const { return views_; }

 private:
  bool HasSamePages();

  Execution& execution_;
  OperatorPtr source_;
  Freshness freshness_;
  bool is_volatile_;
  bool follows_from_pages_;
  std::uint64_t accounted_run_ = 0;
  // The versions of the pages that the rows were made of, if that is known.
  std::optional<std::vector<std::uint64_t>> versions_;
  std::vector<std::uint64_t> new_versions_;
  Rows rows_;
  std::vector<Vector> views_;
};

class RowsByKey {
 public:
  RowsByKey(const Plan& input, std::span<const JoinKey> keys, const Scope& scope);

  void Build(const Rows& rows);

  std::span<const JoinKey> keys() const { return keys_; }
  std::size_t bytes() const { return table_.bytes() + groups_.bytes() + members_.bytes(); }
  // Those whose tentative key failed.
  const std::set<std::uint32_t>& keyless() const { return keyless_; }
  std::size_t key_count() const { return key_count_; }
  const GroupTable& table() const { return table_; }
  // Of each row.
  std::span<const std::uint32_t> groups() const { return groups_; }
  // If so, each group's number is that of its row, and there are no members().
  bool keys_are_unique() const { return members_.empty(); }
  // The rows, a group after another. A caller may reorder those of each.
  Array<std::uint32_t>& members() { return members_; }
  const Array<std::uint32_t>& members() const { return members_; }
  Candidates MembersOf(std::uint32_t group) const {
    return group == kNoRow ? Candidates() : Candidates{starts_[group], starts_[group + 1]};
  }
  // The same, unique or not.
  std::span<const std::uint32_t> RowsOf(const std::uint32_t& group) const;

 private:
  Batch KeysOf(const Rows& rows, std::size_t morsel);
  Rows AllKeys(const Rows& rows);
  bool SuitsThreads(const Rows& rows);
  void ListByGroup();

  Execution& execution_;
  std::span<const JoinKey> keys_;
  KeyReader reader_;
  ColumnPicker slicer_;
  std::vector<Type> key_types_;
  bool keys_are_pure_ = true;
  std::set<std::uint32_t> keyless_;
  GroupTable table_;
  GroupTable::Lookup lookup_;
  std::size_t key_count_ = 0;
  Array<std::uint32_t> groups_;
  Array<std::uint32_t> starts_;
  Array<std::uint32_t> members_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_KEYED_ROWS_H_
