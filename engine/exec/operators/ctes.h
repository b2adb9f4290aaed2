// A WITH item whose rows are held for several readers.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_CTES_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_CTES_H_

#include <span>

#include "engine/exec/operator.h"

namespace entable::internal {

class HeldCte {
 public:
  HeldCte(CteId cte, const Plan& definition, std::span<const ColumnId> columns, const Scope& outer);

  // The scope in which it can be read. Its rows are computed when they first are.
  const Scope& scope() const { return scope_; }
  // Forgets the rows if anything that they came from has changed.
  void Start();

 private:
  const Rows& Compute();

  OperatorPtr definition_;
  Freshness freshness_;
  Scope scope_;
  Rows rows_;
  bool computed_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_CTES_H_
