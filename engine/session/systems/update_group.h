// Runs neighbouring UPDATEs together, page by page. A page then comes from memory once for all of
// them, and their pages make one job for the threads.
//
// The outcome is that of running them in order:
//  - Two that conflict both write in place, and read only the row that they write. So neither can
//    fail, and it is enough that each page sees them in order.
//  - One that can fail changes nothing until it finishes, and one that writes in place waits for
//    those before it that can fail.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_UPDATE_GROUP_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_UPDATE_GROUP_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/exec/operator.h"
#include "engine/exec/runner.h"
#include "engine/exec/write/update_loop.h"
#include "engine/session/systems/footprint.h"

namespace entable::internal {

class UpdateGroup {
 public:
  struct Member {
    const Footprint* footprint = nullptr;
    Runner* runner = nullptr;
    PageUpdate* update = nullptr;
    Work work = {};
    std::size_t workers = 1;
    std::uint64_t changed = 0;
  };

  std::size_t size() const { return members_.size(); }
  void Clear() { members_.clear(); }
  // False if it conflicts with a member across rows, or the group is full.
  bool Add(const Footprint& footprint, Runner& runner);

  // Gives the first members, which have run. The next one failed, or has to run in another way, and
  // neither it nor any after it has changed anything. To learn why, run it alone.
  std::span<const Member> Run(Store& store, const RunOptions& options) noexcept;

 private:
  // Takes a step for a member, unless it or one before it has stopped. It stops if the step throws.
  void Attempt(std::size_t member, absl::FunctionRef<void(Member&)> step);
  // Prepares a member. False if it has to run after the others.
  bool Admit(std::size_t member, Store& store, const RunOptions& options);
  void UpdatePages(absl::FunctionRef<bool(std::size_t member)> takes_part);

  std::vector<Member> members_;
  std::vector<PendingRange> pending_;
  std::atomic<std::size_t> first_stopped_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_UPDATE_GROUP_H_
