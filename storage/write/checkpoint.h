// Puts a State back as it was when Take() was first called, unless Commit() is reached.
#ifndef ENTABLE_STORAGE_WRITE_CHECKPOINT_H_
#define ENTABLE_STORAGE_WRITE_CHECKPOINT_H_

#include <optional>
#include <utility>

#include "storage/state/state.h"

namespace entable::internal {

class Checkpoint {
 public:
  explicit Checkpoint(State& state) : state_(&state) {}
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint() {
    if (saved_) *state_ = std::move(*saved_);
  }

  // Shares everything, so it must come before anything is reserved.
  void Take() {
    if (!saved_) saved_ = *state_;
  }
  void Commit() { saved_.reset(); }

 private:
  State* state_;
  std::optional<State> saved_;
};

// Runs `change`, and undoes it if it throws.
template <typename Change>
void Atomically(State& state, const Change& change) {
  Checkpoint checkpoint(state);
  checkpoint.Take();
  change();
  checkpoint.Commit();
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_CHECKPOINT_H_
