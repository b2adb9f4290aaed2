// The entries that one step of a write takes out of indexes and puts in.
//
// All go before any comes, which is what makes uniqueness hold as of the step's end. An entry that
// would come back as it was stays. A few are changed one by one, and many in one merge. The lists
// of earlier steps are kept to undo them by, and so no index is rebalanced before the end.
#ifndef ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_
#define ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "storage/write/change_plan.h"

namespace entable::internal {

// Gives the position among a step's ids of the one in that slot, if it is there.
using PositionOfSlot = absl::FunctionRef<std::optional<std::size_t>(std::uint32_t slot)>;
inline std::optional<std::size_t> NoPosition(std::uint32_t /*slot*/) { return std::nullopt; }

class IndexUpdate {
 public:
  struct Delta {
    // The changes, those that remove first.
    std::size_t size() const { return removed.size() + added.size(); }
    EntryView operator[](std::size_t i) const {
      return i < removed.size() ? removed[i] : added[i - removed.size()];
    }

    Index* index = nullptr;
    IndexId id{};
    EntryList removed;
    EntryList added;
    std::array<Index::Cursor, 4> ahead;  // of the next changes, in a ring
    std::size_t made = 0;
    bool left_small_nodes = false;
    Index before;  // a merge
  };

  bool has_pending() const { return used_ != kept_; }
  bool has_records() const { return kept_ != 0; }
  Delta& DeltaOf(Index& index, IndexId id);
  // For rows that take the edge, and lie side by side from `at` if it has a source. `values` has
  // what it is about to write, or else, if `is_written`, what it has overwritten.
  void List(const Edge& edge, std::span<const Entity> ids, PagedRow at, Edge::Values values,
            bool is_written);
  // Enforces UNIQUE. It may throw half done.
  void Apply(const State& state, bool may_be_undone, PositionOfSlot position_of = NoPosition);
  // Either empties it. Indexes are left alone if they may be a checkpoint's by now.
  void Undo() noexcept;
  void Forget(bool rebalances) noexcept { ForgetFrom(kept_ = 0, rebalances); }

 private:
  void ForgetFrom(std::size_t first, bool rebalances) noexcept;

  // | kept for undo | pending | only keeping their memory |
  std::vector<Delta> deltas_;
  std::size_t kept_ = 0;
  std::size_t used_ = 0;
};

bool HasKey(const IndexSchema& index, std::uint32_t field);

// Appends the entries of rows of a table, in which the index's component begins at `first_column`.
void AppendEntries(EntryList& entries, const Index& index, const Table& table,
                   std::uint32_t first_column, Selection rows);

// Calls visit(entry) for each row that belongs in the index. Holds a page of them at a time.
void ForEachIndexEntry(const State& state, IndexId id, absl::FunctionRef<void(EntryView)> visit);

// Adds the entries of the rows that the tables have gained at their ends since they were as in
// `indexed`, or else of all. Enforces UNIQUE, and may throw half done.
void IndexNewRows(State& state, IndexId id, const State* indexed, PositionOfSlot position_of);
// Empties it first.
void RebuildIndex(State& state, IndexId id);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_
