// EXPLAIN NORMAL FORM and NORMALIZE.
#include "engine/statements/statements.h"

namespace entable::internal {

ResultPtr Execute(const Request& /*request*/, const ast::ExplainNormalForm& /*statement*/) {
  Fail(ErrorCode::unsupported, "EXPLAIN NORMAL FORM is not supported yet");
}

ResultPtr Execute(const Request& /*request*/, const ast::Normalize& /*statement*/) {
  Fail(ErrorCode::unsupported, "NORMALIZE is not supported yet");
}

}  // namespace entable::internal
