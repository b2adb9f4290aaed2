// Keeps indexes in step with a change to some ids: their entries go before it and come back after
// it, which is what makes uniqueness hold as of the end. An index that would lose much of itself is
// built anew instead. All of this may throw half done, so it needs a checkpoint.
#ifndef ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_
#define ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "storage/state/state.h"
#include "storage/write/field_write.h"

namespace entable::internal {

class IndexUpdate {
 public:
  IndexUpdate(State& state, std::span<const Entity> ids) : state_(&state), ids_(ids) {}

  // These say what the change touches.
  void Touch(std::span<const ComponentId> components) {
    for (const ComponentId component : components) {
      for (const IndexId id : state_->catalog().IndexesOf(component)) touched_.push_back(id);
    }
  }
  void Touch(std::span<const FieldWrite> writes);
  bool empty() const { return touched_.empty(); }

  // Not needed for ids that the change creates.
  void Before();
  // Enforces UNIQUE.
  void After();

 private:
  void Deduplicate();
  void Insert(IndexId id);

  State* state_;
  std::span<const Entity> ids_;
  std::vector<IndexId> touched_;
  std::vector<IndexId> to_rebuild_;
};

bool HasKey(const IndexSchema& index, std::uint32_t field);

// Calls visit(entry, position in `ids`) for each id whose row belongs in the index.
void ForEachIndexEntry(const State& state, IndexId index, std::span<const Entity> ids,
                       absl::FunctionRef<void(EntryView, std::size_t)> visit);

// Fills the index from its component's rows. Enforces UNIQUE.
void RebuildIndex(State& state, IndexId id);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_INDEX_UPDATE_H_
