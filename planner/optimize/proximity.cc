#include "planner/optimize/proximity.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "planner/make.h"
#include "planner/optimize/reach.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// The margin that the executor adds to a reach covers the rounding of this many operators.
constexpr std::size_t kMostSpatialNodes = 400;
constexpr std::size_t kMostBandComparisons = 32;
// Twice what one operator may round off.
constexpr double kFloatRounding = 0x1p-23;
constexpr double kDoubleRounding = 0x1p-52;

bool IsSmallApartFromConstants(const ExprPtr& expr) {
  const ExprPtr plain = ReplaceSubtrees(expr, [](const Expr& each) {
    return IsConstantSubquery(each) ? MakeConstant({}, each.type) : nullptr;
  });
  return IsSmall(*plain, kMostSpatialNodes);
}

// nullptr if the result would not be small.
ExprPtr InlineLets(const ExprPtr& expr) {
  bool small = true;
  ExprPtr inlined = ReplaceSubtrees(expr, [&](const Expr& let) -> ExprPtr {
    if (let.kind != ExprKind::kLet || !small) return nullptr;
    const ExprPtr operand = InlineLets(let.args[0]);
    const ExprPtr body = InlineLets(let.args[1]);
    small = operand != nullptr && body != nullptr;
    if (!small) return let.args[0];
    return SubstituteColumns(body,
                             [&](ColumnId id) { return id == let.column ? operand : nullptr; });
  });
  return small && IsSmallApartFromConstants(inlined) ? inlined : nullptr;
}

// `expr` without kLets, or nullptr if it is not one to look into.
ExprPtr InPlainSight(const ExprPtr& expr) {
  return IsSmallApartFromConstants(expr) && !IsVolatile(*expr) ? InlineLets(expr) : nullptr;
}

struct Axis {
  ExprPtr left;
  ExprPtr right;
  ExprPtr size = {};
};

// Either side may be a constant, as in the tuple (x, 0).
std::optional<Axis> AsAxis(const ExprPtr& left, const ExprPtr& right, const ColumnSet& columns) {
  if (!ReadsOnly(*right, columns) || Reads(*left, columns)) return std::nullopt;
  const auto is_usable = [](const Expr& at) {
    return IsNumeric(at.type) && IsHarmless(at) && !HasSubquery(at);
  };
  if (!is_usable(*left) || !is_usable(*right)) return std::nullopt;
  return Axis{left, right};
}

bool HasVariable(const ExprPtr& expr) {
  return expr->is_variable || std::ranges::any_of(expr->args, HasVariable);
}
bool Varies(const ExprPtr& coordinate) {
  return !ColumnsRead(*coordinate).empty() || HasVariable(coordinate);
}
bool LinksBothSides(const Axis& axis) { return Varies(axis.left) && Varies(axis.right); }

// The difference of the two sides on one axis, or its size.
std::optional<Axis> AsGap(const ExprPtr& expr, const ColumnSet& right) {
  const Expr& gap = *SkipNumberCasts(expr);
  if (IsCall(gap, "abs")) return AsGap(gap.args[0], right);
  const bool is_on_circle = IsCall(gap, "$gap") && !Varies(gap.args[2]) &&
                            IsHarmless(*gap.args[2]) && !HasSubquery(*gap.args[2]);
  if (!is_on_circle && (!IsCall(gap, "-") || gap.args.size() != 2)) return std::nullopt;
  std::optional<Axis> axis = AsAxis(gap.args[0], gap.args[1], right);
  if (!axis) axis = AsAxis(gap.args[1], gap.args[0], right);
  if (axis && is_on_circle) axis->size = gap.args[2];
  return axis;
}

void AddAxis(Proximity& proximity, const Axis& axis) {
  proximity.left.axes.push_back(axis.left);
  proximity.right.axes.push_back(axis.right);
  proximity.sizes.push_back(axis.size);
  // The executor holds coordinates as DOUBLEs.
  if (axis.left->type == Type::int64 || axis.right->type == Type::int64) {
    proximity.rounding = std::max(proximity.rounding, kDoubleRounding);
  }
}

bool AddGap(Proximity& proximity, const ExprPtr& gap, const ColumnSet& right) {
  const std::optional<Axis> axis = gap != nullptr ? AsGap(gap, right) : std::nullopt;
  if (axis) AddAxis(proximity, *axis);
  return axis.has_value();
}

bool AddSquaredGaps(Proximity& proximity, const ExprPtr& expr, const ColumnSet& right) {
  const Expr& sum = *SkipNumberCasts(expr);
  if (!IsCall(sum, "+")) return AddGap(proximity, SquaredOperand(expr), right);
  return std::ranges::all_of(
      sum.args, [&](const ExprPtr& arg) { return AddSquaredGaps(proximity, arg, right); });
}

struct Distance {
  Proximity points;
  bool squared = false;
};

