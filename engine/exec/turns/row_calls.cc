// Calls on single rows. Any function can be called through its kernel. The common ones are also
// written out for their ordinary arguments, and leave to the kernel whatever fails or is rare.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "common/failure.h"
#include "common/platform/compiler.h"
#include "engine/exec/turns/row_compiler.h"
#include "engine/functions/function.h"
#include "engine/functions/random_draws.h"
#include "engine/functions/wrapping.h"

namespace entable::internal {
namespace {

class KernelNode : public RowNode {
 public:
  KernelNode(RowContext& context, const Expr& call, std::vector<Operand> args)
      : args_(std::move(args)),
        values_(args_.size()),
        context_(context),
        function_(static_cast<const ScalarFunction&>(*call.function)),
        span_(call.span) {
    for (const ExprPtr& arg : call.args) vectors_.push_back({nullptr, nullptr, arg->type});
  }

  Scalar Evaluate() override {
    for (std::size_t i = 0; i < args_.size(); ++i) values_[i] = args_[i]();
    return CallKernel();
  }

 protected:
  [[gnu::noinline]] Scalar CallKernel() {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (values_[i].is_null && function_.strict) return {};
      vectors_[i] = values_[i].view(vectors_[i].type);
    }
    if (HasTextCells(function_.result)) arena_.Clear();
    Bool is_null = 0;
    const bool has_flags = !function_.never_null && (function_.makes_nulls || !function_.strict);
    try {
      function_.kernel({vectors_, 1, nullptr, &result_, has_flags ? &is_null : nullptr, &arena_,
                        function_.is_volatile ? context_.next_draw++ : 0, function_.state});
    } catch (Failure& failure) {
      if (failure.span.empty()) failure.span = span_;
      throw;
    }
    return is_null != 0 ? Scalar() : Scalar::At(function_.result, &result_);
  }

  std::vector<Operand> args_;
  std::vector<Scalar> values_;

 private:
  RowContext& context_;
  const ScalarFunction& function_;
  Span span_;
  std::vector<Vector> vectors_;
  Text result_;  // holds any type
  TextArena arena_;
};

// Row takes cells of T, and gives the result, or an optional that is empty if it does not know.
template <typename T, typename Row, std::size_t... kArgs>
class InlineNode final : public KernelNode {
 public:
  InlineNode(RowContext& context, const Expr& call, const std::vector<Operand>& args)
      : KernelNode(context, call, args), operands_{args[kArgs]...} {}

  Scalar Evaluate() override {
    const std::array<Scalar, sizeof...(kArgs)> values = {operands_[kArgs]()...};
    if ((values[kArgs].is_null | ...) == 0) [[likely]] {
      const std::optional result = Row{}(values[kArgs].template as<T>()...);
      if (result) [[likely]]
        return Scalar::Of(*result);
    }
    ((values_[kArgs] = values[kArgs]), ...);
    return CallKernel();
  }

 private:
  std::array<Operand, sizeof...(kArgs)> operands_;
};

class CallCompiler {
 public:
  CallCompiler(RowCompiler& compiler, const Expr& call)
      : compiler_(compiler), call_(call), args_(compiler.CompileAll(call.args)) {}

  Operand Compile() {
    const Type type = args_.empty() ? Type::null : call_.args[0]->type;
    const auto is_alike = [&](const ExprPtr& arg) { return arg->type == type; };
    if (IsCall(call_, "cast") && type == Type::int32 && call_.type == Type::int64) return args_[0];
    if (!call_.function->is_host && std::ranges::all_of(call_.args, is_alike)) {
      if (IsInteger(type)) TryIntegers();
      if (type == Type::float32) TryFloats<float>();
      if (type == Type::float64) TryFloats<double>();
      if (type == Type::entity) TryComparisons<Entity>();
      if (type == Type::boolean) Try<Bool, 1>("not", [](Bool a) { return a == 0; });
    }
    return {node_ != nullptr ? node_
                             : compiler_.New<KernelNode>(compiler_.context(), call_, args_)};
  }

 private:
  template <typename T, std::size_t kCount, typename Row>
  void Try(std::string_view name, Row /*row*/) {
    if (args_.size() != kCount || call_.function->name != name) return;
    node_ = [&]<std::size_t... kArgs>(std::index_sequence<kArgs...>) {
      return compiler_.New<InlineNode<T, Row, kArgs...>>(compiler_.context(), call_, args_);
    }(std::make_index_sequence<kCount>());
  }

  template <typename T>
  void TryComparisons() {
    Try<T, 2>("=", [](T a, T b) { return CellEqual(a, b); });
    Try<T, 2>("<>", [](T a, T b) { return !CellEqual(a, b); });
    Try<T, 2>("<", [](T a, T b) { return CellLess(a, b); });
    Try<T, 2>(">", [](T a, T b) { return CellLess(b, a); });
    Try<T, 2>("<=", [](T a, T b) { return !CellLess(b, a); });
    Try<T, 2>(">=", [](T a, T b) { return !CellLess(a, b); });
  }

