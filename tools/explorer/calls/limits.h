// The explorer's fixed limits. docs/explorer.md lists them.
#ifndef ENTABLE_TOOLS_EXPLORER_CALLS_LIMITS_H_
#define ENTABLE_TOOLS_EXPLORER_CALLS_LIMITS_H_

#include <chrono>
#include <cstddef>

namespace entable::explorer {

inline constexpr std::size_t kMaxPathBytes = 128;  // routing recurses for each byte
inline constexpr std::size_t kMaxHeaderBytes = std::size_t{32} << 10;
inline constexpr std::size_t kMaxBodyBytes = std::size_t{1} << 20;
// Of a file that is opened or made, and of a script.
inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;
// For a request to arrive, and again for its reply to be taken.
inline constexpr std::chrono::seconds kTransferTime{10};
inline constexpr std::size_t kServerThreads = 8;

inline constexpr std::size_t kMaxReplyRows = 20'000;
// Past this a reply starts no further row, and cuts text short.
inline constexpr std::size_t kReplyBytes = std::size_t{4} << 20;
inline constexpr std::size_t kMaxShownTextBytes = std::size_t{64} << 10;

// Of one reply. The outcomes are those of a script's last statements.
inline constexpr std::size_t kMaxOutcomes = 200;
inline constexpr std::size_t kMaxOutcomeTextBytes = 120;
inline constexpr std::size_t kMaxWarnings = 100;
// After which a TICK lets the page look.
inline constexpr std::chrono::milliseconds kSliceTime{100};

inline constexpr std::size_t kLessonMemoryBytes = std::size_t{256} << 20;

// Past these, the least recently used go.
inline constexpr std::size_t kMaxKeptResults = 4;
inline constexpr std::size_t kMaxScratchWorlds = 16;

}  // namespace entable::explorer

#endif  // ENTABLE_TOOLS_EXPLORER_CALLS_LIMITS_H_
