// UTF-8 text on its way to a terminal. Every function accepts invalid bytes.
#ifndef ENTABLE_TOOLS_SHELL_TEXT_H_
#define ENTABLE_TOOLS_SHELL_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "entable/detail/strings.h"
#include "tools/shared/trim.h"

namespace entable::shell {

// Spells out what a terminal would act on rather than show, as in \n, \x1b and \u202e.
std::string Visible(std::string_view text);
// The same, but newlines stay.
std::string VisibleLines(std::string_view text);

// The columns that visible text takes up.
std::size_t Width(std::string_view text);
// Visible text cut to `width` columns, ending in an ellipsis if any is missing.
std::string CutToWidth(std::string_view text, std::size_t width);

std::string LowerCase(std::string_view text);  // of ASCII letters
bool IsLetter(char c);
bool IsDigit(char c);

using internal::Quote;
using tools::Trim;

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_TEXT_H_
