#include "tools/explorer/calls/moments.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace entable::explorer {
namespace {

TickRange TicksOfHistory(World& world) {
  const QueryResult ticks = world
                                .query(
                                    "SELECT coalesce(min(tick), current_tick()), current_tick() "
                                    "FROM sys.snapshots WHERE name IS NULL")
                                .value();
  return {ticks.at(0, 0).as<std::int64_t>(), ticks.at(0, 1).as<std::int64_t>()};
}

}  // namespace

void Moments::NoteLoad(std::string_view bytes) {
  std::shared_ptr<const Recording> recording;
  if (const std::optional<TickRange> ticks = internal::RecordedTicks(bytes).value())
    recording = std::make_shared<Recording>(Recording{std::string(bytes), *ticks});
  const std::scoped_lock lock(mutex_);
  recording_ = std::move(recording);
}

TickRange Moments::Ticks(World& present) const {
  TickRange ticks = TicksOfHistory(present);
  const std::shared_ptr<const Recording> recorded = recording();
  if (recorded != nullptr && recorded->ticks.last + 1 >= ticks.first)
    ticks.first = std::min(ticks.first, recorded->ticks.first);
  return ticks;
}

void Moments::GoTo(World& fork, std::int64_t tick) const {
  const TickRange kept = TicksOfHistory(fork);
  if (tick == kept.last) return;
  const std::shared_ptr<const Recording> recorded = recording();
  if (recorded == nullptr || tick >= kept.first) {
    fork.query("RESTORE TICK ?", tick).value();
    return;
  }
  fork.query("SET history = 1").value();  // or as many ticks are replayed as were kept then
  internal::LoadAtTick(fork, recorded->bytes, tick).value();
}

void Moments::Mark(const std::string& name, const World& snapshot) {
  if (name != "start" && name != "undo")
    throw Exception({ErrorCode::invalid_argument, "a mark is named start or undo"});
  World world = snapshot.fork();
  if (name == "start") GoTo(world, TicksOfHistory(world).first);
  world.query("SET history = 0").value();
  const std::scoped_lock lock(mutex_);
  marks_.insert_or_assign(name, Marked{std::move(world), recording_});
}

std::vector<std::string> Moments::Restore(const std::string& name, World& world) {
  std::unique_lock lock(mutex_);
  const auto found = marks_.find(name);
  if (found == marks_.end()) throw Exception({ErrorCode::unknown_name, "there is no such mark"});
  const Marked mark{found->second.world.fork(), found->second.recording};
  lock.unlock();
  std::vector<std::string> warnings = world.apply(mark.world.diff(world).value()).value();
  lock.lock();
  recording_ = mark.recording;
  return warnings;
}

std::shared_ptr<const Moments::Recording> Moments::recording() const {
  const std::scoped_lock lock(mutex_);
  return recording_;
}

}  // namespace entable::explorer
