#include "engine/session/systems/update_group.h"

#include <algorithm>

#include "engine/exec/write/page_update.h"

namespace entable::internal {

bool UpdateGroup::Add(const Footprint& footprint, Runner& runner) {
  constexpr std::size_t kMostMembers = 64;
  const auto conflicts = [&](const Member& member) {
    return member.footprint->ConflictsWith(footprint);
  };
  if (members_.size() == kMostMembers || std::ranges::any_of(members_, conflicts)) return false;
  members_.push_back({&footprint, &runner});
  return true;
}

std::span<const UpdateGroup::Member> UpdateGroup::Run(Store& store,
                                                      const RunOptions& options) noexcept {
  const LayoutEpoch::Concealment concealment(store.state().layout());
  first_stopped_ = size();
  for (std::size_t i = 0; i < size(); ++i) {
    Attempt(i, [&](Member& member) {
      member.update = member.runner->PrepareInSteps(store, options, member.work);
      if (member.update == nullptr) first_stopped_ = i;
    });
  }
  std::size_t first_fallible = 0;
  while (first_fallible < first_stopped_ && members_[first_fallible].update->in_place())
    ++first_fallible;
  const auto waits = [&](std::size_t i) {
    return i > first_fallible && members_[i].update->in_place();
  };
  UpdatePages([&](std::size_t i) { return !waits(i); });
  UpdatePages(waits);

  for (std::size_t i = 0; i < size(); ++i) {
    Member& member = members_[i];
    if (i < first_stopped_) member.changed = member.update->Finish(member.workers);
    // An update that was left holds the pages that it filled.
    member.runner->EndSteps(i < first_stopped_ || member.update == nullptr);
  }
  return {members_.data(), first_stopped_};
}

void UpdateGroup::Attempt(std::size_t member, absl::FunctionRef<void(Member&)> step) {
  if (member >= first_stopped_) return;
  try {
    step(members_[member]);
  } catch (...) {
    std::size_t first = first_stopped_;
    while (member < first && !first_stopped_.compare_exchange_weak(first, member)) {
    }
  }
}

void UpdateGroup::UpdatePages(absl::FunctionRef<bool(std::size_t)> takes_part) {
  Work total;
  for (std::size_t i = 0; i < first_stopped_; ++i) {
    if (!takes_part(i)) continue;
    total.morsels += members_[i].work.morsels;
    total.cost += members_[i].work.cost;
  }
  if (first_stopped_ == 0) return;
  const Execution& execution = members_[0].runner->execution();
  const bool threaded = ThreadsPay(execution, total);
  for (std::size_t i = 0; i < first_stopped_; ++i) {
    if (!takes_part(i)) continue;
    Attempt(i, [&](Member& member) {
      member.workers = threaded ? execution.workers : 1;
      member.update->ReadyWorkers(member.workers);
    });
  }

  // A thread takes the same stretch of every member's pages, as it would if each ran alone, and so
  // finds them in its cache.
  const std::size_t stretches = threaded ? std::min(total.morsels, 16 * execution.workers) : 1;
  const auto update_stretch = [&](std::size_t stretch, std::size_t worker) {
    for (std::size_t i = 0; i < first_stopped_; ++i) {
      if (!takes_part(i)) continue;
      Attempt(i, [&](Member& member) {
        const std::size_t pages = member.work.morsels;
        member.update->UpdatePages(pages * stretch / stretches, pages * (stretch + 1) / stretches,
                                   worker);
      });
    }
  };
  if (threaded) {
    execution.threads->ForEach(stretches, update_stretch);
  } else {
    update_stretch(0, 0);
  }
}

}  // namespace entable::internal