  template <typename T>
  void TryNumbers() {
    TryComparisons<T>();
    Try<T, 3>("$wrap", [](T x, T low, T high) { return Wrap(x, low, high); });
    if (call_.type == Type::float32) Try<T, 1>("cast", [](T a) { return static_cast<float>(a); });
    if (call_.type == Type::float64) Try<T, 1>("cast", [](T a) { return static_cast<double>(a); });
  }

  void TryIntegers() {
    using T = std::int64_t;
    using Maybe = std::optional<T>;
    TryNumbers<T>();
    Try<T, 2>("+", [](T a, T b) { return AddOverflows(a, b, a) ? Maybe() : a; });
    Try<T, 2>("-", [](T a, T b) { return SubtractOverflows(a, b, a) ? Maybe() : a; });
    Try<T, 2>("*", [](T a, T b) { return MultiplyOverflows(a, b, a) ? Maybe() : a; });
    Try<T, 2>("/", [](T a, T b) { return b > 0 ? a / b : Maybe(); });
    Try<T, 2>("%", [](T a, T b) { return b > 0 ? a % b : Maybe(); });
    Try<T, 1>("-", [](T a) { return a > std::numeric_limits<T>::min() ? -a : Maybe(); });
    Try<T, 1>("abs", [](T a) { return a > std::numeric_limits<T>::min() ? std::abs(a) : Maybe(); });
    Try<T, 2>("least", [](T a, T b) { return T{std::min(a, b)}; });
    Try<T, 2>("greatest", [](T a, T b) { return T{std::max(a, b)}; });
    Try<T, 3>("clamp", [](T x, T low, T high) { return T{std::min(std::max(x, low), high)}; });
    if (call_.type == Type::int32)
      Try<T, 1>("cast", [](T a) { return std::in_range<std::int32_t>(a) ? a : Maybe(); });
  }

  template <typename T>
  void TryFloats() {
    TryNumbers<T>();
    Try<T, 2>("+", [](T a, T b) { return a + b; });
    Try<T, 2>("-", [](T a, T b) { return a - b; });
    Try<T, 2>("*", [](T a, T b) { return a * b; });
    Try<T, 2>("/", [](T a, T b) { return a / b; });
    Try<T, 1>("-", [](T a) { return -a; });
    Try<T, 1>("abs", [](T a) { return std::abs(a); });
    Try<T, 1>("sqrt", [](T a) { return std::sqrt(a); });
    Try<T, 1>("floor", [](T a) { return std::floor(a); });
    Try<T, 3>("$gap", [](T a, T b, T size) { return GapOnCircle(a, b, size); });
  }

  RowCompiler& compiler_;
  const Expr& call_;
  std::vector<Operand> args_;
  RowNode* node_ = nullptr;
};

// chance and random_int.
class DrawNode final : public KernelNode {
 public:
  DrawNode(RowContext& context, const Expr& call, std::vector<Operand> args)
      : KernelNode(context, call, std::move(args)), context_(context) {}

  Scalar Evaluate() override {
    const Scalar first = values_[0] = args_[0]();
    if (args_.size() == 1) {
      return first.is_null
                 ? first
                 : Scalar::Of(UnitDraw(BitsOfDraw(context_.next_draw++)) < first.as<double>());
    }
    const Scalar last = values_[1] = args_[1]();
    const std::uint64_t count = last.bits - first.bits + 1;
    if (first.is_null || last.is_null || first.as<std::int64_t>() > last.as<std::int64_t>() ||
        count == 0)
      return CallKernel();
    return {first.bits + UniformBelow(BitsOfDraw(context_.next_draw++), count), false};
  }

 private:
  RowContext& context_;
};

class NullTest final : public RowNode {
 public:
  NullTest(Operand operand, bool wanted) : operand_(operand), wanted_(wanted) {}
  Scalar Evaluate() override { return Scalar::Of(operand_().is_null == wanted_); }

 private:
  Operand operand_;
  bool wanted_;
};

}  // namespace

Operand CompileCall(RowCompiler& compiler, const Expr& call) {
  if (IsCall(call, "is null") || IsCall(call, "is not null"))
    return {compiler.New<NullTest>(compiler.Compile(*call.args[0]), IsCall(call, "is null"))};
  if (IsCall(call, "chance") || IsCall(call, "random_int"))
    return {compiler.New<DrawNode>(compiler.context(), call, compiler.CompileAll(call.args))};
  return CallCompiler(compiler, call).Compile();
}

}  // namespace entable::internal
