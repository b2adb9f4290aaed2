// Text without the blanks and line ends around it.
#ifndef ENTABLE_TOOLS_SHARED_TRIM_H_
#define ENTABLE_TOOLS_SHARED_TRIM_H_

#include <algorithm>
#include <string_view>

namespace entable::tools {

inline std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpaces), text.size()));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

}  // namespace entable::tools

#endif  // ENTABLE_TOOLS_SHARED_TRIM_H_
