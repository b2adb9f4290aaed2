// A recording: a file of frames, each a patch or a whole world. docs/recording.md gives the layout.
//
// A frame's header says how long it is, so a tick is found by reading headers alone, and reached
// from the last whole world before it.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_RECORDING_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_RECORDING_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/interval.h"
#include "engine/session/save/world_format.h"

namespace entable::internal {

inline constexpr std::size_t kFrameHeaderBytes = 32;

// Each header's checksum takes in the one before.
class FrameChain {
 public:
  // `kind` is that of the content, which has `size` bytes and gives a world at `tick`.
  std::string NextHeader(FileKind kind, std::uint64_t size, std::int64_t tick);

 private:
  std::uint64_t last_ = 0;
};

// Bytes that can be read from anywhere.
struct SeekableBytes {
  std::uint64_t size;
  // Fills the span and returns its size, or less at the end.
  absl::FunctionRef<std::size_t(std::uint64_t offset, std::span<char>)> read_at;
};

// A read_at for bytes in memory.
inline auto ReaderOf(std::string_view bytes) {
  return [bytes](std::uint64_t offset, std::span<char> wanted) {
    return bytes.copy(wanted.data(), wanted.size(), offset);
  };
}

// A source for a BlockReader, which counts in `done` what it has read.
inline auto InOrder(const SeekableBytes& bytes, std::uint64_t& done) {
  return [&](std::span<char> wanted) {
    const std::size_t count = bytes.read_at(done, wanted);
    done += count;
    return count;
  };
}

struct WantedMoment {
  // Otherwise the last one that is whole.
  std::optional<std::int64_t> tick;
  // How many ticks up to it to give as well, if not as many as the recorded world kept.
  std::size_t history = 0;
};

// As ReadWorld. Warns if it stops short of the end.
WorldContent ReadRecording(const SeekableBytes& bytes, const WantedMoment& wanted,
                           const State& open, std::vector<std::string>& warnings);

// The least and the greatest. Nothing for a file of another kind.
std::optional<Interval> TicksOfRecording(const SeekableBytes& bytes);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_RECORDING_H_
