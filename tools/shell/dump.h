// .dump: SQL that rebuilds a world inside a new one, as a single transaction.
//
// A living entity keeps its slot and loses its generation, since only destroying and creating an
// entity that many times could bring that back. References are rewritten to match. One table is
// held at a time.
#ifndef ENTABLE_TOOLS_SHELL_DUMP_H_
#define ENTABLE_TOOLS_SHELL_DUMP_H_

#include "entable/world.h"

namespace entable::shell {

// After an error or Ctrl-C, what was printed lacks its COMMIT.
Result<void> PrintDump(World& world);

}  // namespace entable::shell

#endif  // ENTABLE_TOOLS_SHELL_DUMP_H_
