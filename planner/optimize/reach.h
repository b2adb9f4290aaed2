// Splits the bound of a distance between the two sides of a join.
#ifndef ENTABLE_PLANNER_OPTIMIZE_REACH_H_
#define ENTABLE_PLANNER_OPTIMIZE_REACH_H_

#include <optional>
#include <string_view>
#include <vector>

#include "planner/column_set.h"
#include "planner/expr.h"
#include "planner/signature.h"

namespace entable::internal {

// Harmless DOUBLEs whose sum is, rounding aside, at least the size of a bound. Null stands for 0.
// One is NULL only if the bound is; if the bound is NaN or infinite, so is one, or it is huge.
struct Reach {
  ExprPtr left;   // reads no right column
  ExprPtr right;  // reads no other column
};

// `expr` without the casts that can only round it.
const ExprPtr& SkipNumberCasts(const ExprPtr& expr);
// What `expr` is the square of, or nullptr.
ExprPtr SquaredOperand(const ExprPtr& expr);

class ReachBuilder {
 public:
  ReachBuilder(const FunctionSignatures& functions, const ColumnSet& right)
      : functions_(functions), right_(right) {}

  // For a bound that has no kLet or subquery and is not volatile.
  std::optional<Reach> Of(const ExprPtr& bound) const;
  std::optional<Reach> OfRoot(const ExprPtr& bound) const;
  // The same two without taking sizes, for a harmless bound that is a sum of terms of one side
  // each, scaled at most once. Where they equal the reach, that is the bound but for rounding.
  std::optional<Reach> Signed(const ExprPtr& bound) const;
  std::optional<Reach> SignedRoot(const ExprPtr& bound) const;

  ExprPtr Sum(const ExprPtr& a, const ExprPtr& b) const;
  Reach Sum(const Reach& a, const Reach& b) const {
    return {Sum(a.left, b.left), Sum(a.right, b.right)};
  }
  Reach Greater(const Reach& a, const Reach& b) const {
    return {Greater(a.left, b.left), Greater(a.right, b.right)};
  }

 private:
  ExprPtr Call(std::string_view name, std::vector<ExprPtr> args) const;
  ExprPtr Greater(const ExprPtr& a, const ExprPtr& b) const;
  ExprPtr AsDouble(const ExprPtr& number) const;
  // Of a harmless number.
  ExprPtr Size(const ExprPtr& number) const;
  std::optional<Reach> OfCall(const Expr& call) const;
  std::optional<Reach> SignedSum(const ExprPtr& sum) const;
  Reach Roots(Reach reach) const;
  std::optional<Reach> Scale(std::optional<Reach> reach, std::string_view how,
                             const ExprPtr& factor) const;

  const FunctionSignatures& functions_;
  const ColumnSet& right_;
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_OPTIMIZE_REACH_H_
