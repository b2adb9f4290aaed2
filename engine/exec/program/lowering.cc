#include "engine/exec/program/lowering.h"

#include <algorithm>

#include "common/assert.h"

namespace entable::internal::program {

bool CanLower(const Expr& expr) {
  // Beyond this, hashing is quicker than comparing with each.
  constexpr std::size_t kLongestList = 48;
  if (!HasLane(expr.type)) return false;
  switch (expr.kind) {
    case ExprKind::kCall:
      return CanLowerCall(*expr.function);
    case ExprKind::kInList:
      return expr.args.size() <= kLongestList;
    case ExprKind::kConstant:
    case ExprKind::kAnd:
    case ExprKind::kOr:
    case ExprKind::kCoalesce:
    case ExprKind::kCase:
    case ExprKind::kLet:
      return true;
    default:
      return false;
  }
}

Datum Lowering::Lower(const Expr& expr, Term wanted) {
  if (const std::optional<Datum> input = find_input_(expr)) return *input;
  switch (expr.kind) {
    case ExprKind::kConstant:
      return DatumConstant(builder_, expr.type, expr.value);
    case ExprKind::kCall:
      return LowerFunction(expr, wanted);
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return LowerAndOr(expr, wanted);
    case ExprKind::kCase:
      return LowerCase(expr.args, wanted);
    case ExprKind::kCoalesce:
      return LowerCoalesce(expr, wanted);
    case ExprKind::kInList:
      return LowerInList(expr, wanted);
    case ExprKind::kLet:
      return LowerLet(expr, wanted);
    default:
      break;
  }
  const auto let = std::find_if(lets_.rbegin(), lets_.rend(),
                                [&](const auto& each) { return each.first == expr.column; });
  ENTABLE_ASSERT(expr.kind == ExprKind::kColumn && let != lets_.rend());
  return let->second;
}

Term Lowering::LowerPredicate(const Expr& expr, Term wanted) {
  if (expr.kind != ExprKind::kAnd || find_input_(expr)) {
    return And(wanted, Lower(expr, wanted).is_true());
  }
  for (const ExprPtr& conjunct : expr.args)
    wanted = And(wanted, Lower(*conjunct, wanted).is_true());
  return wanted;
}

void Lowering::Guard() {
  if (IsNever(doubtful_)) return;
  builder_.Effect(Op::kGuard, std::exchange(doubtful_, builder_.Mask(false)));
  has_guard_ = true;
}

Datum Lowering::LowerFunction(const Expr& expr, Term wanted) {
  std::vector<Datum> args;
  args.reserve(expr.args.size());
  for (const ExprPtr& arg : expr.args) args.push_back(Lower(*arg, wanted));
  const auto [value, doubtful] = LowerCall(builder_, *expr.function, args, guess_);
  Doubt(And(doubtful, wanted));
  return value;
}

Datum Lowering::LowerAndOr(const Expr& expr, Term wanted) {
  const bool is_and = expr.kind == ExprKind::kAnd;
  Term undecided = builder_.Mask(true);
  Term decided = builder_.Mask(false);
  Term any_null = decided;
  for (const ExprPtr& arg : expr.args) {
    const Datum value = Lower(*arg, And(wanted, undecided));
    const Term decides = is_and ? value.is_false() : value.is_true();
    undecided = And(undecided, Not(decides));
    decided = Or(decided, decides);
    any_null = Or(any_null, value.is_null);
  }
  return {Type::boolean, is_and ? undecided : decided, And(any_null, undecided)};
}

Datum Lowering::LowerCase(std::span<const ExprPtr> args, Term wanted) {
  std::vector<std::pair<Term, Datum>> arms;
  for (; args.size() > 1; args = args.subspan(2)) {
    const Term holds = Lower(*args[0], wanted).is_true();
    arms.emplace_back(holds, Lower(*args[1], And(wanted, holds)));
    wanted = And(wanted, Not(holds));
  }
  Datum result = Lower(*args[0], wanted);
  for (std::size_t i = arms.size(); i-- > 0;) {
    result = SelectDatum(arms[i].first, arms[i].second, result);
  }
  return result;
}

Datum Lowering::LowerCoalesce(const Expr& expr, Term wanted) {
  Datum result = Lower(*expr.args[0], wanted);
  for (const ExprPtr& arg : std::span(expr.args).subspan(1)) {
    const Term is_null = result.is_null;
    const Datum next = Lower(*arg, And(wanted, is_null));
    result = SelectDatum(is_null, next, result);
    result.is_null = And(is_null, next.is_null);
  }
  return result;
}

Datum Lowering::LowerInList(const Expr& expr, Term wanted) {
  const Datum value = Lower(*expr.args[0], wanted);
  Term found = builder_.Mask(false);
  Term has_null = found;
  for (const ExprPtr& arg : std::span(expr.args).subspan(1)) {
    const Datum item = Lower(*arg, wanted);
    found = Or(found, And(AreEqual(value, item), Not(item.is_null)));
    has_null = Or(has_null, item.is_null);
  }
  return {Type::boolean, found, Or(value.is_null, And(has_null, Not(found)))};
}

Datum Lowering::LowerLet(const Expr& expr, Term wanted) {
  const Datum value = Lower(*expr.args[0], wanted);
  lets_.emplace_back(expr.column, value);
  const Datum result = Lower(*expr.args[1], wanted);
  lets_.pop_back();
  return result;
}

}  // namespace entable::internal::program
