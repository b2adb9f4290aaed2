// Bound expressions: typed, with every name resolved and every cast explicit.
//
// A node never changes once built, so trees share subtrees. Each use of a shared subtree is
// evaluated on its own, so a volatile one must appear once; see ExprKind::kLet.
#ifndef ENTABLE_PLANNER_EXPR_H_
#define ENTABLE_PLANNER_EXPR_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "common/failure.h"
#include "entable/value.h"
#include "planner/signature.h"
#include "storage/schema/ids.h"

namespace entable::internal {

// Unique within a statement: one plan node, kLet or Write defines each column. The leaves of a
// vector may each have a copy of one kLet.
enum class ColumnId : std::uint32_t {};

struct Expr;
struct Plan;
struct UserType;
using ExprPtr = std::shared_ptr<const Expr>;
using PlanPtr = std::shared_ptr<Plan>;

enum class ExprKind : std::uint8_t {
  // `value`, which is NULL or of the node's type.
  kConstant,
  // The value of parameter `index`, which is NULL or of the node's type.
  kParameter,
  // `column`. If the input of the plan node lacks it, it is an outer column: it comes from the
  // current row of an enclosing subquery or lateral join.
  kColumn,
  // `function` of `args`.
  kCall,
  // Two or more args. An arg can fail only for the rows that the earlier ones leave undecided.
  kAnd,
  kOr,
  kCoalesce,
  // condition, result, condition, result, ..., else.
  kCase,
  // args[0] IN (the other args), all of one type. The others read no column and are not volatile.
  kInList,
  // args[1], in which `column` stands for args[0]: how BETWEEN, `CASE e` and the like evaluate an
  // operand once.
  kLet,
  // Whether the entity args[0] is alive, and whether it has `field.component`. NULL for NULL.
  kAlive,
  kHas,
  // `field` of the entity args[0]; NULL if that is NULL or dead or lacks the component.
  kFollow,
  // `field` of a singleton.
  kSingleton,
  kCurrentTick,
  // The `column` of the only row of `subquery`: NULL for none, an error for several.
  kScalarSubquery,
  kExists,
  // args[0] IN (the `column` of `subquery`), both of one type.
  kInSubquery,
  // A tuple, a composite or a vector, whose args are its leaves. It never leaves the binder.
  kRow,
};

struct Expr {
  ExprKind kind = ExprKind::kConstant;
  Type type = Type::null;
  Span span;
  std::vector<ExprPtr> args;

  Value value;
  std::uint32_t index = 0;
  // The parameter is a variable of a procedure, and so counts as a field does, not as a literal.
  bool is_variable = false;
  ColumnId column{};
  const Signature* function = nullptr;
  FieldId field;
  PlanPtr subquery;
  // Set if the INT is the code of a label. Only the binder and EXPLAIN look at it.
  std::shared_ptr<const UserType> enumeration;
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_EXPR_H_
