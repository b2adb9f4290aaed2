// Decoding, quoting and escaping text, which the library shares with the project's own tools. This
// is not part of the API, and may change.
#ifndef ENTABLE_DETAIL_STRINGS_H_
#define ENTABLE_DETAIL_STRINGS_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace entable::internal {

struct Character {
  char32_t code = 0;  // the byte itself if it is not valid UTF-8
  std::size_t bytes = 1;
  bool valid = true;
};

// `text` must not be empty.
Character DecodeFirstCharacter(std::string_view text);

// `text` between two `quote`s, with those inside it doubled, as in SQL and CSV.
std::string Quote(std::string_view text, char quote);

// Appends a JSON string that is valid UTF-8 on one line, whatever `text` holds.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace entable::internal

#endif  // ENTABLE_DETAIL_STRINGS_H_
