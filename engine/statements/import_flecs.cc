// IMPORT FLECS.
#include "engine/statements/statements.h"

namespace entable::internal {

ResultPtr Execute(const Request& /*request*/, const ast::ImportFlecs& /*statement*/) {
  Fail(ErrorCode::unsupported, "IMPORT FLECS is not supported yet");
}

}  // namespace entable::internal