std::optional<Distance> MatchDistance(const ExprPtr& expr, const ColumnSet& right) {
  const Expr& call = *SkipNumberCasts(expr);
  Distance distance;
  bool matches = false;
  if (IsCall(call, "hypot")) {
    matches = std::ranges::all_of(
        call.args, [&](const ExprPtr& arg) { return AddGap(distance.points, arg, right); });
  } else {
    distance.squared = !IsCall(call, "sqrt");
    matches = AddSquaredGaps(distance.points, distance.squared ? expr : call.args[0], right);
  }
  const std::size_t axes = distance.points.left.axes.size();
  if (!matches || axes < 2 || axes > 3 || std::ranges::none_of(distance.points.left.axes, Varies) ||
      std::ranges::none_of(distance.points.right.axes, Varies)) {
    return std::nullopt;
  }
  return distance;
}

struct Inequality {
  ExprPtr lesser;
  ExprPtr greater;
};

// Those that read both sides.
std::vector<Inequality> InequalitiesOf(const Predicates& predicates, const ColumnSet& right) {
  std::vector<Inequality> found;
  for (const ExprPtr& predicate : predicates) {
    if ((ReadsOnly(*predicate, right) && !HasVariable(predicate)) || !Reads(*predicate, right))
      continue;
    for (const ExprPtr& each : Conjuncts(InPlainSight(predicate))) {
      if (IsCall(*each, "<") || IsCall(*each, "<=")) {
        found.push_back({each->args[0], each->args[1]});
      } else if (IsCall(*each, ">") || IsCall(*each, ">=")) {
        found.push_back({each->args[1], each->args[0]});
      }
    }
  }
  std::erase_if(found, [](const Inequality& each) { return !IsNumeric(each.lesser->type); });
  return found;
}

std::optional<Distance> MatchBall(const Inequality& inequality, const ReachBuilder& builder,
                                  const ColumnSet& right) {
  std::optional<Distance> distance = MatchDistance(inequality.lesser, right);
  if (!distance) return std::nullopt;
  const std::optional<Reach> reach =
      distance->squared ? builder.OfRoot(inequality.greater) : builder.Of(inequality.greater);
  if (!reach) return std::nullopt;
  distance->points.left.reach = reach->left;
  distance->points.right.reach = reach->right;
  return distance;
}

// An inequality as a sum that is at most 0.
struct SignedTerms {
  struct Term {
    ExprPtr expr;
    bool negative = false;
    bool was_lesser = false;
  };

  explicit SignedTerms(const Inequality& inequality) {
    Add(inequality.lesser, false, true);
    Add(inequality.greater, true, false);
  }

  void Add(const ExprPtr& expr, bool negative, bool was_lesser) {
    has_floats = has_floats || expr->type == Type::float32;
    if (SkipNumberCasts(expr) != expr) return Add(expr->args[0], negative, was_lesser);
    if (!IsCall(*expr, "+") && !IsCall(*expr, "-")) {
      return terms.push_back({expr, negative, was_lesser});
    }
    for (const ExprPtr& arg : expr->args) {
      const bool subtracted = IsCall(*expr, "-") && &arg == &expr->args.back();
      Add(arg, negative != subtracted, was_lesser);
    }
  }

  // The term that is `term` with the other sign. NaN passes for anything on the greater side, so
  // one of the two must have stood on the lesser.
  const Term* FindOpposite(const Term& term) const {
    const auto found = std::ranges::find_if(terms, [&](const Term& each) {
      return each.negative != term.negative && (each.was_lesser || term.was_lesser) &&
             SameExpr(*each.expr, *term.expr);
    });
    return found == terms.end() ? nullptr : &*found;
  }

  std::optional<Reach> ReachWithout(const Term* a, const Term* b, const ReachBuilder& reach) const {
    Reach total;
    for (const Term& term : terms) {
      if (&term == a || &term == b) continue;
      const std::optional<Reach> part = reach.Of(term.expr);
      if (!part) return std::nullopt;
      total = reach.Sum(total, *part);
    }
    return total;
  }

  double Rounding() const {
    return static_cast<double>(terms.size()) * (has_floats ? kFloatRounding : kDoubleRounding);
  }

  std::vector<Term> terms;
  bool has_floats = false;
};

// False unless `expr` is a sum of calls of abs.
bool AppendAbsTerms(const ExprPtr& expr, std::vector<ExprPtr>& terms) {
  const Expr& sum = *SkipNumberCasts(expr);
  if (IsCall(sum, "abs")) terms.push_back(expr);
  return IsCall(sum, "abs") ||
         (IsCall(sum, "+") && std::ranges::all_of(sum.args, [&](const ExprPtr& arg) {
            return AppendAbsTerms(arg, terms);
          }));
}

// Collects a band on each axis.
class Bands {
 public:
  Bands(const ReachBuilder& builder, const ColumnSet& right) : builder_(builder), right_(right) {
    found_.shape = Proximity::Shape::kBox;
  }

