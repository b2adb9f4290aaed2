// Subqueries on single rows. Each runs again whenever its value is asked for.
#include "engine/exec/expr/node.h"
#include "engine/exec/turns/row_compiler.h"

namespace entable::internal {
namespace {

class SubqueryNode final : public RowNode, private RowSink {
 public:
  SubqueryNode(RowCompiler& compiler, const Expr& expr)
      : context_(compiler.context()),
        expr_(expr),
        sought_(expr.kind == ExprKind::kInSubquery ? compiler.Compile(*expr.args[0]) : Operand()) {
    source_ = compiler.CompileQuery(*expr.subquery, {}, *this, [&] {
      if (expr.kind != ExprKind::kExists) column_ = compiler.Read(expr.column);
    });
  }

  Scalar Evaluate() override {
    result_ = expr_.kind == ExprKind::kScalarSubquery ? Scalar() : Scalar::Of(false);
    has_row_ = false;
    if (sought_) value_ = sought_();
    source_->Run();
    return result_;
  }

 private:
  bool Push() override {
    if (expr_.kind == ExprKind::kScalarSubquery) {
      if (std::exchange(has_row_, true)) FailSeveralRows(expr_.span);
      result_ = Keep(expr_.type, *column_, context_.arena);
      return true;
    }
    if (sought_ && (value_.is_null || column_->is_null)) {
      result_ = {};
      return !value_.is_null;
    }
    if (sought_ && !AreEqual(expr_.args[0]->type, value_, *column_)) return true;
    result_ = Scalar::Of(true);
    return false;
  }

  RowContext& context_;
  const Expr& expr_;
  Operand sought_;
  const Scalar* column_ = nullptr;
  RowQuery* source_ = nullptr;
  Scalar value_;
  Scalar result_;
  bool has_row_ = false;
};

}  // namespace

RowNode* CompileSubquery(RowCompiler& compiler, const Expr& expr) {
  return compiler.New<SubqueryNode>(compiler, expr);
}

}  // namespace entable::internal
