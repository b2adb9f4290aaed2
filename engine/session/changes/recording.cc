#include "engine/session/changes/recording.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/session/changes/patch.h"
#include "storage/write/state_builder.h"

namespace entable::internal {
namespace {

struct Frame {
  std::uint64_t offset;  // of its content
  std::uint64_t size;
  std::int64_t tick;
  bool is_whole;
  // Whether the tick count has just changed.
  bool begins_tick;
};

class RecordingReader {
 public:
  RecordingReader(const SeekableBytes& bytes, const State& open) : bytes_(bytes), open_(open) {
    ListFrames();
    RequireSound(!frames_.empty() && frames_[0].is_whole, "it has no whole moment: ", damage_);
  }

  const std::string& damage() const { return damage_; }
  Interval ticks() const {
    const auto [first, last] = std::ranges::minmax(frames_, {}, &Frame::tick);
    return {first.tick, last.tick};
  }
  std::vector<std::string>& warnings() { return warnings_; }

  WorldContent ReadLast(std::size_t history) {
    while (true) {
      try {
        return Replay(frames_.size() - 1, history);
      } catch (const Failure& failure) {
        if (reading_ == 0 || !IsFaultOfContent(failure)) throw;
        damage_ = Concat("in the frame at byte ", frames_[reading_].offset - kFrameHeaderBytes,
                         ", ", Abbreviate(failure.message, 200));
        frames_.resize(reading_);
      }
    }
  }

  WorldContent ReadTick(std::int64_t tick, std::size_t history) {
    for (std::size_t i = frames_.size(); i-- > 0;) {
      if (frames_[i].begins_tick && frames_[i].tick == tick) return Replay(i, history);
    }
    const auto [first, last] = ticks();
    Fail(ErrorCode::out_of_range,
         Concat("the recording has no tick ", tick, ": its ticks are from ", first, " to ", last,
                damage_.empty() ? "" : ", and then ", damage_));
  }

 private:
  void ListFrames() {
    FrameChain chain;
    std::array<char, kFrameHeaderBytes> bytes{};
    const std::string_view header(bytes.data(), bytes.size());
    for (std::uint64_t offset = kFileHeaderBytes; offset < bytes_.size || frames_.empty();) {
      CheckInterrupt();
      const bool is_there =
          offset + bytes.size() <= bytes_.size && bytes_.read_at(offset, bytes) == bytes.size();
      const bool is_whole = bytes[16] == 0;
      const std::uint64_t size = FromLittleEndian(header.substr(0, 8));
      const auto tick = static_cast<std::int64_t>(FromLittleEndian(header.substr(8, 8)));
      if (is_there &&
          header != chain.NextHeader(is_whole ? FileKind::kWorld : FileKind::kPatch, size, tick)) {
        damage_ = Concat("it is damaged at byte ", offset);
      } else if (!is_there || size > bytes_.size - offset - bytes.size()) {
        damage_ = Concat("it is cut short after byte ", offset);
      }
      if (!damage_.empty()) return;
      offset += bytes.size();
      frames_.push_back(
          {offset, size, tick, is_whole, frames_.empty() || frames_.back().tick != tick});
      offset += size;
    }
  }

  template <typename Read>
  auto ReadFrame(std::size_t number, const Read& read) {
    reading_ = number;
    std::uint64_t done = 0;
    const Frame& frame = frames_[number];
    return read([&](std::span<char> wanted) {
      wanted = wanted.first(std::min<std::uint64_t>(wanted.size(), frame.size - done));
      const std::size_t count = bytes_.read_at(frame.offset + done, wanted);
      done += count;
      return count;
    });
  }

  std::size_t WholeAtOrBefore(std::size_t number) const {
    while (!frames_[number].is_whole) --number;
    return number;
  }

  std::size_t RecordedHistory(std::size_t number) {
    return ReadFrame(WholeAtOrBefore(number), [](ByteSource source) {
      BlockReader in(source);
      return ReadHistory(in);
    });
  }

  WorldContent Replay(std::size_t last, std::size_t history) {
    warnings_.clear();
    if (history == 0) history = RecordedHistory(last);
    std::vector<std::size_t> kept;  // the latest first
    for (std::size_t i = last + 1; i-- > 0 && kept.size() < history;) {
      if (!frames_[i].begins_tick) continue;
      if (!kept.empty() &&
          (frames_[kept.back()].tick <= 0 || frames_[i].tick != frames_[kept.back()].tick - 1))
        break;
      kept.push_back(i);
    }
    std::size_t number = WholeAtOrBefore(kept.empty() ? last : kept.back());
    Digested now = {ReadFrame(number, [&](ByteSource source) {
      BlockReader in(source);
      return ReadWorld(in, open_, warnings_).state;
    })};
    if (number != last) now.digest = DigestOf(now.state, nullptr);
    std::vector<State> ticks;
    while (true) {
      RequireSound(now.state.counters().tick == frames_[number].tick, "a frame has the wrong tick");
      if (!kept.empty() && kept.back() == number) {
        ticks.push_back(now.state);
        kept.pop_back();
      }
      if (number++ == last) return {std::move(now.state), history, std::move(ticks)};
      // A later whole world repeats the moment before it.
      if (frames_[number].is_whole) continue;
      now = ReadFrame(number,
                      [&](ByteSource source) { return ReadPatch(source, now, open_, warnings_); });
    }
  }

  const SeekableBytes& bytes_;
  const State& open_;
  std::vector<Frame> frames_;
  std::size_t reading_ = 0;
  std::string damage_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::string FrameChain::NextHeader(FileKind kind, std::uint64_t size, std::int64_t tick) {
  std::string header;
  AppendLittleEndian(header, size, 8);
  AppendLittleEndian(header, static_cast<std::uint64_t>(tick), 8);
  AppendLittleEndian(header, static_cast<std::uint8_t>(kind), 8);
  last_ = Checksum(header, last_);
  AppendLittleEndian(header, last_, 8);
  return header;
}

WorldContent ReadRecording(const SeekableBytes& bytes, const WantedMoment& wanted,
                           const State& open, std::vector<std::string>& warnings) {
  RecordingReader reader(bytes, open);
  WorldContent content =
      wanted.tick ? reader.ReadTick(*wanted.tick, wanted.history) : reader.ReadLast(wanted.history);
  std::vector<std::string>& own = reader.warnings();
  std::ranges::sort(own);
  warnings.insert(warnings.end(), own.begin(), std::unique(own.begin(), own.end()));
  if (!wanted.tick && !reader.damage().empty()) {
    warnings.push_back(Concat("the recording opens at its last whole moment, in tick ",
                              content.state.counters().tick, ": ", reader.damage()));
  }
  return content;
}

std::optional<Interval> TicksOfRecording(const SeekableBytes& bytes) {
  std::uint64_t done = 0;
  const auto source = InOrder(bytes, done);
  if (BlockReader(source).kind() != FileKind::kRecording) return std::nullopt;
  return RecordingReader(bytes, State()).ticks();
}

}  // namespace entable::internal
