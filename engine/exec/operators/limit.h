// The values of LIMIT and OFFSET.
#ifndef ENTABLE_ENGINE_EXEC_OPERATORS_LIMIT_H_
#define ENTABLE_ENGINE_EXEC_OPERATORS_LIMIT_H_

#include <cstddef>
#include <limits>
#include <optional>

#include "engine/exec/expr/evaluator.h"

namespace entable::internal {

inline constexpr std::size_t kAllRows = std::numeric_limits<std::size_t>::max() / 2;

// Fails if it is negative, and gives at most kAllRows.
std::size_t RequireRowCount(std::int64_t count, std::string_view clause, Span span);

class RowWindow {
 public:
  // Each is at most kAllRows, so their sum fits.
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
