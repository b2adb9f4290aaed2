// The interactive shell. No error and no Ctrl-C ends it or loses the world.
#ifndef ENTABLE_TOOLS_SHELL_SHELL_H_
#define ENTABLE_TOOLS_SHELL_SHELL_H_

#include "tools/shell/runner.h"

namespace entable::shell {

// Reads the terminal until .quit or the end of input.
void RunShell(Runner& runner);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_SHELL_H_
