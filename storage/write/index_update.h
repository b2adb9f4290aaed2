// The entries that one step of a write takes out of indexes and puts in.
//
// All go before any comes, which is what makes uniqueness hold as of the step's end. An entry that
// would come back as it was stays. A few are changed one by one, and many in one merge.
#ifndef ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_
#define ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "storage/write/change_plan.h"
#include "storage/write/undo_log.h"

namespace entable::internal {

class IndexUpdate {
 public:
  struct Delta {
    Index* index = nullptr;
    IndexId id{};
    EntryList removed;
    EntryList added;
  };

  bool empty() const { return used_ == 0; }
  Delta& DeltaOf(Index& index, IndexId id);
  // For rows that take the edge, and lie side by side from `at` if it has a source. `values` has
  // what it is about to write, or else, if `is_written`, what it has overwritten.
  void List(const Edge& edge, std::span<const Entity> ids, PagedRow at, Edge::Values values,
            bool is_written);
  // Enforces UNIQUE, with Failure::row a position in `ids` if the row is there. It may throw half
  // done, having told `undo` what it did, if there is one.
  void Apply(const State& state, UndoLog* undo, std::span<const Entity> ids);
  void Clear() noexcept;

 private:
  std::vector<Delta> deltas_;  // those past used_ only keep their memory
  std::size_t used_ = 0;
};

bool HasKey(const IndexSchema& index, std::uint32_t field);

// Appends the entries of rows of a table, in which the index's component begins at `first_column`.
void AppendEntries(EntryList& entries, const Index& index, const Table& table,
                   std::uint32_t first_column, Selection rows);

// Calls visit(entry) for each row that belongs in the index. Holds a page of them at a time.
void ForEachIndexEntry(const State& state, IndexId id, absl::FunctionRef<void(EntryView)> visit);

// Fills the index from its component's rows. Enforces UNIQUE, and may throw half done.
void RebuildIndex(State& state, IndexId id);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_
