// The nodes of columns, constants, parameters and function calls.
#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "common/cell_text.h"
#include "common/failure.h"
#include "common/object.h"
#include "engine/exec/expr/node.h"
#include "engine/functions/simd.h"

namespace entable::internal {
namespace {

class InputNode final : public ExprNode {
 public:
  InputNode(Type type, std::size_t position) : ExprNode(type), position_(position) {}
  Vector Evaluate(const Frame& frame, const Bool* /*wanted*/) override {
    return frame.columns[position_];
  }
  std::uint32_t input_position() const override { return position_; }

 private:
  std::size_t position_;
};

class BorrowedNode final : public ExprNode {
 public:
  BorrowedNode(Type type, const Vector* value) : ExprNode(type), value_(value) {}
  Vector Evaluate(const Frame& /*frame*/, const Bool* /*wanted*/) override { return *value_; }

 private:
  const Vector* value_;
};

// A constant or a parameter. It borrows the bytes of a long text.
class ValueNode final : public ExprNode {
 public:
  ValueNode(const Expr& expr, const Execution* execution)
      : ExprNode(expr.type), expr_(expr), execution_(execution) {}

  Vector Evaluate(const Frame& /*frame*/, const Bool* /*wanted*/) override {
    const Value& value = execution_ == nullptr ? expr_.value : execution_->parameters[expr_.index];
    if (value.is_null()) return NullVector(expr_.type);
    VisitCell(expr_.type, [&]<typename T>(T cell) {
      if constexpr (std::same_as<T, Text>) {
        cell = expr_.type == Type::object ? CellOfObject(value) : Text(BytesOf(value));
      } else {
        cell = CellOf<T>(value);
      }
      std::construct_at(reinterpret_cast<T*>(cell_.data()), cell);
    });
    return {cell_.data(), nullptr, expr_.type, true};
  }
  bool is_value() const override { return true; }

 private:
  const Expr& expr_;
  const Execution* execution_;
  alignas(Text) std::array<std::byte, sizeof(Text)> cell_{};
};

class FixedNode final : public ExprNode {
 public:
  FixedNode(NodePtr node, Type type, Freshness freshness, bool first_cell_only)
      : ExprNode(type),
        node_(std::move(node)),
        freshness_(std::move(freshness)),
        first_cell_only_(first_cell_only) {
    needs_selection = node_->needs_selection;
  }

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    if (freshness_.stale()) {
      if (wanted != nullptr && CountTrue(wanted, frame.size) == 0) return NullVector(out_.type());
      Compute();
    }
    if (first_cell_only_ || frame.size == 1 || value_.nulls != nullptr) return value_;
    if (out_.size() < frame.size) repeated_ = out_.Repeat(value_, 0, frame.size);
    return repeated_;
  }

 private:
  void Compute() {
    try {
      const Vector value = node_->Evaluate({{1, {}}, ++serial_}, nullptr);
      if (value.is_null(0)) {
        value_ = NullVector(out_.type());
      } else {
        value_.data = value.data;
        value_.nulls = nullptr;
      }
    } catch (Failure& failure) {
      failure.row.reset();
      throw;
    }
    out_.Clear();
    freshness_.MarkFresh();
  }

  NodePtr node_;
  Freshness freshness_;
  bool first_cell_only_;
  std::uint64_t serial_ = 0;
  Vector value_ = NullVector(out_.type());
  Vector repeated_;
};

class CallNode final : public ExprNode {
 public:
  CallNode(const ScalarFunction& function, Span span, NodeList args, Execution& execution,
           std::shared_ptr<ScratchStack> scratch)
      : ExprNode(function.result, std::move(args)),
        function_(function),
        span_(span),
        execution_(execution),
        scratch_(std::move(scratch)),
        values_(args_.size()),
        skips_unwanted_(function.can_fail || HoldsBytes(function.result) ||
                        std::ranges::any_of(function.parameters, HoldsBytes)) {
    needs_selection = skips_unwanted_;
    fills_any_buffer = !HasTextCells(function.result);
    for (const NodePtr& arg : args_) {
      inputs_.push_back(arg != nullptr ? arg->input_position() : kNotAnInput);
    }
  }

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    out_.Reset(frame.size);
    return {out_.data(), EvaluateInto(frame, wanted, out_.data()), out_.type()};
  }

