// Writes one new text whose size is known, or bounded, in advance. A short one takes nothing from
// the arena.
#ifndef ENTABLE_ENGINE_FUNCTIONS_TEXT_BUILDER_H_
#define ENTABLE_ENGINE_FUNCTIONS_TEXT_BUILDER_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"
#include "common/text.h"
#include "engine/functions/utf8.h"

namespace entable::internal {

inline void CheckTextSize(std::uint64_t bytes) {
  if (bytes > kMaxTextBytes) {
    Fail(ErrorCode::limit, Concat("the result would be longer than the limit of ", kMaxTextBytes,
                                  " bytes for a text"));
  }
}

class TextBuilder {
 public:
  // Fails past kMaxTextBytes.
  TextBuilder(TextArena& arena, std::uint64_t most_bytes) {
    CheckTextSize(most_bytes);
    if (most_bytes > short_.size()) begin_ = end_ = arena.Allocate(most_bytes);
  }
  TextBuilder(const TextBuilder&) = delete;
  TextBuilder& operator=(const TextBuilder&) = delete;

  void Append(std::string_view piece) { end_ = std::copy(piece.begin(), piece.end(), end_); }
  void AppendCharacter(char32_t code) { end_ = EncodeCharacter(code, end_); }
  void AppendInCase(std::string_view piece, LetterCase to) { end_ = ChangeCase(piece, to, end_); }
  // Appends `piece` again and again, until that makes `bytes`.
  void AppendCycle(std::string_view piece, std::size_t bytes) {
    const char* start = end_;
    Append(piece.substr(0, bytes));
    for (std::size_t done = piece.size(); done < bytes; done *= 2) {
      Append({start, std::min(done, bytes - done)});
    }
  }

  Text Finish() const { return Text(std::string_view(begin_, end_)); }

 private:
  std::array<char, Text::kInlineBytes> short_{};
  char* begin_ = short_.data();
  char* end_ = begin_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_TEXT_BUILDER_H_
