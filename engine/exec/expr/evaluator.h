// Evaluates the expressions of one operator, a batch at a time, on one thread.
//
// The expressions, the scope and the input's layout must outlive these classes. A failure on a row
// is told which entity it was, if the input has one.
#ifndef ENTABLE_ENGINE_EXEC_EXPR_EVALUATOR_H_
#define ENTABLE_ENGINE_EXEC_EXPR_EVALUATOR_H_

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "common/failure.h"
#include "common/vector.h"
#include "engine/exec/expr/compiler.h"
#include "engine/exec/expr/node.h"

namespace entable::internal {

class Evaluator {
 public:
  Evaluator(const Scope& scope, std::span<const ColumnId> input)
      : scope_(scope), input_(input), compiler_(scope, input) {}

  Evaluator(const Scope& scope, std::span<const ColumnId> input, std::span<const ExprPtr> exprs)
      : Evaluator(scope, input) {
    for (const ExprPtr& expr : exprs) Add(*expr);
  }

  void ExpectSingleRows() { compiler_.ExpectSingleRows(); }
  // These return the expression's number, counting from 0. A predicate is never NULL, and is false
  // for the rows that are not wanted.
  std::size_t Add(const Expr& expr);
  std::size_t AddPredicate(const Expr& expr);

  void Load(const Batch& batch) { frame_ = {batch, frame_.serial + 1}; }
  // For the loaded batch; valid until that expression is evaluated again.
  Vector Evaluate(std::size_t expr, const Bool* wanted = nullptr) {
    return NamingEntity([&] { return nodes_[expr]->Evaluate(frame_, wanted); });
  }
  const Bool* Test(std::size_t predicate, const Bool* wanted = nullptr) {
    return Evaluate(predicate, wanted).cells<Bool>();
  }
  // See ExprNode::EvaluateInto.
  const Bool* EvaluateInto(std::size_t expr, void* cells) {
    return NamingEntity([&] { return nodes_[expr]->EvaluateInto(frame_, nullptr, cells); });
  }
  // Loads `batch`, and gives one column an expression.
  Batch EvaluateAll(const Batch& batch);

 private:
  template <typename Step>
  std::invoke_result_t<Step> NamingEntity(Step step) {
    try {
      return step();
    } catch (Failure& failure) {
      NameEntity(failure);
      throw;
    }
  }
  void NameEntity(Failure& failure) const;

  const Scope& scope_;
  std::span<const ColumnId> input_;
  ExprCompiler compiler_;
  NodeList nodes_;
  Frame frame_;
  std::vector<Vector> results_;
};

// An expression that reads no input: "fixed" in plan.h.
class FixedValue {
 public:
  FixedValue(const Expr& expr, const Scope& scope) : node_(ExprCompiler(scope, {}).Compile(expr)) {}

  // One row.
  Vector Evaluate() { return node_->Evaluate({{1, {}}, ++serial_}, nullptr); }

 private:
  NodePtr node_;
  std::uint64_t serial_ = 0;
};

// Fixed expressions of one type, as a column. Constants cost no more than their cells.
class FixedList {
 public:
  FixedList(Type type, std::span<const ExprPtr> items, const Scope& scope);
  explicit FixedList(Type type) : values_(type) {}

  void Add(const Expr& item, const Scope& scope);
  const ColumnBuffer& Evaluate();

 private:
  struct Item {
    const Expr* expr;
    std::unique_ptr<FixedValue> value;  // null for a constant
  };

  std::vector<Item> items_;
  ColumnBuffer values_;
};

std::vector<Type> TypesOfExprs(std::span<const ExprPtr> exprs);

// Whether several threads may evaluate the expressions of this plan node, in any order of rows.
bool HasIndependentExprs(const Plan& plan);
bool IsIndependent(const Expr& expr);
// Whether they also read nothing but their own row and the parameters.
bool HasRowLocalExprs(const Plan& plan, const Scope& scope);
bool IsRowLocal(const Expr& expr, const Scope& scope);
// Roughly the nanoseconds that a row takes; see Work.
std::size_t CostOfRow(const Expr& expr);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_EXPR_EVALUATOR_H_
