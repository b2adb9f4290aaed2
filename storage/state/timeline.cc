#include "storage/state/timeline.h"

#include <utility>
#include <vector>

#include "common/failure.h"
#include "common/reservation.h"
#include "common/strings.h"
#include "storage/page/stamp.h"

namespace entable::internal {
namespace {

// It counts towards memory_limit even if it shares every page.
Timeline::Moment KeepMoment(const State& state) {
  struct Kept {
    explicit Kept(State whole) : state(std::move(whole)) {}

    State state;
    Reservation memory{sizeof(State)};
  };
  const auto kept = std::make_shared<const Kept>(state);
  return {kept, &kept->state};
}

}  // namespace

Timeline::Moment Timeline::FindSnapshot(std::string_view name) const {
  const auto found = snapshots().find(FoldCase(name));
  return found == snapshots().end() ? nullptr : found->second.state;
}

Timeline::Moment Timeline::FindTick(std::int64_t tick) const {
  if (ticks().empty()) return nullptr;
  const std::int64_t first = ticks().front()->counters().tick;
  if (tick < first || tick > ticks().back()->counters().tick) return nullptr;
  return ticks()[static_cast<std::size_t>(tick - first)];
}

Timeline::Moment Timeline::RequireSnapshot(std::string_view name) const {
  if (Moment found = FindSnapshot(name)) return found;
  std::vector<std::string> names;
  for (const auto& [key, snapshot] : snapshots()) names.push_back(snapshot.name);
  Fail(ErrorCode::unknown_name, Concat("there is no snapshot named ", Abbreviate(name)), {},
       SuggestName(name, names));
}

Timeline::Moment Timeline::RequireTick(std::int64_t tick) const {
  if (Moment found = FindTick(tick)) return found;
  std::string hint = history_ == 0 ? "SET history = n keeps the last n ticks from then on"
                                   : "it holds no tick yet";
  if (!ticks().empty()) {
    hint = Concat("it holds ticks ", ticks().front()->counters().tick, " to ",
                  ticks().back()->counters().tick);
  }
  Fail(ErrorCode::out_of_range, Concat("tick ", tick, " is not in the history"), {},
       std::move(hint));
}

void Timeline::TakeSnapshot(std::string_view name, const State& state) {
  Snapshot snapshot{std::string(name), KeepMoment(state),
                    ticks().empty() ? nullptr : ticks().back()};
  snapshots_.Mutable().insert_or_assign(FoldCase(name), std::move(snapshot));
  version_ = NewStamp();
}

void Timeline::DropSnapshot(std::string_view name) {
  snapshots_.Mutable().erase(FoldCase(name));
  version_ = NewStamp();
}

void Timeline::SetHistory(std::size_t ticks) {
  while (ticks_->size() > ticks) ticks_.Mutable().pop_front();
  history_ = ticks;
}

void Timeline::KeepTick(const State& state) {
  if (history_ == 0) return;
  ticks_.Mutable().push_back(KeepMoment(state));
  if (ticks().size() > history_) ticks_.Mutable().pop_front();
}

Timeline::Moment Timeline::ReturnToSnapshot(std::string_view name) {
  Moment moment = RequireSnapshot(name);
  ForgetTicksAfter(snapshots().at(FoldCase(name)).last_tick.lock());
  return moment;
}

Timeline::Moment Timeline::ReturnToTick(std::int64_t tick) {
  Moment moment = RequireTick(tick);
  ForgetTicksAfter(moment);
  return moment;
}

void Timeline::ForgetTicksAfter(const Moment& last) {
  while (!ticks().empty() && ticks().back() != last) ticks_.Mutable().pop_back();
  version_ = NewStamp();
}

}  // namespace entable::internal
