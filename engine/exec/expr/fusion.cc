#include "engine/exec/expr/fusion.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "engine/exec/program/lowering.h"
#include "engine/functions/function.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

class FusionAnalysis {
 public:
  enum class Role : std::uint8_t { kNone, kUniform, kColumn, kLowered };
  struct Traits {
    Role role = Role::kNone;
    bool is_pure = false;  // and cheap
    bool varies = false;
    bool reads_let = false;
    std::size_t operations = 0;
  };

  explicit FusionAnalysis(std::span<const ColumnId> input) : input_(input) {}

  Traits Analyze(const Expr& expr) {
    nodes_left_ = kMostNodes;
    return Visit(expr, 0);
  }

  void ForEachInput(const Expr& expr, absl::FunctionRef<void(const Expr&, bool)> visit) {
    const Role role = Analyze(expr).role;
    if (role != Role::kLowered) return visit(expr, role == Role::kUniform);
    if (expr.kind == ExprKind::kLet) lets_.push_back(expr.column);
    for (const ExprPtr& arg : expr.args) ForEachInput(*arg, visit);
    if (expr.kind == ExprKind::kLet) lets_.pop_back();
  }

 private:
  static constexpr std::size_t kMostNodes = 512;
  static constexpr std::size_t kMostDepth = 48;

  static bool IsPureNode(const Expr& expr) {
    if (expr.kind != ExprKind::kCall) return expr.subquery == nullptr;
    const auto& function = static_cast<const ScalarFunction&>(*expr.function);
    return !function.is_volatile && !function.is_host;
  }

  // Enough to be computed for rows that may not need it.
  static bool IsCheapNode(const Expr& expr) {
    if (expr.kind != ExprKind::kCall) return true;
    const auto& function = static_cast<const ScalarFunction&>(*expr.function);
    const bool handles_text =
        HoldsBytes(expr.type) || std::ranges::any_of(function.parameters, HoldsBytes);
    return !handles_text || function.is_vector_loop || function.never_null;
  }

  Traits Visit(const Expr& expr, std::size_t depth) {
    if (nodes_left_ == 0 || depth == kMostDepth || !IsPureNode(expr)) return {};
    --nodes_left_;
    Traits traits{.is_pure = true, .varies = expr.kind == ExprKind::kLet};
    bool lowers = program::CanLower(expr);
    if (expr.kind == ExprKind::kColumn) {
      traits.reads_let = std::ranges::count(lets_, expr.column) > 0;
      traits.varies = traits.reads_let || std::ranges::count(input_, expr.column) > 0;
      lowers = traits.reads_let && program::HasLane(expr.type);
    }
    if (expr.kind == ExprKind::kLet) lets_.push_back(expr.column);
    for (std::size_t i = 0; i < expr.args.size() && traits.is_pure; ++i) {
      const Traits arg = Visit(*expr.args[i], depth + 1);
      lowers = lowers && arg.role != Role::kNone;
      traits.is_pure = arg.is_pure;
      traits.varies = traits.varies || arg.varies;
      traits.reads_let = traits.reads_let || arg.reads_let;
      traits.operations += arg.operations;
    }
    if (expr.kind == ExprKind::kLet) lets_.pop_back();
    // The code of a label that is a parameter is found once.
    if (!traits.is_pure || (!IsCheapNode(expr) && (traits.varies || !IsCall(expr, "$code"))))
      return {};

    if (lowers && (traits.varies || expr.kind == ExprKind::kConstant)) {
      traits.role = Role::kLowered;
      traits.operations += expr.args.empty() ? 0 : 1;
      return traits;
    }
    traits.operations = 0;
    if (!program::HasLane(expr.type) || traits.reads_let) return traits;
    if (!traits.varies) {
      traits.role = Role::kUniform;
    } else if (!CanFail(expr)) {
      traits.role = Role::kColumn;
    }
    return traits;
  }

  std::span<const ColumnId> input_;
  absl::InlinedVector<ColumnId, 8> lets_;
  std::size_t nodes_left_ = 0;
};

}  // namespace

bool CanFuse(const Expr& expr, std::span<const ColumnId> input) {
  return FusionAnalysis(input).Analyze(expr).role != FusionAnalysis::Role::kNone;
}

bool FusingPays(const Expr& expr, std::span<const ColumnId> input) {
  if (expr.args.empty()) return false;
  const bool is_one_pass = expr.kind == ExprKind::kCall &&
                           (static_cast<const ScalarFunction*>(expr.function)->is_vector_loop ||
                            (IsCall(expr, "cast") && IsInteger(expr.args[0]->type)));
  return FusionAnalysis(input).Analyze(expr).operations > (is_one_pass ? 1 : 0);
}

void ForEachLoopInput(const Expr& expr, std::span<const ColumnId> input,
                      absl::FunctionRef<void(const Expr&, bool is_uniform)> visit) {
  FusionAnalysis(input).ForEachInput(expr, visit);
}

}  // namespace entable::internal
