// Scripts: SQL mixed with dot commands, run a line at a time until the first error.
//
// A line is a dot command if it starts with a dot and a letter between two statements.
#ifndef ENTABLE_TOOLS_SHELL_SCRIPT_H_
#define ENTABLE_TOOLS_SHELL_SCRIPT_H_

#include <string_view>

#include "tools/shell/runner.h"
#include "tools/shell/streams.h"

namespace entable::shell {

Outcome RunText(Runner& runner, std::string_view text, const Source& source);
Outcome RunLines(Runner& runner, LineReader& input, const Source& source);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_SCRIPT_H_
