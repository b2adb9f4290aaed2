// Building messages, comparing names, and UTF-8.
//
// Names ignore the case of ASCII letters, quoted or not, and keep the spelling they were given.
#ifndef ENTABLE_COMMON_STRINGS_H_
#define ENTABLE_COMMON_STRINGS_H_

#include <concepts>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "entable/detail/strings.h"

namespace entable::internal {

inline void AppendPiece(std::string& out, std::string_view piece) { out += piece; }
inline void AppendPiece(std::string& out, char piece) { out += piece; }
template <std::integral T>
void AppendPiece(std::string& out, T piece) {
  out += std::to_string(piece);
}

// Joins text and integers. (absl::StrCat cannot take a std::string_view in Debian's build.)
template <typename... Pieces>
std::string Concat(const Pieces&... pieces) {
  std::string out;
  (AppendPiece(out, pieces), ...);
  return out;
}

std::string JoinStrings(std::span<const std::string> pieces, std::string_view separator);
inline constexpr std::size_t kMostNamesListed = 12;
// The first few, with commas between them.
std::string ListNames(std::span<const std::string> names);
// "1 column", "2 columns".
std::string CountOf(std::size_t count, std::string_view noun);

// At most about `bytes` of `text`, cut between characters, with "..." if some is missing.
std::string Abbreviate(std::string_view text, std::size_t bytes = 60);

// Without the spaces and tabs around it.
inline std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

std::string FoldCase(std::string_view name);
bool SameName(std::string_view a, std::string_view b);

// "did you mean Position?" for the candidate that `name` most likely misspells, or "".
std::string SuggestName(std::string_view name, std::span<const std::string> candidates);
std::size_t EditDistance(std::string_view a, std::string_view b);

inline bool IsContinuationByte(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0) == 0x80;
}
std::size_t CountCharacters(std::string_view utf8);
// The offset of the first byte that is not valid UTF-8, or npos.
std::size_t FindInvalidUtf8(std::string_view text);

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_STRINGS_H_