  // abs(p - q) < r. A sum of such terms bounds each of them.
  void TryAbs(const Inequality& inequality) {
    std::vector<ExprPtr> terms;
    if (!AppendAbsTerms(inequality.lesser, terms)) return;
    for (const ExprPtr& term : terms) {
      const std::optional<Axis> axis = AsGap(term, right_);
      const std::optional<Reach> reach = axis ? builder_.Of(inequality.greater) : std::nullopt;
      if (axis && reach && LinksBothSides(*axis)) Add(*axis, *reach);
    }
  }

  // p - q < r and q - p < s, with their terms on either side, as BETWEEN gives them.
  void TryRange(const SignedTerms& first, const SignedTerms& second) {
    for (const SignedTerms::Term& p : first.terms) {
      const SignedTerms::Term* other_p = second.FindOpposite(p);
      if (other_p == nullptr) continue;
      for (const SignedTerms::Term& q : first.terms) {
        const SignedTerms::Term* other_q =
            p.negative != q.negative ? second.FindOpposite(q) : nullptr;
        const std::optional<Axis> axis =
            other_q != nullptr ? AsAxis(p.expr, q.expr, right_) : std::nullopt;
        if (!axis || !LinksBothSides(*axis)) continue;
        const std::optional<Reach> one_way = first.ReachWithout(&p, &q, builder_);
        const std::optional<Reach> other_way = second.ReachWithout(other_p, other_q, builder_);
        if (one_way && other_way && Add(*axis, builder_.Greater(*one_way, *other_way))) {
          found_.shape = Proximity::Shape::kRanges;
          found_.rounding = std::max({found_.rounding, first.Rounding(), second.Rounding()});
        }
        return;
      }
    }
  }

  std::optional<Proximity> Finish() && {
    // A range on one axis is left to a range join.
    if (found_.left.axes.size() == 1 && found_.shape == Proximity::Shape::kBox) {
      const ExprPtr zero = MakeConstant(0.0, Type::float64);
      AddAxis(found_, {zero, zero});
    }
    if (found_.left.axes.size() < 2) return std::nullopt;
    found_.left.reach = reach_.left;
    found_.right.reach = reach_.right;
    return std::move(found_);
  }

 private:
  bool Add(const Axis& axis, const Reach& reach) {
    const auto is_known = [&](const ExprPtr& known) {
      return SameExpr(*SkipNumberCasts(known), *SkipNumberCasts(axis.right));
    };
    const std::vector<ExprPtr>& axes = found_.right.axes;
    if (axes.size() == 3 || std::ranges::any_of(axes, is_known)) return false;
    AddAxis(found_, axis);
    reach_ = builder_.Greater(reach_, reach);
    return true;
  }

  const ReachBuilder& builder_;
  const ColumnSet& right_;
  Proximity found_;
  Reach reach_;
};

}  // namespace

std::optional<Proximity> AsDistance(const ExprPtr& expr, const ColumnSet& right) {
  const ExprPtr plain = InPlainSight(expr);
  std::optional<Distance> distance = plain != nullptr ? MatchDistance(plain, right) : std::nullopt;
  if (!distance) return std::nullopt;
  return std::move(distance->points);
}

std::optional<Proximity> FindProximity(const FunctionSignatures& functions,
                                       const Predicates& predicates, const ColumnSet& right) {
  const ReachBuilder builder(functions, right);
  const std::vector<Inequality> inequalities = InequalitiesOf(predicates, right);
  for (const Inequality& inequality : inequalities) {
    if (std::optional<Distance> ball = MatchBall(inequality, builder, right)) {
      return std::move(ball->points);
    }
  }
  Bands bands(builder, right);
  std::vector<SignedTerms> sums;
  for (const Inequality& inequality : inequalities) {
    if (sums.size() == kMostBandComparisons) break;
    bands.TryAbs(inequality);
    SignedTerms sum(inequality);
    for (const SignedTerms& earlier : sums) bands.TryRange(earlier, sum);
    sums.push_back(std::move(sum));
  }
  for (const ExprPtr& predicate : predicates) {
    const ExprPtr equality = IsCall(*predicate, "=") ? InPlainSight(predicate) : nullptr;
    for (std::size_t side = 0; equality != nullptr && side < 2; ++side)
      bands.TryAbs({equality->args[side], equality->args[1 - side]});
  }
  return std::move(bands).Finish();
}

std::optional<Proximity> AsTightBound(const FunctionSignatures& functions, const ExprPtr& predicate,
                                      const ColumnSet& right) {
  const std::vector<Inequality> found = InequalitiesOf({predicate}, right);
  if (found.size() != 1 || !IsHarmless(*predicate) ||
      Conjuncts(InPlainSight(predicate)).size() != 1) {
    return std::nullopt;
  }
  const ReachBuilder builder(functions, right);
  std::optional<Distance> ball = MatchBall(found[0], builder, right);
  if (!ball) return std::nullopt;
  const std::optional<Reach> reach =
      ball->squared ? builder.SignedRoot(found[0].greater) : builder.Signed(found[0].greater);
  if (!reach) return std::nullopt;
  ball->points.left.signed_reach = reach->left;
  ball->points.right.signed_reach = reach->right;
  ball->points.tight = true;
  return std::move(ball->points);
}

}  // namespace entable::internal
