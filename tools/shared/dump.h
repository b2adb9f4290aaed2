// SQL that rebuilds a world inside a new one, as a single transaction.
//
// A living entity keeps its slot and loses its generation, since only destroying and creating an
// entity that many times could bring that back. References are rewritten to match. One table is
// held at a time.
#ifndef ENTABLE_TOOLS_SHARED_DUMP_H_
#define ENTABLE_TOOLS_SHARED_DUMP_H_

#include <functional>
#include <string>

#include "entable/world.h"

namespace entable::tools {

// Gives `emit` each statement, without its semicolon. That may throw Exception to stop it. After an
// error there has been no COMMIT.
Result<void> DumpWorld(World& world, const std::function<void(const std::string&)>& emit);

}  // namespace entable::tools

#endif  // ENTABLE_TOOLS_SHARED_DUMP_H_
