// entable serve. Both functions report what goes wrong, and then return false.
#ifndef ENTABLE_TOOLS_SHELL_SERVE_H_
#define ENTABLE_TOOLS_SHELL_SERVE_H_

#include <cstdint>

#include "entable/world.h"

namespace entable::shell {

// Whether this build has the explorer.
bool CheckCanServe();
// Prints the address, and serves until Ctrl-C.
bool ServeExplorer(World& world, std::uint16_t port, bool allow_writes);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_SERVE_H_
