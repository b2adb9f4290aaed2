#include "planner/bind/windows.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "common/cell.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "planner/bind/enums.h"
#include "planner/bind/expressions.h"
#include "planner/bind/grouping.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

// With what it takes from the window that it names.
ast::Window InheritWindow(const Scope& scope, ast::Window window) {
  if (window.base.empty()) return window;
  const auto found = scope.named_windows.find(window.base.text);
  if (found == scope.named_windows.end()) {
    Fail(ErrorCode::unknown_name, Concat("there is no window named ", window.base.text),
         window.base.span, "define it before use, as in WINDOW w AS (PARTITION BY ...)");
  }
  const ast::Window& base = found->second;
  const std::string_view clash = !window.partition_by.empty() ? "PARTITION BY"
                                 : !window.order_by.empty() && !base.order_by.empty() ? "ORDER BY"
                                 : window.frame != nullptr && base.frame != nullptr   ? "frame"
                                                                                      : "";
  if (!clash.empty()) {
    Fail(ErrorCode::invalid_statement,
         Concat("this cannot replace the ", clash, " of window ", window.base.text), window.span);
  }
  window.partition_by = base.partition_by;
  if (window.order_by.empty()) window.order_by = base.order_by;
  if (window.frame == nullptr) window.frame = base.frame;
  return window;
}

ColumnId NameInput(Scope& scope, ExprPtr input) {
  const std::size_t hash = HashExpr(*input);
  for (auto [each, end] = scope.window_inputs_by_hash.equal_range(hash); each != end; ++each) {
    const Computed& earlier = scope.window_inputs[each->second];
    if (Equivalent(*earlier.expr, *input) && !IsVolatile(*input)) return earlier.id;
  }
  Binding& binding = scope.binding;
  CheckColumnCount(scope.window_inputs.size() + 1, "window argument", input->span);
  const std::string name = input->kind == ExprKind::kColumn
                               ? binding.plan().columns[ToIndex(input->column)].name
                               : Concat("input", scope.window_inputs.size() + 1);
  const ColumnId id = binding.AddColumnFor(name, *input);
  scope.window_inputs_by_hash.emplace(hash, scope.window_inputs.size());
  scope.window_inputs.push_back({id, std::move(input)});
  return id;
}

// A key of a named window is bound once, however many calls use it, since it may be random.
const std::vector<ColumnId>& BindWindowKey(Scope& scope, const ast::Expr& key,
                                           std::string_view clause) {
  if (const auto found = scope.window_keys.find(&key); found != scope.window_keys.end())
    return found->second;
  std::vector<ColumnId> ids;
  const std::size_t first_shared = scope.shared.size();
  ++scope.open_calls;
  std::vector<ExprPtr> leaves = BindRow(scope, key);
  --scope.open_calls;
  ShareWithWindows(scope, first_shared);
  for (ExprPtr& leaf : leaves) {
    RequireComparable(leaf->type, clause, key.span);
    if (leaf->type == Type::null) leaf = MakeConstant({}, Type::int32, leaf->span);
    ids.push_back(NameInput(scope, std::move(leaf)));
  }
  return scope.window_keys[&key] = std::move(ids);
}

std::size_t FindSortedWindow(Scope& scope, const ast::Window& syntax) {
  Window window;
  for (const ast::Expr* key : syntax.partition_by) {
    const std::vector<ColumnId>& ids = BindWindowKey(scope, *key, "PARTITION BY");
    window.partition.insert(window.partition.end(), ids.begin(), ids.end());
  }
  for (const ast::OrderItem& item : syntax.order_by) {
    const OrderKey key = MakeOrderKey(item, nullptr);
    for (const ColumnId id : BindWindowKey(scope, *item.expr, "ORDER BY"))
      window.order.push_back({id, key.descending, key.nulls_first});
  }
  CheckColumnCount(window.partition.size() + window.order.size(), "sort key", syntax.span);
  const auto found = std::ranges::find_if(scope.windows, [&](const Window& other) {
    return other.partition == window.partition && other.order == window.order;
  });
  if (found != scope.windows.end()) return found - scope.windows.begin();
  if (scope.windows.size() == kMaxJoinedTables) {
    Fail(ErrorCode::limit, Concat("a query has at most ", kMaxJoinedTables, " different windows"),
         syntax.span);
  }
  scope.windows.push_back(std::move(window));
  return scope.windows.size() - 1;
}

