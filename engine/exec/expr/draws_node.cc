// An expression whose random numbers are drawn first, in their usual order, so that one loop can
// read them as columns.
#include <algorithm>
#include <utility>
#include <vector>

#include "engine/exec/expr/compiler.h"
#include "engine/exec/expr/fusion.h"
#include "planner/make.h"
#include "planner/optimize/predicates.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

struct Hoisted {
  // Replaces the draws that every wanted row makes.
  ExprPtr Replace(const Expr& expr, bool is_under_let) {
    if (expr.kind == ExprKind::kCall && expr.function->is_volatile && !expr.function->is_host &&
        (!is_under_let || ColumnsRead(expr).empty())) {
      draws.push_back(&expr);
      layout.push_back(static_cast<ColumnId>(next_column++));
      return MakeColumn(layout.back(), expr.type, expr.span);
    }
    std::vector<ExprPtr> args = expr.args;
    const bool takes_all = expr.kind == ExprKind::kCall || expr.kind == ExprKind::kLet;
    for (std::size_t i = 0; i < args.size() && (takes_all || i == 0); ++i)
      args[i] = Replace(*args[i], is_under_let || (expr.kind == ExprKind::kLet && i > 0));
    return WithArgs(expr, std::move(args));
  }

  std::vector<ColumnId> layout;
  std::size_t next_column;
  std::vector<const Expr*> draws = {};
};

class DrawsNode final : public ExprNode {
 public:
  DrawsNode(ExprPtr rest, bool is_predicate, std::vector<ColumnId> layout, NodeList draws,
            const Scope& scope)
      : ExprNode(rest->type, std::move(draws)),
        expr_(std::move(rest)),
        layout_(std::move(layout)),
        compiler_(scope, layout_),
        rest_(is_predicate ? compiler_.CompilePredicate(*expr_) : compiler_.Compile(*expr_)) {
    needs_selection = true;
    fills_any_buffer = rest_->fills_any_buffer;
  }

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    return rest_->Evaluate(Draw(frame, wanted), wanted);
  }
  const Bool* EvaluateInto(const Frame& frame, const Bool* wanted, void* cells) override {
    return rest_->EvaluateInto(Draw(frame, wanted), wanted, cells);
  }

 private:
  Frame Draw(const Frame& frame, const Bool* wanted) {
    columns_.assign(frame.columns.begin(), frame.columns.end());
    columns_.resize(layout_.size() - args_.size());
    for (const NodePtr& draw : args_) columns_.push_back(draw->Evaluate(frame, wanted));
    return {{frame.size, columns_}, ++serial_};
  }

  ExprPtr expr_;
  std::vector<ColumnId> layout_;
  ExprCompiler compiler_;
  NodePtr rest_;
  std::vector<Vector> columns_;
  std::uint64_t serial_ = 0;
};

}  // namespace

NodePtr MakeDrawsNode(const Expr& expr, bool is_predicate, ExprCompiler& compiler,
                      const Scope& scope) {
  constexpr std::size_t kMostNodes = 512;
  if (!IsSmall(expr, kMostNodes)) return nullptr;
  const std::span<const ColumnId> input = compiler.input();
  Hoisted hoisted{{input.begin(), input.end()}, scope.execution().plan.columns.size()};
  ExprPtr rest = hoisted.Replace(expr, false);
  if (hoisted.draws.empty() || !FusingPays(*rest, hoisted.layout)) return nullptr;
  NodeList draws;
  for (const Expr* draw : hoisted.draws) draws.push_back(compiler.Compile(*draw));
  return std::make_unique<DrawsNode>(std::move(rest), is_predicate, std::move(hoisted.layout),
                                     std::move(draws), scope);
}

}  // namespace entable::internal
