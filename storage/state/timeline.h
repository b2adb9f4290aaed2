// The past of a world: its named snapshots and its last ticks, as a value that is cheap to copy.
//
// Each is a copy of the State, and so costs the pages that were written after it. The kept ticks
// are consecutive, and lead to the present. A change that throws changes nothing.
#ifndef ENTABLE_STORAGE_STATE_TIMELINE_H_
#define ENTABLE_STORAGE_STATE_TIMELINE_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "storage/page/cow.h"
#include "storage/state/state.h"

namespace entable::internal {

class Timeline {
 public:
  using Moment = std::shared_ptr<const State>;
  struct Snapshot {
    std::string name;
    Moment state;
    // The kept tick that led to it.
    std::weak_ptr<const State> last_tick;
  };

  // By name in lower case.
  const std::map<std::string, Snapshot>& snapshots() const { return *snapshots_; }
  // Oldest first.
  const std::deque<Moment>& ticks() const { return *ticks_; }
  // How many ticks are to be kept.
  std::size_t history() const { return history_; }

  // Changes when a name or a tick may have come to mean another moment.
  std::uint64_t version() const { return version_; }

  // nullptr if there is none.
  Moment FindSnapshot(std::string_view name) const;
  Moment FindTick(std::int64_t tick) const;
  // These fail if there is none, saying what there is.
  Moment RequireSnapshot(std::string_view name) const;
  Moment RequireTick(std::int64_t tick) const;

  // Replaces any of that name.
  void TakeSnapshot(std::string_view name, const State& state);
  void DropSnapshot(std::string_view name);
  void SetHistory(std::size_t ticks);
  // For a state whose tick has just been counted.
  void KeepTick(const State& state);
  // These forget the ticks that do not lead to the moment which they give.
  Moment ReturnToSnapshot(std::string_view name);
  Moment ReturnToTick(std::int64_t tick);

 private:
  void ForgetTicksAfter(const Moment& last);

  Cow<std::map<std::string, Snapshot>> snapshots_{std::map<std::string, Snapshot>()};
  Cow<std::deque<Moment>> ticks_{std::deque<Moment>()};
  std::size_t history_ = 0;
  std::uint64_t version_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_TIMELINE_H_
