// The values of LIMIT and OFFSET.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_LIMIT_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_LIMIT_H_

#include <cstddef>
#include <optional>

#include "engine/exec/expr/evaluator.h"

namespace entable::internal {

// Fails if it is negative.
std::size_t RequireRowCount(std::int64_t count, std::string_view clause, Span span);

class RowWindow {
 public:
  // Each is below 2^63, so their sum fits.
  struct Bounds {
    std::size_t limit;
    std::size_t offset;
  };

  // Either may be null.
  RowWindow(const ExprPtr& limit, const ExprPtr& offset, const Scope& scope);

  Bounds Evaluate();

 private:
  const ExprPtr& limit_expr_;
  const ExprPtr& offset_expr_;
  std::optional<FixedValue> limit_;
  std::optional<FixedValue> offset_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATORS_LIMIT_H_