// It is the same for every row, so it sees no column of its own query.
ExprPtr BindFrameOffset(Scope& scope, const ast::Expr* syntax) {
  if (syntax == nullptr) return nullptr;
  Scope fixed(scope.binding, scope.outer, {"a frame's offset"});
  ExprPtr offset = BindExpr(fixed, *syntax);
  if (IsVolatile(*offset))
    Fail(ErrorCode::invalid_statement, "a frame's offset cannot be random", syntax->span);
  return offset;
}

void CheckFrameBounds(const ast::Frame& frame) {
  const auto is_endless = [](const ast::FrameBound& bound, FrameSide side) {
    return bound.side == side && bound.offset == nullptr;
  };
  if (frame.start.side > frame.end.side || is_endless(frame.start, FrameSide::kFollowing) ||
      is_endless(frame.end, FrameSide::kPreceding)) {
    Fail(ErrorCode::invalid_statement, "this frame ends before it starts", frame.span,
         "write BETWEEN the earlier bound AND the later one");
  }
}

WindowFrame BindFrame(Scope& scope, const ast::Frame* syntax, std::size_t window) {
  if (syntax == nullptr) return {};
  CheckFrameBounds(*syntax);
  Binding& binding = scope.binding;
  WindowFrame frame = {syntax->unit, {syntax->start.side}, {syntax->end.side}};
  const std::array offsets = {BindFrameOffset(scope, syntax->start.offset),
                              BindFrameOffset(scope, syntax->end.offset)};
  Type type = Type::int64;
  if (frame.unit == FrameUnit::kRange && (offsets[0] != nullptr || offsets[1] != nullptr)) {
    const std::vector<SortKey>& order = scope.windows[window].order;
    const ExprPtr key = order.size() == 1 ? binding.Read(order[0].column, syntax->span) : nullptr;
    if (key == nullptr || !IsNumeric(key->type) || key->enumeration != nullptr) {
      Fail(ErrorCode::invalid_statement, "RANGE with an offset needs ORDER BY one number",
           syntax->span, "ROWS and GROUPS work with any order");
    }
    const auto is_float = [](const ExprPtr& expr) {
      return expr != nullptr && IsFloat(expr->type);
    };
    if (is_float(key) || std::ranges::any_of(offsets, is_float)) type = Type::float64;
    frame.key = NameInput(scope, Convert(binding, key, type));
  }
  const auto name = [&](const ExprPtr& offset) -> std::optional<ColumnId> {
    if (offset == nullptr) return std::nullopt;
    return NameInput(scope, Expect(binding, offset, type, "a frame's offset"));
  };
  frame.start.offset = name(offsets[0]);
  frame.end.offset = name(offsets[1]);
  return frame;
}

// Gives the value of `call`, which lacks only its frame and its id.
ExprPtr RegisterWindowCall(Scope& scope, const ast::Window& over, WindowCall call, Type type,
                           const UserTypePtr& enumeration) {
  CheckInterrupt();
  Binding& binding = scope.binding;
  const ast::Window syntax = InheritWindow(scope, over);
  const std::size_t window = FindSortedWindow(scope, syntax);
  call.frame = BindFrame(scope, syntax.frame, window);
  std::vector<WindowCall>& calls = scope.windows[window].calls;
  for (const WindowCall& other : calls) {
    if (other.function == call.function && other.aggregate == call.aggregate &&
        other.args == call.args && other.filter == call.filter && other.frame == call.frame) {
      return binding.Read(other.id, call.span);
    }
  }
  CheckColumnCount(calls.size() + 1, "window function", call.span);
  call.id = binding.AddColumn(call.name(), type, enumeration);
  binding.origin(call.id) = {nullptr, scope.number, true};
  calls.push_back(std::move(call));
  return binding.Read(calls.back().id, calls.back().span);
}

// Those that give the value of another row: args[0], or else args[2].
ExprPtr PickLeaf(Scope& scope, const ast::Call& syntax, WindowCall call,
                 std::vector<ExprPtr> values) {
  if (Unify(scope.binding, values, Purpose::kValue, syntax.name.text) == Type::null)
    return MakeConstant({}, Type::null, call.span);
  call.args.insert(call.args.begin(), NameInput(scope, values[0]));
  if (values.size() == 2) call.args.push_back(NameInput(scope, values[1]));
  return RegisterWindowCall(scope, *syntax.over, std::move(call), values[0]->type,
                            values[0]->enumeration);
}

}  // namespace

const WindowFunctionName* FindWindowFunction(std::string_view name) {
  const auto found = std::ranges::find_if(
      kWindowFunctions, [&](const WindowFunctionName& each) { return SameName(each.name, name); });
  return found == kWindowFunctions.end() ? nullptr : &*found;
}

