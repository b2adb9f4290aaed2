#include "engine/features/features.h"

namespace entable::internal {

const StatementRegistry& FeatureStatements() {
  static const StatementRegistry registry = [] {
    StatementRegistry statements;
    statements.Register<ast::ImportFlecs, Execute>();
    statements.Register<ast::ExplainNormalForm, Execute>();
    statements.Register<ast::Normalize, Execute>();
    return statements;
  }();
  return registry;
}

}  // namespace entable::internal
