// Turns bound expressions into nodes. A subtree that reads no column of the input is evaluated for
// one row only, by the same nodes. The largest subtrees that one loop can compute get that too.
#ifndef ENTABLE_ENGINE_EXEC_EXPR_COMPILER_H_
#define ENTABLE_ENGINE_EXEC_EXPR_COMPILER_H_

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/exec/expr/node.h"
#include "engine/exec/scope.h"
#include "planner/expr.h"

namespace entable::internal {

// The expressions, the scope and `input` must outlive the compiler and its nodes. Unless `input` is
// empty, the compiler must outlive its nodes.
class ExprCompiler {
 public:
  ExprCompiler(const Scope& scope, std::span<const ColumnId> input)
      : scope_(scope), input_(input) {}
  ExprCompiler(const ExprCompiler&) = delete;
  ExprCompiler& operator=(const ExprCompiler&) = delete;

  const Execution& execution() const { return scope_.execution(); }
  std::span<const ColumnId> input() const { return input_; }

  // A fused loop could then never pay.
  void ExpectSingleRows() { may_fuse_ = false; }
  NodePtr Compile(const Expr& expr);
  // Its vector has no NULLs, and is false for the rows that are not wanted.
  NodePtr CompilePredicate(const Expr& expr);
  // For what reads no column of the input. Its vector has only its first cell.
  NodePtr CompileUniform(const Expr& expr);

 private:
  struct Compiled {
    NodePtr node;
    Type type;
    // Set if the node is for one row only: how long its value holds.
    std::optional<Freshness> fixed;
  };
  using CompiledList = std::vector<Compiled>;
  struct SharedReferences {
    const Expr* ids;
    ComponentId component;
    std::shared_ptr<ResolvedReferences> references;
  };

  bool MayFuse() const;
  bool Fuses(const Expr& expr) const;
  NodePtr FuseAfterDraws(const Expr& expr, bool is_predicate);
  NodePtr Fuse(const Expr& expr, bool is_predicate);
  Compiled Build(const Expr& expr);
  CompiledList BuildAll(std::span<const ExprPtr> exprs);
  Compiled BuildColumn(ColumnId column, Type type);
  Compiled BuildCall(const Expr& expr);
  Compiled BuildLet(const Expr& expr);
  Compiled BuildFollow(const Expr& expr);
  Compiled BuildSubquery(const Expr& expr);
  Compiled BuildOther(const Expr& expr);
  Compiled Leaf(NodePtr node, Type type) const;
  // The parent is fixed if it may be and all its arguments are. Otherwise it gets them repeated.
  Compiled Combine(Type type, CompiledList args, bool may_be_fixed, bool takes_scalars,
                   absl::FunctionRef<NodePtr(NodeList)> make_parent) const;
  bool IsReferenceChain(const Expr& expr) const;

  const Scope& scope_;
  std::span<const ColumnId> input_;
  std::vector<std::pair<ColumnId, const Vector*>> lets_;
  std::vector<SharedReferences> references_;
  std::shared_ptr<ScratchStack> scratch_;  // made for the first call
  bool has_draws_ = false;
  bool may_fuse_ = true;  // nor does it while it builds the tree of a fused node
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_EXPR_COMPILER_H_