void DefineWindows(Scope& scope, ast::List<ast::NamedWindow> windows) {
  for (const auto& [name, window] : windows) {
    if (!scope.named_windows.emplace(name.text, InheritWindow(scope, window)).second)
      Fail(ErrorCode::duplicate_name, Concat("window ", name.text, " is defined twice"), name.span);
  }
}

void RequireWindowsAllowed(const Scope& scope, Span span) {
  if (scope.clause.allows_windows && scope.open_calls == 0) return;
  Fail(ErrorCode::invalid_statement,
       Concat("a window function is not allowed in ",
              scope.open_calls > 0 ? "an aggregate or another window function" : scope.clause.name),
       span, "compute it in a subquery in FROM; a query can also test it in QUALIFY");
}

void ShareWithWindows(Scope& scope, std::size_t first) {
  for (Computed& operand : TakeShared(scope, first))
    scope.window_inputs.push_back(std::move(operand));
}

[[gnu::noinline]] ExprPtr BindWindowFunction(Scope& scope, const ast::Call& call,
                                             const WindowFunctionName& function, Span span) {
  using enum WindowFunction;
  RequireWindowsAllowed(scope, span);
  if (call.arguments.size() < function.least_arguments ||
      call.arguments.size() > function.most_arguments) {
    Fail(ErrorCode::type_mismatch,
         Concat(function.name, " does not take ", CountOf(call.arguments.size(), "argument")), span,
         Concat("it is ", function.signature));
  }
  Binding& binding = scope.binding;
  WindowCall bound = {.function = function.function, .span = span};
  std::vector<ExprPtr> values;
  const std::size_t first_shared = scope.shared.size();
  ++scope.open_calls;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const ast::Expr& argument = *call.arguments[i];
    if (i == 1 || function.function == kNtile) {
      bound.args.push_back(
          NameInput(scope, Expect(binding, BindExpr(scope, argument), Type::int64, function.name)));
    } else {
      values.push_back(BindValue(scope, argument));
    }
  }
  --scope.open_calls;
  ShareWithWindows(scope, first_shared);
  if (values.empty()) {
    const bool is_share = function.function == kPercentRank || function.function == kCumeDist;
    return RegisterWindowCall(scope, *call.over, std::move(bound),
                              is_share ? Type::float64 : Type::int64, nullptr);
  }
  if (std::ranges::none_of(values, IsRow)) return PickLeaf(scope, call, bound, values);
  std::vector<ExprPtr> leaves(RequireOneWidth(binding, values, function.name));
  for (std::size_t i = 0; i < leaves.size(); ++i)
    leaves[i] = PickLeaf(scope, call, bound, LeavesAt(values, i));
  return MakeRowLike(binding, std::move(leaves), span, values);
}

[[gnu::noinline]] ExprPtr BindWindowAggregate(Scope& scope, const ast::Window& over,
                                              std::string_view name, AggregateCall& call) {
  const Overload overload = ResolveAggregate(scope.binding, name, call);
  if (overload.is_open) return MakeConstant({}, Type::null, call.span);
  WindowCall bound = {
      .function = WindowFunction::kAggregate, .aggregate = overload.function, .span = call.span};
  for (ExprPtr& arg : call.args) bound.args.push_back(NameInput(scope, std::move(arg)));
  if (call.filter != nullptr) bound.filter = NameInput(scope, std::move(call.filter));
  return RegisterWindowCall(scope, over, std::move(bound), overload.function->result,
                            overload.enumeration);
}

PlanPtr ComputeWindows(Scope& scope, PlanPtr rows) {
  if (scope.windows.empty()) return rows;
  rows = ProjectShared(scope.binding, std::move(rows), std::move(scope.window_inputs));
  for (Window& window : scope.windows)
    rows = scope.binding.NewPlan(std::move(window), std::move(rows));
  return rows;
}

PlanPtr KeepFirstOfEach(Binding& binding, PlanPtr rows, std::vector<ColumnId> keys,
                        std::vector<SortKey> order) {
  const ColumnId number = binding.AddColumn("row_number", Type::int64);
  Window window = {std::move(keys), std::move(order), {{number, WindowFunction::kRowNumber}}};
  return binding.NewFilter(
      binding.NewPlan(std::move(window), std::move(rows)),
      Compare(binding, "=", {}, binding.Read(number), MakeConstant(std::int64_t{1}, Type::int64)));
}

}  // namespace entable::internal::binder
