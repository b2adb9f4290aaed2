// Reading UTF-8 that may be invalid.
#ifndef ENTABLE_TOOLS_SHARED_UTF8_H_
#define ENTABLE_TOOLS_SHARED_UTF8_H_

#include <cstddef>
#include <string_view>

namespace entable::tools {

struct Character {
  char32_t code = 0;  // the byte itself if it is not valid
  std::size_t bytes = 1;
  bool valid = true;
};

// `text` must not be empty.
Character FirstCharacter(std::string_view text);

}  // namespace entable::tools

#endif  // ENTABLE_TOOLS_SHARED_UTF8_H_
