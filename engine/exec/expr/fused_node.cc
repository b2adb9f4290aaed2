// An expression as one loop, beside the same as a tree of nodes. The tree takes the first few rows,
// and any batch at which the loop stops, so it is the tree that raises every error.
#include <array>
#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "common/failure.h"
#include "engine/exec/expr/fused_loop.h"
#include "engine/exec/expr/node.h"

namespace entable::internal {
namespace {

class FusedNode final : public ExprNode {
 public:
  FusedNode(const Expr& expr, bool is_predicate, NodePtr tree, ExprCompiler& compiler)
      : ExprNode(expr.type),
        expr_(expr),
        is_predicate_(is_predicate),
        tree_(std::move(tree)),
        compiler_(compiler) {
    needs_selection = tree_->needs_selection;
    fills_any_buffer = tree_->fills_any_buffer;
  }

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    if (Prepare(frame, wanted)) {
      out_.Reset(frame.size);
      if (const auto nulls = Run(frame.size, out_.data())) return {out_.data(), *nulls, type()};
    }
    return tree_->Evaluate(frame, wanted);
  }

  const Bool* EvaluateInto(const Frame& frame, const Bool* wanted, void* cells) override {
    if (Prepare(frame, wanted)) {
      if (const auto nulls = Run(frame.size, cells)) return *nulls;
    }
    return tree_->EvaluateInto(frame, wanted, cells);
  }

 private:
  // Whatever goes wrong here is left to the tree, which may not need that value or that memory.
  bool Prepare(const Frame& frame, const Bool* wanted) {
    if (!warmth_.IsWarm(frame.size, Warmth::kFewestOfBatch, compiler_.execution())) return false;
    try {
      if (loop_ == nullptr) MakeLoop();
      loop_->FeedUniforms(frame);
      loop_->FeedColumns(frame, wanted);
      if (wanted != nullptr && !std::exchange(is_masked_, true)) loop_->Invalidate();
      loop_->Point(wanted_, wanted != nullptr ? wanted : BoolVector(true).cells<Bool>(), nullptr);
      return loop_->Prepare(frame.size, [&](program::Lowering& lowering) { Write(lowering); });
    } catch (const Failure&) {
      return false;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  void MakeLoop() {
    auto loop = std::make_unique<FusedLoop>(compiler_, std::array{&expr_},
                                            is_predicate_ ? "condition" : "expression");
    wanted_ = loop->AddPort(Type::boolean);
    result_ = loop->AddPort(type());
    loop->GuessColumns();
    loop_ = std::move(loop);
  }

  void Write(program::Lowering& lowering) {
    program::Builder& builder = lowering.builder();
    const program::Term wanted =
        is_masked_ ? loop_->Read(builder, wanted_).term : builder.Mask(true);
    const program::Datum value =
        is_predicate_ ? program::Datum{Type::boolean, lowering.LowerPredicate(expr_, wanted),
                                       builder.Mask(false)}
                      : lowering.Lower(expr_, wanted);
    lowering.Guard();
    makes_nulls_ = !IsNever(value.is_null);
    if (makes_nulls_) builder.Effect(program::Op::kCount, value.is_null);
    FusedLoop::Write(result_, value, makes_nulls_);
  }

  // Gives the NULL flags, or nothing if the loop stopped.
  std::optional<const Bool*> Run(std::size_t rows, void* cells) {
    if (makes_nulls_) nulls_.resize(rows);
    loop_->Point(result_, cells, nulls_.data());
    const program::Progress progress = loop_->Run(rows);
    if (progress.rows < rows) return std::nullopt;
    return progress.counted > 0 ? nulls_.data() : nullptr;
  }

  const Expr& expr_;
  const bool is_predicate_;
  NodePtr tree_;
  ExprCompiler& compiler_;
  Warmth warmth_;

  std::unique_ptr<FusedLoop> loop_;
  FusedLoop::Port wanted_ = 0;
  FusedLoop::Port result_ = 0;
  bool is_masked_ = false;
  bool makes_nulls_ = false;
  Array<Bool> nulls_;
};

}  // namespace

NodePtr MakeFusedNode(const Expr& expr, bool is_predicate, NodePtr tree, ExprCompiler& compiler) {
  return std::make_unique<FusedNode>(expr, is_predicate, std::move(tree), compiler);
}

}  // namespace entable::internal
