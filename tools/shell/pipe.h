// `entable --pipe`: one JSON request a line in, and exactly one reply a line out, flushed.
#ifndef ENTABLE_TOOLS_SHELL_PIPE_H_
#define ENTABLE_TOOLS_SHELL_PIPE_H_

#include "entable/world.h"

namespace entable::shell {

// Serves standard input to its end. False if it could not be read.
bool ServePipe(World& world);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_PIPE_H_
