// RECORD: appends each committed State to a recording.
//
// The world's thread only copies the State. Another makes the patches and writes them, if the host
// allows threads, and the world waits when that falls too far behind. Every State is destroyed on
// the world's thread, since it may hold the host's objects.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_RECORDER_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_RECORDER_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "common/platform/files.h"
#include "engine/session/changes/digest.h"
#include "engine/session/changes/recording.h"
#include "engine/session/subscriptions.h"

namespace entable::internal {

class Recorder final : public Subscriber {
 public:
  // Replaces the file with one that holds the world as it is.
  Recorder(Session& session, const std::string& path);
  ~Recorder() override { Finish(); }

  Touched interest() const override { return Touched::All(); }

  bool has_failed() const { return has_failed_.load(std::memory_order_acquire); }
  // Writes and syncs all that is left.
  void Finish() noexcept;
  // REQUIRES: has_failed().
  [[noreturn]] void Raise() const;

 private:
  struct Moment {
    State state;
    std::size_t history;
  };

  void Refresh(Session& session, const Touched& touched) override;
  bool IsNews(const State& state, const Touched& touched) const;
  void WorkUntilFinished();
  // Of the moments that wait. Gives the lock up meanwhile.
  void WriteWaiting(std::unique_lock<std::mutex>& lock) noexcept;
  void AppendMoment(const Moment& last, const Moment& moment);
  void AppendFrame(FileKind kind, const std::string& content, const State& state);
  void AppendWhole(const Moment& moment);

  // The writer's.
  AtomicFile file_;
  FrameChain chain_;
  std::string output_;
  Digest digest_;
  std::size_t bytes_until_whole_ = 0;
  std::int64_t written_tick_ = 0;
  bool is_synced_ = true;
  std::chrono::steady_clock::time_point synced_at_;
  Error error_;
  std::atomic<bool> has_failed_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  // The first `written_` are in the file, and there is always one of those.
  std::deque<Moment> moments_;
  std::size_t written_ = 1;
  bool is_hurried_ = false;
  bool is_finishing_ = false;

  // The world's.
  bool has_missed_one_ = false;
  std::thread writer_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_RECORDER_H_
