#include "planner/optimize/torus.h"

#include <string_view>
#include <utility>
#include <vector>

#include "common/assert.h"
#include "planner/make.h"
#include "planner/optimize/predicates.h"

namespace entable::internal {
namespace {

ExprPtr Number(double value) { return MakeConstant(value, Type::float64); }

class Unroller {
 public:
  Unroller(const OptimizerContext& context, Plan& plan)
      : context_(context),
        join_(std::get<Join>(plan.node)),
        points_(*join_.proximity),  // NOLINT(*-unchecked-optional-access)
        right_(plan.inputs[1]) {}

  void Unroll() && {
    const ExprPtr left_reach = points_.left.reach;
    const bool is_bounded = left_reach != nullptr || join_.method != JoinMethod::kNearest;
    if (is_bounded && (left_reach == nullptr || ColumnsRead(*left_reach).empty()))
      reach_ = Sum(Sum(left_reach, points_.right.reach), Number(0));
    Predicates condition = Conjuncts(join_.condition);
    for (std::size_t axis = 0; axis < points_.sizes.size(); ++axis) {
      if (points_.sizes[axis] != nullptr) condition.insert(condition.begin(), UnrollAxis(axis));
    }
    join_.condition = MakeAnd(std::move(condition));
    // Every coordinate is at least its size, so this covers what shifting it rounds off.
    points_.rounding = std::max(points_.rounding, 0x1p-48);
    points_.tight = false;
    points_.left.signed_reach = points_.right.signed_reach = nullptr;
    points_.sizes.assign(points_.sizes.size(), nullptr);
  }

 private:
  ExprPtr Call(std::string_view name, std::vector<ExprPtr> args) const {
    ExprPtr call = MakeOperator(context_.functions, name, std::move(args));
    ENTABLE_ASSERT(call != nullptr);
    return call;
  }
  ExprPtr Sum(const ExprPtr& a, const ExprPtr& b) const {
    return a == nullptr ? b : b == nullptr ? a : Call("+", {a, b});
  }
  ExprPtr AsDouble(const ExprPtr& number) const {
    if (number->type == Type::float64) return number;
    return MakeCall(context_.functions.Cast(number->type, Type::float64), {number});
  }
  ExprPtr AddColumn(std::string name) const {
    return MakeColumn(context_.statement.AddColumn(std::move(name), Type::float64), Type::float64);
  }

  // Gives the test of whether a pair has the nearest image.
  ExprPtr UnrollAxis(std::size_t axis) {
    const ExprPtr size = AsDouble(points_.sizes[axis]);
    const auto wrap = [&](const ExprPtr& at) {
      return Call("$wrap", {AsDouble(at), Number(0), size});
    };
    const ExprPtr left = wrap(points_.left.axes[axis]);
    const ExprPtr right = AddColumn("wrapped");
    const ExprPtr image = AddColumn("image");
    right_ = MakeProject(right_, {{right->column, wrap(points_.right.axes[axis])}});
    const Values images = {{image->column}, {{Number(0)}, {Number(-1)}, {Number(1)}}};
    right_ = MakePlan(Join{}, {right_, MakePlan(images)});

    const ExprPtr half = Call("*", {size, Number(0.5)});
    const ExprPtr shifted = Sum(right, Call("*", {image, size}));
    const ExprPtr border = reach_ == nullptr ? half : Call("clamp", {reach_, Number(0), half});
    const ExprPtr from_middle = Call("abs", {Call("-", {shifted, half})});
    const ExprPtr most = Call("*", {Sum(half, border), Number(1 + 0x1p-14)});
    right_ = MakeFilter(right_,
                        MakeOr({Call("=", {image, Number(0)}), Call("<=", {from_middle, most})}));

    points_.left.axes[axis] = Sum(left, size);
    points_.right.axes[axis] = Sum(shifted, size);
    // A NULL or a NaN meets the row itself.
    const ExprPtr minus_half = Call("-", {half});
    const ExprPtr nearest =
        MakeExpr(ExprKind::kCase, Type::float64,
                 {Call("<", {Call("-", {right, left}), minus_half}), Number(1),
                  Call("<", {Call("-", {left, right}), minus_half}), Number(-1), Number(0)});
    return Call("=", {image, nearest});
  }

  const OptimizerContext& context_;
  Join& join_;
  Proximity& points_;
  PlanPtr& right_;
  ExprPtr reach_;  // of a right row, if it is the same for all left ones
};

}  // namespace

void UnrollTorus(const OptimizerContext& context, Plan& join) {
  const std::optional<Proximity>& points = std::get<Join>(join.node).proximity;
  if (points && points->is_on_torus()) Unroller(context, join).Unroll();
}

}  // namespace entable::internal
