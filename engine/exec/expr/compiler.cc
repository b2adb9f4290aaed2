#include "engine/exec/expr/compiler.h"

#include <algorithm>
#include <array>

#include "absl/cleanup/cleanup.h"
#include "engine/exec/expr/fusion.h"
#include "engine/functions/simd.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// a + b * c, b * c + a or a - b * c, as the function that does it in one pass and {a, b, c}.
const ScalarFunction* MatchMultiplyAdd(const Expr& expr, std::array<ExprPtr, 3>& args) {
  const bool subtract = IsCall(expr, "-");
  if (!IsFloat(expr.type) || expr.args.size() != 2 || !(subtract || IsCall(expr, "+"))) {
    return nullptr;
  }
  const std::size_t side = IsCall(*expr.args[1], "*") || subtract ? 1 : 0;
  const Expr& product = *expr.args[side];
  if (!IsCall(product, "*")) return nullptr;
  args = {expr.args[1 - side], product.args[0], product.args[1]};
  return MultiplyAdd(expr.type, subtract);
}

}  // namespace

NodePtr ExprCompiler::Compile(const Expr& expr) {
  has_draws_ = has_draws_ || IsVolatile(expr);
  Compiled compiled = Build(expr);
  if (!compiled.fixed) return std::move(compiled.node);
  return MakeFixedNode(std::move(compiled.node), compiled.type, std::move(*compiled.fixed), false);
}

NodePtr ExprCompiler::CompilePredicate(const Expr& expr) {
  if (Fuses(expr)) return Fuse(expr, true);
  has_draws_ = has_draws_ || IsVolatile(expr);
  if (NodePtr node = FuseAfterDraws(expr, true)) return node;
  NodeList conjuncts;
  if (expr.kind == ExprKind::kAnd) {
    for (const ExprPtr& arg : expr.args) conjuncts.push_back(Compile(*arg));
  } else {
    conjuncts.push_back(Compile(expr));
  }
  return MakeAllTrueNode(std::move(conjuncts));
}

NodePtr ExprCompiler::CompileUniform(const Expr& expr) {
  Compiled compiled = Build(expr);
  return MakeFixedNode(std::move(compiled.node), compiled.type, std::move(compiled.fixed.value()),
                       true);
}

// A loop makes its inputs when it first runs, and by then the columns of kLets are out of scope.
bool ExprCompiler::MayFuse() const {
  return may_fuse_ && lets_.empty() && !input_.empty() && execution().routines != nullptr;
}

[[gnu::noinline]] bool ExprCompiler::Fuses(const Expr& expr) const {
  return MayFuse() && FusingPays(expr, input_);
}

NodePtr ExprCompiler::FuseAfterDraws(const Expr& expr, bool is_predicate) {
  return has_draws_ && MayFuse() ? MakeDrawsNode(expr, is_predicate, *this, scope_) : nullptr;
}

[[gnu::noinline]] NodePtr ExprCompiler::Fuse(const Expr& expr, bool is_predicate) {
  may_fuse_ = false;
  const absl::Cleanup done = [&] { may_fuse_ = true; };
  return MakeFusedNode(expr, is_predicate, is_predicate ? CompilePredicate(expr) : Compile(expr),
                       *this);
}

ExprCompiler::Compiled ExprCompiler::Build(const Expr& expr) {
  if (Fuses(expr)) return {Fuse(expr, false), expr.type};
  if (NodePtr node = FuseAfterDraws(expr, false)) return {std::move(node), expr.type};
  switch (expr.kind) {
    case ExprKind::kColumn:
      return BuildColumn(expr.column, expr.type);
    case ExprKind::kCall:
      return BuildCall(expr);
    case ExprKind::kLet:
      return BuildLet(expr);
    case ExprKind::kFollow:
      return BuildFollow(expr);
    case ExprKind::kScalarSubquery:
    case ExprKind::kExists:
    case ExprKind::kInSubquery:
      return BuildSubquery(expr);
    default:
      return BuildOther(expr);
  }
}

ExprCompiler::CompiledList ExprCompiler::BuildAll(std::span<const ExprPtr> exprs) {
  CompiledList compiled;
  compiled.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) compiled.push_back(Build(*expr));
  return compiled;
}

[[gnu::noinline]] ExprCompiler::Compiled ExprCompiler::BuildColumn(ColumnId column, Type type) {
  for (auto let = lets_.rbegin(); let != lets_.rend(); ++let) {
    if (let->first == column) return {MakeBorrowedNode(type, let->second), type};
  }
  if (const auto found = std::ranges::find(input_, column); found != input_.end()) {
    return {MakeInputNode(type, found - input_.begin()), type};
  }
  const Scope& outer = scope_.Defining(column);
  Compiled compiled = Leaf(MakeBorrowedNode(type, &outer.value(column)), type);
  compiled.fixed->DependOn(outer);
  return compiled;
}

[[gnu::noinline]] ExprCompiler::Compiled ExprCompiler::BuildCall(const Expr& expr) {
  std::array<ExprPtr, 3> fused;
  const ScalarFunction* function = MatchMultiplyAdd(expr, fused);
  std::span<const ExprPtr> args = fused;
  if (function == nullptr) {
    function = static_cast<const ScalarFunction*>(expr.function);
    args = expr.args;
  }
  if (scratch_ == nullptr) scratch_ = std::make_shared<ScratchStack>();
  const bool squares =
      args.size() >= 2 && args.back() == args[args.size() - 2] && !IsVolatile(*args.back());
  return Combine(expr.type, BuildAll(args.first(args.size() - (squares ? 1 : 0))),
                 !function->is_volatile, function->takes_scalars, [&](NodeList nodes) {
                   if (squares) nodes.emplace_back();
                   return MakeCallNode(*function, expr.span, std::move(nodes), scope_.execution(),
                                       scratch_);
                 });
}

