// Turns bound expressions into instructions.
//
// Every row computes every arm. What the evaluator would fail on, or must decide, sets a guard, but
// only for the rows that would reach it there. The owner then hands those rows to the evaluator.
#ifndef ENTABLE_ENGINE_EXEC_PROGRAM_LOWERING_H_
#define ENTABLE_ENGINE_EXEC_PROGRAM_LOWERING_H_

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/exec/program/calls.h"
#include "planner/expr.h"

namespace entable::internal::program {

// Whether this node has instructions, if its arguments have.
bool CanLower(const Expr& expr);

class Lowering {
 public:
  // Gives the expressions that come from outside the program. All others must be ones that
  // CanLower, or the columns of their kLets.
  using FindInput = absl::FunctionRef<std::optional<Datum>(const Expr&)>;

  Lowering(Builder& builder, FindInput find_input, Guess guess)
      : builder_(builder), find_input_(find_input), guess_(guess), doubtful_(builder.Mask(false)) {}

  Builder& builder() const { return builder_; }

  Datum Lower(const Expr& expr, Term wanted);
  // The wanted rows for which it is true.
  Term LowerPredicate(const Expr& expr, Term wanted);

  // Adds rows to those of the next guard.
  void Doubt(Term rows) { doubtful_ = Or(doubtful_, rows); }
  // Guards against all that has been lowered since the last guard.
  void Guard();

  bool has_guard() const { return has_guard_; }

 private:
  Datum LowerFunction(const Expr& expr, Term wanted);
  Datum LowerAndOr(const Expr& expr, Term wanted);
  Datum LowerCase(std::span<const ExprPtr> args, Term wanted);
  Datum LowerCoalesce(const Expr& expr, Term wanted);
  Datum LowerInList(const Expr& expr, Term wanted);
  Datum LowerLet(const Expr& expr, Term wanted);

  Builder& builder_;
  FindInput find_input_;
  Guess guess_;
  std::vector<std::pair<ColumnId, Datum>> lets_;
  Term doubtful_;
  bool has_guard_ = false;
};

}  // namespace entable::internal::program

#endif  // ENTABLE_ENGINE_EXEC_PROGRAM_LOWERING_H_
