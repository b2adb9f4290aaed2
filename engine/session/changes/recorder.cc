#include "engine/session/changes/recorder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/current_error.h"
#include "common/platform/system.h"
#include "common/strings.h"
#include "engine/session/changes/patch.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::milliseconds kLongestUnwritten(20);
constexpr std::chrono::seconds kLongestUnsynced(1);
// Applying a patch takes about as long as reading so many more bytes.
constexpr std::size_t kBytesWorthPatch = 512;
constexpr std::size_t kLeastBytesBetweenWholes = std::size_t{1} << 16;
constexpr std::size_t kBytesWorthWriting = std::size_t{1} << 20;

// Each may have pages of its own for all its rows.
std::size_t MostWaiting(const State& state) {
  return std::clamp<std::size_t>((std::size_t{1} << 21) / (state.entity_count() + 1), 2, 256);
}

}  // namespace

Recorder::Recorder(Session& session, const std::string& path)
    : Subscriber(session),
      file_(path),
      output_(FileHeader(FileKind::kRecording)),
      digest_(DigestOf(session.state(), nullptr)),
      synced_at_(steady_clock::now()) {
  AppendWhole(moments_.emplace_back(Moment{session.state(), session.timeline().history()}));
  written_tick_ = session.state().counters().tick;
  file_.Write(std::exchange(output_, {}));
  const Options& options = session.options();
  // It writes nothing until there is a second moment.
  if (kHasThreads && options.threads != 1 && !options.submit_task)
    writer_ = std::thread([this] { WorkUntilFinished(); });
  try {
    file_.Commit();
  } catch (...) {
    Finish();
    throw;
  }
}

bool Recorder::IsNews(const State& state, const Touched& touched) const {
  const State& last = moments_.back().state;
  Counters counters = state.counters();
  counters.read_draws = last.counters().read_draws;
  return has_missed_one_ || touched != Touched() || counters != last.counters() ||
         state.catalog().version() != last.catalog().version();
}

void Recorder::Refresh(Session& session, const Touched& touched) {
  if (has_failed() || is_finishing_ || !IsNews(session.state(), touched)) return;
  std::unique_lock lock(mutex_);
  has_missed_one_ = true;
  moments_.push_back({session.state(), session.timeline().history()});
  has_missed_one_ = false;
  const std::size_t most = MostWaiting(session.state());
  if (!writer_.joinable()) {
    WriteWaiting(lock);
  } else if (moments_.size() - written_ >= most / 2) {
    if (!std::exchange(is_hurried_, true)) changed_.notify_all();
    changed_.wait(lock, [&] { return moments_.size() - written_ <= most || has_failed(); });
  }
  for (; written_ > 1; --written_) moments_.pop_front();
}

void Recorder::WorkUntilFinished() {
  std::unique_lock lock(mutex_);
  while (!is_finishing_ && !has_failed()) {
    changed_.wait_for(lock, kLongestUnwritten, [&] { return is_hurried_ || is_finishing_; });
    is_hurried_ = false;
    WriteWaiting(lock);
  }
}

void Recorder::Finish() noexcept {
  std::unique_lock lock(mutex_);
  is_finishing_ = true;
  changed_.notify_all();
  lock.unlock();
  if (writer_.joinable()) writer_.join();
  lock.lock();
  WriteWaiting(lock);
}

void Recorder::WriteWaiting(std::unique_lock<std::mutex>& lock) noexcept {
  if (has_failed()) return;
  const InterruptScope uninterrupted(nullptr);
  const AccountScope uncounted(nullptr);
  const bool is_last = is_finishing_;
  try {
    for (std::size_t count = moments_.size() - written_; count > 0; --count) {
      const Moment& last = moments_[written_ - 1];
      const Moment& moment = moments_[written_];
      lock.unlock();
      AppendMoment(last, moment);
      if (count == 1 || output_.size() >= kBytesWorthWriting) {
        file_.Write(output_);
        output_.clear();
        is_synced_ = false;
        written_tick_ = moment.state.counters().tick;
      }
      lock.lock();
      ++written_;
      changed_.notify_all();
    }
    if (is_synced_ || (!is_last && steady_clock::now() < synced_at_ + kLongestUnsynced)) return;
    lock.unlock();
    file_.Sync();
    is_synced_ = true;
    synced_at_ = steady_clock::now();
    lock.lock();
  } catch (...) {
    error_ = CurrentError({});
    if (!lock.owns_lock()) lock.lock();
    has_failed_.store(true, std::memory_order_release);
    changed_.notify_all();
  }
}

void Recorder::AppendMoment(const Moment& last, const Moment& moment) {
  std::string patch;
  const Digest digest = WritePatch([&](std::string_view bytes) { patch += bytes; }, last.state,
                                   digest_, moment.state);
  if (Fingerprint(last.state, std::exchange(digest_, digest)) == Fingerprint(moment.state, digest))
    return;
  AppendFrame(FileKind::kPatch, patch, moment.state);
  bytes_until_whole_ -= std::min(bytes_until_whole_, patch.size() + kBytesWorthPatch);
  if (bytes_until_whole_ == 0) AppendWhole(moment);
}

void Recorder::AppendWhole(const Moment& moment) {
  std::string world;
  const auto sink = [&](std::string_view bytes) { world += bytes; };
  BlockWriter out(sink);
  WriteWorld(out, moment.state, moment.history);
  AppendFrame(FileKind::kWorld, world, moment.state);
  // A regular world is small in a file, but no quicker to write.
  bytes_until_whole_ = kLeastBytesBetweenWholes + 4 * (world.size() + moment.state.entity_count());
}

void Recorder::AppendFrame(FileKind kind, const std::string& content, const State& state) {
  output_ += chain_.NextHeader(kind, content.size(), state.counters().tick);
  output_ += content;
}

void Recorder::Raise() const {
  Fail(error_.code,
       Concat("the recording has stopped, at tick ", written_tick_, ": ", error_.message), {},
       "the world is unharmed, and RECORD TO starts again");
}

}  // namespace entable::internal
