#include "engine/session/systems/update_group.h"

#include <algorithm>

#include "engine/exec/write/page_update.h"

namespace entable::internal {

bool UpdateGroup::Add(const Footprint& footprint, Runner& runner) {
  constexpr std::size_t kMostMembers = 64;
  const auto conflicts = [&](const Member& member) {
    return member.footprint->ConflictsAcrossRows(footprint);
  };
  if (members_.size() == kMostMembers || std::ranges::any_of(members_, conflicts)) return false;
  members_.push_back({&footprint, &runner});
  return true;
}

std::span<const UpdateGroup::Member> UpdateGroup::Run(Store& store,
                                                      const RunOptions& options) noexcept {
  const LayoutEpoch::Concealment concealment(store.state().layout());
  first_stopped_ = size();
  pending_.clear();
  for (std::size_t i = 0; i < size(); ++i) {
    Attempt(i, [&](Member& member) {
      if (Admit(i, store, options)) return;
      member.update = nullptr;
      first_stopped_ = i;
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

bool UpdateGroup::Admit(std::size_t member, Store& store, const RunOptions& options) {
  auto& [footprint, runner, update, work, workers, changed] = members_[member];
  update = runner->PrepareInSteps(store, options, work);
  if (update == nullptr) return false;
  update->ChooseMethod(pending_);
  if (!update->in_place() && options.threads == nullptr) return false;
  for (const Member& earlier : std::span(members_).first(member)) {
    const bool both_in_place = update->in_place() && earlier.update->in_place();
    if (!both_in_place && earlier.footprint->ConflictsWith(*footprint)) return false;
  }
  if (update->in_place()) update->AppendPending(pending_);
  return true;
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
  const Member* largest = nullptr;
  for (std::size_t i = 0; i < first_stopped_; ++i) {
    if (!takes_part(i)) continue;
    total.morsels += members_[i].work.morsels;
    total.cost += members_[i].work.cost;
    if (largest == nullptr || members_[i].work.morsels > largest->work.morsels)
      largest = &members_[i];
  }
  if (largest == nullptr) return;
  const Execution& execution = members_[0].runner->execution();
  const bool threaded = ThreadsPay(execution, total);
  for (std::size_t i = 0; i < first_stopped_; ++i) {
    if (!takes_part(i)) continue;
    Attempt(i, [&](Member& member) {
      member.workers = threaded ? execution.workers : 1;
      member.update->ReadyWorkers(member.workers);
    });
  }

  // The places are cut into steps of about a page of the largest member.
  const std::size_t morsels = largest->work.morsels;
  const std::size_t steps = std::max<std::size_t>(
      execution.eager ? morsels : std::min(morsels, largest->update->rows() / kBatchRows + 1), 1);
  const auto first_morsel = [&](const Member& member, std::size_t step) -> std::size_t {
    if (step == 0 || step == steps) return step == 0 ? 0 : member.work.morsels;
    return member.update->FirstMorselFrom(largest->update->PlaceOf(morsels * step / steps));
  };
  const std::size_t stretches = threaded ? std::min(steps, 16 * execution.workers) : 1;
  const auto update_stretch = [&](std::size_t stretch, std::size_t worker) {
    const std::size_t end = steps * (stretch + 1) / stretches;
    for (std::size_t step = steps * stretch / stretches; step < end; ++step) {
      for (std::size_t i = 0; i < first_stopped_; ++i) {
        if (!takes_part(i)) continue;
        Attempt(i, [&](Member& member) {
          member.update->UpdatePages(first_morsel(member, step), first_morsel(member, step + 1),
                                     worker);
        });
      }
    }
  };
  if (threaded) {
    execution.threads->ForEach(stretches, update_stretch);
  } else {
    update_stretch(0, 0);
  }
}

}  // namespace entable::internal
