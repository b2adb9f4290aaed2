// The commands that the shell handles itself, such as .schema. Each takes one line.
#ifndef ENTABLE_TOOLS_SHELL_DOT_COMMANDS_H_
#define ENTABLE_TOOLS_SHELL_DOT_COMMANDS_H_

#include <string>
#include <string_view>
#include <vector>

#include "tools/shell/runner.h"

namespace entable::shell {

bool LooksLikeDotCommand(std::string_view line);
Outcome RunDotCommand(Runner& runner, std::string_view line, const Source& source);

// With their dots.
std::vector<std::string> DotCommandNames();

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_DOT_COMMANDS_H_
