// Walking, searching and changing the case of UTF-8 text. All of it takes linear time, and stays
// within the text even if that is not valid.
#ifndef ENTABLE_ENGINE_FUNCTIONS_UTF8_H_
#define ENTABLE_ENGINE_FUNCTIONS_UTF8_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace entable::internal {

// The first or last `count` characters; all of them if there are fewer.
std::string_view FirstCharacters(std::string_view text, std::uint64_t count);
std::string_view LastCharacters(std::string_view text, std::uint64_t count);

// Writes up to 4 bytes, and returns their end.
char* EncodeCharacter(char32_t code, char* out);

// Like text.find(part, from), which is quadratic at worst.
std::size_t FindPart(std::string_view text, std::string_view part, std::size_t from = 0);

enum class LetterCase : std::uint8_t { kLower, kUpper };

// A letter may take more or fewer bytes in its other case.
std::size_t SizeInCase(std::string_view text, LetterCase to);
// Maps one character to one, whatever the locale. Writes SizeInCase bytes, and returns their end.
char* ChangeCase(std::string_view text, LetterCase to, char* out);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FUNCTIONS_UTF8_H_
