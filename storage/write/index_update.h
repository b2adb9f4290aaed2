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
#include "storage/state/state.h"
#include "storage/write/change_plan.h"
#include "storage/write/undo_log.h"

namespace entable::internal {

class IndexUpdate {
 public:
  // Rows of the edge's source, before they are written.
  void Before(const State& state, const Edge& edge, Selection rows);
  // The same rows, now in its target. The edges must come in the same order as they did before.
  void After(const State& state, const Edge& edge, Selection rows);
  // The two halves of those for one index, whose component begins at `first_column`.
  void Remove(const State& state, IndexId index, const Table& table, std::uint32_t first_column,
              Selection rows);
  void Add(const State& state, IndexId index, const Table& table, std::uint32_t first_column,
           Selection rows);
  // One row, whose keys need not be in a table. Either reader is asked only if `use` has that
  // side.
  void Replace(const State& state, const Edge::IndexUse& use, Entity id,
               EntryList::KeyReader old_key, EntryList::KeyReader new_key);

  // Enforces UNIQUE, with Failure::row a position in `ids` if the row is there. It may throw half
  // done, having told `undo` what it did, unless that has a checkpoint.
  void Apply(State& state, UndoLog& undo, std::span<const Entity> ids);
  void Clear() noexcept;

 private:
  struct Delta {
    IndexId index{};
    EntryList removed;
    EntryList added;
    std::size_t paired = 0;  // how many of `removed` have been compared with their successors
  };

  Delta& DeltaOf(const State& state, IndexId index);
  // Strikes those of the last `count` added that are the same as their predecessors.
  static void Pair(const EntryLayout& layout, Delta& delta, std::size_t count);

  std::vector<Delta> deltas_;  // those past used_ only keep their memory
  std::size_t used_ = 0;
};

bool HasKey(const IndexSchema& index, std::uint32_t field);

// Calls visit(entry) for each row that belongs in the index. Holds a page of them at a time.
void ForEachIndexEntry(const State& state, IndexId id, absl::FunctionRef<void(EntryView)> visit);

// Fills the index from its component's rows. Enforces UNIQUE, and may throw half done.
void RebuildIndex(State& state, IndexId id);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_