  const Bool* EvaluateInto(const Frame& frame, const Bool* wanted, void* cells) override {
    const std::size_t count = frame.size;
    const Bool* nulls = nullptr;
    ScratchStack::Loan loan(*scratch_);
    Vector* value = values_.data();
    const std::uint32_t* input = inputs_.data();
    for (const NodePtr& arg : args_) {
      const Bool* arg_nulls = nullptr;
      if (*input != kNotAnInput) {
        arg_nulls = frame.columns[*input].nulls;
        *value = frame.columns[*input];
      } else if (arg == nullptr) {
        *value = value[-1];
      } else if (arg->fills_any_buffer) {
        void* buffer = loan.Take(count);
        arg_nulls = arg->EvaluateInto(frame, wanted, buffer);
        *value = {buffer, arg_nulls, arg->type()};
      } else {
        // In place, as copying a Vector that was just written field by field stalls the CPU.
        arg_nulls = (new (value) Vector(arg->Evaluate(frame, wanted)))->nulls;
      }
      if (arg_nulls != nullptr && function_.strict) nulls = Unite(nulls, arg_nulls, count);
      ++value;
      ++input;
    }
    KernelCall call{values_, count, wanted, cells, nullptr, &out_.arena()};
    call.state = function_.state;
    if (nulls != nullptr && skips_unwanted_) {
      wanted_.resize(count);
      AndNotMasks(wanted == nullptr ? BoolVector(true).cells<Bool>() : wanted, nulls,
                  wanted_.data(), count);
      call.wanted = wanted_.data();
    }
    if (!function_.never_null && (function_.makes_nulls || !function_.strict)) {
      if (nulls == nullptr) nulls_.assign(count, 0);
      nulls = call.out_nulls = OwnNulls(nulls, count);
    }
    if (function_.is_volatile)
      call.draw = std::exchange(execution_.next_draw, execution_.next_draw + count);
    Run(call);
    return call.out_nulls != nullptr && CountTrue(nulls, count) == 0 ? nullptr : nulls;
  }

 private:
  const Bool* Unite(const Bool* so_far, const Bool* more, std::size_t count) {
    if (so_far == nullptr) return more;
    nulls_.resize(count);
    OrMasks(so_far, more, nulls_.data(), count);
    return nulls_.data();
  }

  Bool* OwnNulls(const Bool* nulls, std::size_t count) {
    if (nulls != nullptr && nulls != nulls_.data()) {
      nulls_.resize(count);
      std::memcpy(nulls_.data(), nulls, count);
    }
    return nulls_.data();
  }

  void Run(const KernelCall& call) const {
    try {
      function_.kernel(call);
    } catch (Failure& failure) {
      if (failure.span.empty()) failure.span = span_;
      throw;
    }
  }

  const ScalarFunction& function_;
  Span span_;
  Execution& execution_;
  std::shared_ptr<ScratchStack> scratch_;
  absl::InlinedVector<Vector, 3> values_;
  absl::InlinedVector<std::uint32_t, 4> inputs_;  // spares a call for an argument that is a column
  bool skips_unwanted_;
  Array<Bool> nulls_;
  Array<Bool> wanted_;
};

class LetNode final : public ExprNode {
 public:
  LetNode(Type type, NodeList args, std::unique_ptr<Vector> slot)
      : ExprNode(type, std::move(args)), slot_(std::move(slot)) {}

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    *slot_ = args_[0]->Evaluate(frame, wanted);
    return args_[1]->Evaluate(frame, wanted);
  }

 private:
  std::unique_ptr<Vector> slot_;
};

}  // namespace

const Bool* ExprNode::EvaluateInto(const Frame& frame, const Bool* wanted, void* cells) {
  const Vector value = Evaluate(frame, wanted);
  std::memmove(cells, value.data, frame.size * CellBytes(value.type));
  return value.nulls;
}

NodePtr MakeInputNode(Type type, std::size_t position) {
  return std::make_unique<InputNode>(type, position);
}

NodePtr MakeBorrowedNode(Type type, const Vector* value) {
  return std::make_unique<BorrowedNode>(type, value);
}

NodePtr MakeConstantNode(const Expr& expr) { return std::make_unique<ValueNode>(expr, nullptr); }

NodePtr MakeParameterNode(const Expr& expr, const Execution& execution) {
  return std::make_unique<ValueNode>(expr, &execution);
}

NodePtr MakeFixedNode(NodePtr node, Type type, Freshness freshness, bool first_cell_only) {
  if (first_cell_only && node->is_value()) return node;
  return std::make_unique<FixedNode>(std::move(node), type, std::move(freshness), first_cell_only);
}

NodePtr MakeCallNode(const ScalarFunction& function, Span span, NodeList args, Execution& execution,
                     std::shared_ptr<ScratchStack> scratch) {
  return std::make_unique<CallNode>(function, span, std::move(args), execution, std::move(scratch));
}

NodePtr MakeLetNode(Type type, NodeList args, std::unique_ptr<Vector> slot) {
  return std::make_unique<LetNode>(type, std::move(args), std::move(slot));
}

}  // namespace entable::internal