[[gnu::noinline]] ExprCompiler::Compiled ExprCompiler::BuildLet(const Expr& expr) {
  auto slot = std::make_unique<Vector>();
  CompiledList args = BuildAll(std::span(expr.args).first(1));
  lets_.emplace_back(expr.column, slot.get());
  args.push_back(Build(*expr.args[1]));
  lets_.pop_back();
  return Combine(expr.type, std::move(args), false, false, [&](NodeList nodes) {
    return MakeLetNode(expr.type, std::move(nodes), std::move(slot));
  });
}

[[gnu::noinline]] ExprCompiler::Compiled ExprCompiler::BuildFollow(const Expr& expr) {
  const Expr& ids = *expr.args[0];
  const ComponentId component = expr.field.component;
  const bool shareable = IsReferenceChain(ids);
  for (const SharedReferences& shared : references_) {
    if (shareable && shared.component == component && SameExpr(*shared.ids, ids)) {
      return {MakeFollowNode(expr, shared.references), expr.type};
    }
  }
  return Combine(expr.type, BuildAll(expr.args), true, false, [&](NodeList nodes) {
    auto references = MakeResolvedReferences(component, std::move(nodes[0]), scope_.execution());
    if (shareable) references_.push_back({&ids, component, references});
    return MakeFollowNode(expr, std::move(references));
  });
}

[[gnu::noinline]] ExprCompiler::Compiled ExprCompiler::BuildSubquery(const Expr& expr) {
  std::vector<ColumnId> correlated;
  CompiledList args;
  Freshness freshness(scope_.execution());
  for (const ColumnId column : OuterColumns(*expr.subquery)) {
    Compiled outer = BuildColumn(column, scope_.execution().plan.TypeOf(column));
    if (outer.fixed) {
      freshness.DependOn(*outer.fixed);
    } else {
      correlated.push_back(column);
      args.push_back(std::move(outer));
    }
  }
  for (const CteId cte : OuterCtes(*expr.subquery)) freshness.DependOn(scope_.Defining(cte));
  if (expr.kind == ExprKind::kInSubquery) args.push_back(Build(*expr.args[0]));
  Compiled compiled = Combine(expr.type, std::move(args), true, false, [&](NodeList nodes) {
    return MakeSubqueryNode(expr, std::move(correlated), std::move(nodes), freshness, scope_);
  });
  if (compiled.fixed) compiled.fixed->DependOn(freshness);
  return compiled;
}

[[gnu::noinline]] ExprCompiler::Compiled ExprCompiler::BuildOther(const Expr& expr) {
  const std::size_t compiled_args = expr.kind == ExprKind::kInList ? 1 : expr.args.size();
  const Execution& execution = scope_.execution();
  const auto make = [&](NodeList nodes) {
    switch (expr.kind) {
      case ExprKind::kConstant:
        return MakeConstantNode(expr);
      case ExprKind::kParameter:
        return MakeParameterNode(expr, execution);
      case ExprKind::kSingleton:
        return MakeSingletonNode(expr, execution);
      case ExprKind::kCurrentTick:
        return MakeCurrentTickNode(execution);
      case ExprKind::kAnd:
      case ExprKind::kOr:
        return MakeAndOrNode(expr.kind == ExprKind::kAnd, std::move(nodes));
      case ExprKind::kCase:
        return MakeCaseNode(expr.type, std::move(nodes));
      case ExprKind::kCoalesce:
        return MakeCoalesceNode(expr.type, std::move(nodes));
      case ExprKind::kInList:
        return MakeInListNode(expr, std::move(nodes), scope_);
      case ExprKind::kAlive:
        for (const SharedReferences& shared : references_) {
          if (SameExpr(*shared.ids, *expr.args[0]))
            return MakeAliveNode(std::move(nodes), shared.references, execution);
        }
        [[fallthrough]];
      default:
        return MakeMembershipNode(expr, std::move(nodes), execution);
    }
  };
  return Combine(expr.type, BuildAll(std::span(expr.args).first(compiled_args)), true, false, make);
}

ExprCompiler::Compiled ExprCompiler::Leaf(NodePtr node, Type type) const {
  return {std::move(node), type, Freshness(scope_.execution())};
}

ExprCompiler::Compiled ExprCompiler::Combine(
    Type type, CompiledList args, bool may_be_fixed, bool takes_scalars,
    absl::FunctionRef<NodePtr(NodeList)> make_parent) const {
  Compiled parent{nullptr, type};
  if (may_be_fixed &&
      std::ranges::all_of(args, [](const Compiled& arg) { return arg.fixed.has_value(); })) {
    parent.fixed.emplace(scope_.execution());
  }
  NodeList nodes;
  nodes.reserve(args.size());
  bool needs_selection = false;
  for (Compiled& arg : args) {
    needs_selection = needs_selection || arg.node->needs_selection;
    if (parent.fixed) {
      parent.fixed->DependOn(*arg.fixed);
    } else if (arg.fixed) {
      arg.node = MakeFixedNode(std::move(arg.node), arg.type, std::move(*arg.fixed), takes_scalars);
    }
    nodes.push_back(std::move(arg.node));
  }
  parent.node = make_parent(std::move(nodes));
  parent.node->needs_selection = parent.node->needs_selection || needs_selection;
  return parent;
}

// Such an expression has the same value whichever rows are wanted.
bool ExprCompiler::IsReferenceChain(const Expr& expr) const {
  const Expr* root = &expr;
  while (root->kind == ExprKind::kFollow) root = root->args[0].get();
  return root->kind == ExprKind::kColumn && std::ranges::find(input_, root->column) != input_.end();
}

}  // namespace entable::internal
