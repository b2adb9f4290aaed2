// A compiled expression: a tree of nodes, each of which computes a whole vector at a time.
//
// Nothing is compacted inside an expression. A node is told which rows are wanted, computes the
// others too where that is cheap, and never fails on one that is not wanted.
#ifndef ENTABLE_ENGINE_EXEC_EXPR_NODE_H_
#define ENTABLE_ENGINE_EXEC_EXPR_NODE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "common/vector.h"
#include "engine/exec/expr/scratch_stack.h"
#include "engine/exec/scope.h"
#include "engine/functions/function.h"
#include "planner/expr.h"

namespace entable::internal {

struct Frame : Batch {
  // Differs from one batch to the next, so that nodes can share work on it.
  std::uint64_t serial = 0;
};

class ExprCompiler;
class ExprNode;
using NodePtr = std::unique_ptr<ExprNode>;
using NodeList = std::vector<NodePtr>;

class ExprNode {
 public:
  explicit ExprNode(Type type, NodeList args = {}) : out_(type), args_(std::move(args)) {}
  virtual ~ExprNode() = default;

  Type type() const { return out_.type(); }

  // `wanted` is a mask, or nullptr for all rows. The result is valid until the next call.
  virtual Vector Evaluate(const Frame& frame, const Bool* wanted) = 0;
  // Puts fixed-width cells in `cells`. Returns the NULLs.
  virtual const Bool* EvaluateInto(const Frame& frame, const Bool* wanted, void* cells);

  // Where in the frame its vector is, if it is just a column.
  static constexpr std::uint32_t kNotAnInput = 0xFFFF'FFFF;
  virtual std::uint32_t input_position() const { return kNotAnInput; }
  // Whether evaluating it again costs no more than remembering its value would.
  virtual bool is_value() const { return false; }

  // Whether it matters which rows are wanted, because the tree can fail or is slow.
  bool needs_selection = false;
  // Whether EvaluateInto is as quick as Evaluate, so that it needs no buffer of its own.
  bool fills_any_buffer = false;

 protected:
  ColumnBuffer out_;
  NodeList args_;
};

// basic_nodes.cc
NodePtr MakeInputNode(Type type, std::size_t position);
// Gives `*value`, which someone else sets.
NodePtr MakeBorrowedNode(Type type, const Vector* value);
// These two are for one row only.
NodePtr MakeConstantNode(const Expr& expr);
NodePtr MakeParameterNode(const Expr& expr, const Execution& execution);
// Evaluates `node` for one row, when first wanted and again when stale, and repeats its value.
// With `first_cell_only` the other cells are left out.
NodePtr MakeFixedNode(NodePtr node, Type type, Freshness freshness, bool first_cell_only);
// A null argument repeats the one before it.
NodePtr MakeCallNode(const ScalarFunction& function, Span span, NodeList args, Execution& execution,
                     std::shared_ptr<ScratchStack> scratch);
// args: the value, which it puts in `*slot`, and the body.
NodePtr MakeLetNode(Type type, NodeList args, std::unique_ptr<Vector> slot);

// logic_nodes.cc
// True where all args are, and never NULL: a WHERE clause.
NodePtr MakeAllTrueNode(NodeList args);
NodePtr MakeAndOrNode(bool is_and, NodeList args);
NodePtr MakeCaseNode(Type type, NodeList args);
NodePtr MakeCoalesceNode(Type type, NodeList args);

// fused_node.cc. `tree` computes the same, as a predicate if that is set.
NodePtr MakeFusedNode(const Expr& expr, bool is_predicate, NodePtr tree, ExprCompiler& compiler);

// draws_node.cc. nullptr unless a loop would pay for what encloses the draws of `expr`.
NodePtr MakeDrawsNode(const Expr& expr, bool is_predicate, ExprCompiler& compiler,
                      const Scope& scope);

// in_list_node.cc. args: the value to look for.
NodePtr MakeInListNode(const Expr& expr, NodeList args, const Scope& scope);

// world_nodes.cc
// The references of one batch, resolved once for all the fields that are read through them.
class ResolvedReferences;
std::shared_ptr<ResolvedReferences> MakeResolvedReferences(ComponentId component, NodePtr ids,
                                                           const Execution& execution);
NodePtr MakeFollowNode(const Expr& expr, std::shared_ptr<ResolvedReferences> references);
// For ids that are resolved anyway.
NodePtr MakeAliveNode(NodeList args, std::shared_ptr<ResolvedReferences> references,
                      const Execution& execution);
// kAlive or kHas.
NodePtr MakeMembershipNode(const Expr& expr, NodeList args, const Execution& execution);
// These two are for one row only.
NodePtr MakeSingletonNode(const Expr& expr, const Execution& execution);
NodePtr MakeCurrentTickNode(const Execution& execution);

[[noreturn]] void FailSeveralRows(Span span, std::optional<std::size_t> row = {});
// subquery_node.cc. args: the `correlated` columns, and then for kInSubquery the value.
NodePtr MakeSubqueryNode(const Expr& expr, std::vector<ColumnId> correlated, NodeList args,
                         Freshness freshness, const Scope& scope);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_EXPR_NODE_H_
