// Makes a statement's writes atomic, and lets it go on reading the world as it was.
//
// A statement that makes one call to the Store, after all its reading, needs no checkpoint, since
// that call is atomic itself. Any other takes one before it writes.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_UNDO_H_
#define ENTABLE_ENGINE_EXEC_WRITE_UNDO_H_

#include <map>
#include <optional>
#include <unordered_set>
#include <utility>

#include "engine/exec/execution.h"
#include "storage/write/store.h"

namespace entable::internal {

class Undo {
 public:
  Undo(Store& store, Execution& execution) : store_(store), execution_(execution) {}
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  // Goes back to the checkpoint, unless the writes were kept.
  ~Undo() {
    execution_.state = &store_.state();
    if (before_) store_.Restore(std::move(*before_));
  }

  Store& store() const { return store_; }
  bool has_checkpoint() const { return before_.has_value(); }
  void TakeCheckpoint() {
    if (!before_) execution_.state = &before_.emplace(store_.state());
  }
  void KeepWrites() { before_.reset(); }
  // For the DO UPDATEs of several writes. False if one of them has claimed it already.
  bool Claim(ComponentId component, Entity id) { return claimed_[component].insert(id).second; }

 private:
  Store& store_;
  Execution& execution_;
  std::optional<State> before_;
  std::map<ComponentId, std::unordered_set<Entity>> claimed_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_UNDO_H_
