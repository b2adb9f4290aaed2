// The State whose digest a world last worked out, from which the next one costs what changed.
//
// It keeps the pages that have been written since, as a snapshot does.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_LAST_DIGEST_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_LAST_DIGEST_H_

#include <memory>
#include <utility>

#include "engine/session/changes/digest.h"

namespace entable::internal {

class LastDigest {
 public:
  // For a State that may be in the middle of a write, and so cannot be copied.
  Digest Peek(const State& state) const {
    was_peeked_at_ = true;
    return DigestOf(state, last_.get());
  }
  // For between statements.
  void KeepUp(const State& state) {
    if (std::exchange(was_peeked_at_, false)) Of(state);
  }
  std::shared_ptr<const Digested> Of(const State& state) {
    Keep({state, DigestOf(state, last_.get())});
    return last_;
  }
  void Keep(Digested digested) { last_ = std::make_shared<const Digested>(std::move(digested)); }
  void Forget() noexcept { last_ = nullptr; }

 private:
  std::shared_ptr<const Digested> last_;
  mutable bool was_peeked_at_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_LAST_DIGEST_H_
