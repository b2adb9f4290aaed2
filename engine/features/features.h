// The statements that are built on the session, and that it could do without. Each is atomic.
#ifndef ENTABLE_ENGINE_FEATURES_FEATURES_H_
#define ENTABLE_ENGINE_FEATURES_FEATURES_H_

#include "engine/session/statements/registry.h"

namespace entable::internal {

ResultPtr Execute(const Request& request, const ast::ImportFlecs& import);
ResultPtr Execute(const Request& request, const ast::ExplainNormalForm& explain);
ResultPtr Execute(const Request& request, const ast::Normalize& normalize);

// Has those.
const StatementRegistry& FeatureStatements();

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_FEATURES_H_
