#include "planner/walk.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/cell_text.h"
#include "planner/make.h"

namespace entable::internal {
namespace {

// `PlanType` is Plan or const Plan.
template <typename PlanType, typename Visitor>
void VisitNodeExprs(PlanType& plan, Visitor visit) {
  const auto each = [&](auto&... exprs) { ((exprs != nullptr ? visit(exprs) : void()), ...); };
  if (auto* scan = std::get_if<Scan>(&plan.node)) {
    for (auto& link : scan->pattern.links) each(link.target);
    if (scan->past) {
      each(scan->past->tick);
      for (auto& link : scan->past->pattern.links) each(link.target);
    }
    for (auto& lookup : scan->lookups) {
      std::ranges::for_each(lookup.entities, each);
      for (auto& range : lookup.ranges) {
        std::ranges::for_each(range.equal, each);
        each(range.lower, range.upper);
      }
    }
  } else if (auto* filter = std::get_if<Filter>(&plan.node)) {
    each(filter->predicate);
  } else if (auto* project = std::get_if<Project>(&plan.node)) {
    for (auto& column : project->columns) each(column.expr);
  } else if (auto* values = std::get_if<Values>(&plan.node)) {
    for (auto& row : values->rows) std::ranges::for_each(row, each);
  } else if (auto* range = std::get_if<Range>(&plan.node)) {
    each(range->start, range->stop, range->step);
  } else if (auto* external = std::get_if<ExternalScan>(&plan.node)) {
    each(external->argument);
  } else if (auto* join = std::get_if<Join>(&plan.node)) {
    for (auto& key : join->keys) each(key.left, key.right);
    each(join->condition);
    if (auto& near = join->proximity) {
      std::ranges::for_each(near->left.axes, each);
      std::ranges::for_each(near->right.axes, each);
      each(near->left.reach, near->right.reach, near->left.signed_reach, near->right.signed_reach);
      each(near->limit, near->offset, near->tie_breaker);
      if (near->unequal) each(near->unequal->left, near->unequal->right);
    }
    if (join->range) each(join->range->value, join->range->lower, join->range->upper);
    for (auto& key : join->order) each(key.value);
    for (auto& keys : join->alternatives) {
      for (auto& key : keys) each(key.left, key.right);
    }
  } else if (auto* aggregate = std::get_if<Aggregate>(&plan.node)) {
    for (auto& key : aggregate->keys) each(key.expr);
    for (auto& call : aggregate->calls) {
      each(call.filter);
      std::ranges::for_each(call.args, each);
    }
  } else if (auto* sort = std::get_if<Sort>(&plan.node)) {
    each(sort->limit, sort->offset);
  } else if (auto* limit = std::get_if<Limit>(&plan.node)) {
    each(limit->limit, limit->offset);
  }
}

template <typename WriteType, typename Visitor>
void VisitWriteExprs(WriteType& write, Visitor visit) {
  const auto each = [&](auto& expr) {
    if (expr != nullptr) visit(expr);
  };
  each(write.id);
  if (write.top_down) each(write.top_down->parent);
  for (auto& added : write.add_if) each(added.condition);
  for (auto& assignment : write.assignments) each(assignment.value);
  for (auto& check : write.checks) each(check.predicate);
  if (!write.on_conflict) return;
  each(write.on_conflict->where);
  for (auto& assignment : write.on_conflict->assignments) each(assignment.value);
}

template <typename Columns>
void AppendColumnIds(const Columns& columns, ColumnList& out) {
  for (const auto& column : columns) out.push_back(column.id);
}

void AppendProducedColumns(const Plan& root, ColumnList& out) {
  for (const Plan* plan = &root;; plan = plan->inputs[0].get()) {
    AppendDefinedColumns(*plan, out);
    if (const auto* join = std::get_if<Join>(&plan->node)) {
      if (join->kind != JoinKind::kSemi && join->kind != JoinKind::kAnti) {
        AppendProducedColumns(*plan->inputs[1], out);
      }
    } else if (std::holds_alternative<With>(plan->node)) {
      return AppendProducedColumns(*plan->inputs[1], out);
    } else if (plan->inputs.size() != 1 || std::holds_alternative<Aggregate>(plan->node) ||
               std::holds_alternative<SetOperation>(plan->node)) {
      return;
    }
  }
}

// Each column is defined once in a statement, so scopes need no tracking.
class ColumnUses {
 public:
  void Add(const Expr& expr) {
    if (expr.kind == ExprKind::kColumn) read_.push_back(expr.column);
    if (expr.kind == ExprKind::kLet) defined_.push_back(expr.column);
    for (const ExprPtr& arg : expr.args) Add(*arg);
    if (expr.subquery != nullptr) Add(*expr.subquery);
  }

  void Add(const Plan& plan) {
    AppendDefinedColumns(plan, defined_);
    ForEachExpr(plan, [this](const ExprPtr& expr) { Add(*expr); });
    for (const PlanPtr& input : plan.inputs) Add(*input);
  }

  ColumnSet Free() && {
    if (!defined_.empty() && !read_.empty()) {
      const ColumnSet defined(std::move(defined_));
      const auto is_defined = [&](ColumnId id) { return defined.Contains(id); };
      read_.erase(std::remove_if(read_.begin(), read_.end(), is_defined), read_.end());
    }
    return ColumnSet(std::move(read_));
  }

 private:
  ColumnList read_;
  ColumnList defined_;
};

// Unlike ==, tells -0 from 0 and finds NaN equal to itself.
bool SameConstant(const Value& a, const Value& b) {
  if (a.type() != b.type() || !IsFloat(a.type())) return a == b;
  return std::bit_cast<std::uint64_t>(a.as<double>()) ==
         std::bit_cast<std::uint64_t>(b.as<double>());
}

std::uint64_t HashConstant(const Value& value) {
  if (IsInteger(value.type())) return static_cast<std::uint64_t>(value.as<std::int64_t>());
  if (IsFloat(value.type())) return std::bit_cast<std::uint64_t>(value.as<double>());
  if (HoldsBytes(value.type())) return std::hash<std::string_view>()(BytesOf(value));
  if (value.type() == Type::entity) return value.as<Entity>().bits();
  return 0;
}

// Leaves out the columns in the body of a kLet, one of which is its own.
std::uint64_t HashOf(const Expr& expr, bool with_columns) {
  const bool is_let = expr.kind == ExprKind::kLet;
  const std::uint32_t column = with_columns && !is_let ? ToIndex(expr.column) : 0;
  std::uint64_t hash = ToIndex(expr.kind) + (ToIndex(expr.type) << 8) +
                       (std::uint64_t{column + expr.index} << 16) +
                       (std::uint64_t{ToIndex(expr.field.component)} << 48) +
                       (std::uint64_t{expr.field.position} << 36);
  hash = MixBits(hash) + HashConstant(expr.value) + std::hash<const Signature*>()(expr.function);
  for (std::size_t i = 0; i < expr.args.size(); ++i)
    hash = MixBits(hash) + HashOf(*expr.args[i], with_columns && !(is_let && i == 1));
  return MixBits(hash);
}

constexpr int kAnyMagnitude = 63;

// An integer result is at most 2 to the power `bits` away from zero.
struct RangeAnalysis {
  bool can_fail = false;
  int bits = kAnyMagnitude;
};

int MagnitudeOfLeaf(const Expr& expr) {
  if (expr.kind == ExprKind::kConstant && IsInteger(expr.value.type())) {
    const auto value = expr.value.as<std::int64_t>();
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value)));
  }
  return expr.type == Type::int32 ? 31 : kAnyMagnitude;
}

// The magnitude of integer arithmetic that fails only by overflowing; -1 for any other call.
int MagnitudeOfCall(const Expr& call, int first, int last) {
  if (!IsInteger(call.type) || call.args.empty() || !IsInteger(call.args[0]->type)) return -1;
  const std::string_view name = call.function->name;
  if (call.args.size() == 1) {
    return name == "cast" || name == "-" || name == "+" || name == "abs" ? first : -1;
  }
  if (name == "+" || name == "-") return std::max(first, last) + 1;
  if (name == "*") return first + last;
  if (name == "/") return first;
  return name == "%" ? std::min(first, last) : -1;
}

bool DividesByPositiveConstant(const Expr& call) {
  if (call.function->name != "/") return false;
  const Value& divisor = call.args[1]->value;
  return IsInteger(divisor.type()) && divisor.as<std::int64_t>() > 0;
}

// LIKE fails only for a bad escape, or a pattern that ends in one.
bool MatchesSoundPattern(const Expr& call) {
  if (!IsCall(call, "like") && !IsCall(call, "ilike")) return false;
  const Value& pattern = call.args[1]->value;
  return call.args.size() == 2 && pattern.type() == Type::text && !pattern.text().ends_with('\\');
}

RangeAnalysis AnalyzeRange(const Expr& expr) {
  if (expr.kind == ExprKind::kScalarSubquery) return {true};
  if (expr.subquery != nullptr && CanFail(*expr.subquery)) return {true};
  int first = 0;
  int last = 0;
  int widest = 0;
  for (const ExprPtr& arg : expr.args) {
    const RangeAnalysis range = AnalyzeRange(*arg);
    if (range.can_fail) return {true};
    last = range.bits;
    if (&arg == expr.args.data()) first = last;
    if (arg->type == expr.type) widest = std::max(widest, last);
  }
  if (expr.kind == ExprKind::kCase || expr.kind == ExprKind::kCoalesce) return {false, widest};
  if (expr.kind != ExprKind::kCall) return {false, MagnitudeOfLeaf(expr)};
  const int room = MagnitudeOfLeaf(expr);
  const int bits = MagnitudeOfCall(expr, first, last);
  if (bits < 0) return {expr.function->can_fail && !MatchesSoundPattern(expr), room};
  if (bits < room) return {false, bits};
  return {expr.function->can_fail && !DividesByPositiveConstant(expr), room};
}

bool IsConstantAtLeast(const ExprPtr& bound, std::int64_t least) {
  if (bound == nullptr) return true;
  const Expr& expr = IsCall(*bound, "cast") ? *bound->args[0] : *bound;
  return IsInteger(expr.value.type()) && expr.value.as<std::int64_t>() >= least;
}

// Whether the node can fail even if none of its expressions does.
bool NodeCanFail(const Plan& plan) {
  if (const auto* scan = std::get_if<Scan>(&plan.node)) return scan->past.has_value();
  if (const auto* range = std::get_if<Range>(&plan.node)) return !IsConstantAtLeast(range->step, 1);
  if (const auto* limit = std::get_if<Limit>(&plan.node)) {
    return !IsConstantAtLeast(limit->limit, 0) || !IsConstantAtLeast(limit->offset, 0);
  }
  if (const auto* aggregate = std::get_if<Aggregate>(&plan.node)) {
    return std::ranges::any_of(aggregate->calls,
                               [](const AggregateCall& call) { return call.function->can_fail; });
  }
  return std::holds_alternative<ExternalScan>(plan.node) ||
         std::holds_alternative<Window>(plan.node) || std::holds_alternative<Recursion>(plan.node);
}

}  // namespace

void ForEachExpr(const Plan& plan, absl::FunctionRef<void(const ExprPtr&)> visit) {
  VisitNodeExprs(plan, visit);
}

void ForEachExpr(const Write& write, absl::FunctionRef<void(const ExprPtr&)> visit) {
  VisitWriteExprs(write, visit);
}

void ForEachExprSlot(Plan& plan, absl::FunctionRef<void(ExprPtr&)> visit) {
  VisitNodeExprs(plan, visit);
}

void ForEachExprSlot(Write& write, absl::FunctionRef<void(ExprPtr&)> visit) {
  VisitWriteExprs(write, visit);
}

void ForEachSubquery(const Expr& expr, absl::FunctionRef<void(const Expr&)> visit) {
  for (const ExprPtr& arg : expr.args) ForEachSubquery(*arg, visit);
  if (expr.subquery != nullptr) visit(expr);
}

void ForEachNode(const Plan& plan, absl::FunctionRef<void(const Plan&)> visit) {
  visit(plan);
  ForEachExpr(plan, [&](const ExprPtr& expr) {
    ForEachSubquery(*expr, [&](const Expr& holder) { ForEachNode(*holder.subquery, visit); });
  });
  for (const PlanPtr& input : plan.inputs) ForEachNode(*input, visit);
}

bool SameExpr(const Expr& a, const Expr& b) {
  if (&a == &b) return true;
  if (a.kind != b.kind || a.type != b.type || a.index != b.index || a.column != b.column ||
      a.function != b.function || a.field != b.field || a.subquery != b.subquery ||
      a.args.size() != b.args.size() || !SameConstant(a.value, b.value)) {
    return false;
  }
  for (std::size_t i = 0; i < a.args.size(); ++i) {
    if (!SameExpr(*a.args[i], *b.args[i])) return false;
  }
  return true;
}

std::size_t HashExpr(const Expr& expr) { return HashOf(expr, true); }

void AppendDefinedColumns(const Plan& plan, ColumnList& out) {
  const auto append = [&](const std::vector<ColumnId>& ids) {
    out.insert(out.end(), ids.begin(), ids.end());
  };
  if (const auto* scan = std::get_if<Scan>(&plan.node)) {
    AppendColumnIds(scan->columns, out);
  } else if (const auto* project = std::get_if<Project>(&plan.node)) {
    AppendColumnIds(project->columns, out);
  } else if (const auto* aggregate = std::get_if<Aggregate>(&plan.node)) {
    AppendColumnIds(aggregate->keys, out);
    AppendColumnIds(aggregate->calls, out);
  } else if (const auto* window = std::get_if<Window>(&plan.node)) {
    AppendColumnIds(window->calls, out);
  } else if (const auto* range = std::get_if<Range>(&plan.node)) {
    out.push_back(range->column);
  } else if (const auto* values = std::get_if<Values>(&plan.node)) {
    append(values->columns);
  } else if (const auto* external = std::get_if<ExternalScan>(&plan.node)) {
    append(external->columns);
  } else if (const auto* set = std::get_if<SetOperation>(&plan.node)) {
    append(set->columns);
  } else if (const auto* recursion = std::get_if<Recursion>(&plan.node)) {
    append(recursion->columns);
  } else if (const auto* cte = std::get_if<CteScan>(&plan.node)) {
    append(cte->columns);
  }
}

ColumnSet ProducedColumns(const Plan& plan) {
  ColumnList columns;
  AppendProducedColumns(plan, columns);
  return ColumnSet(std::move(columns));
}

ColumnSet ColumnsRead(const Expr& expr) {
  ColumnUses uses;
  uses.Add(expr);
  return std::move(uses).Free();
}

ColumnSet OuterColumns(const Plan& plan) {
  ColumnUses uses;
  uses.Add(plan);
  return std::move(uses).Free();
}

std::vector<CteId> OuterCtes(const Plan& plan) {
  std::vector<CteId> read;
  std::vector<CteId> defined;
  ForEachNode(plan, [&](const Plan& each) {
    if (const auto* scan = std::get_if<CteScan>(&each.node)) read.push_back(scan->cte);
    if (const auto* with = std::get_if<With>(&each.node)) defined.push_back(with->cte);
    if (const auto* loop = std::get_if<Recursion>(&each.node)) defined.push_back(loop->cte);
  });
  std::ranges::sort(read);
  std::ranges::sort(defined);
  read.erase(std::unique(read.begin(), read.end()), read.end());
  std::erase_if(read, [&](CteId cte) { return std::ranges::binary_search(defined, cte); });
  return read;
}

std::vector<ColumnId> ColumnsRead(const Window& window) {
  std::vector<ColumnId> read = window.partition;
  for (const SortKey& key : window.order) read.push_back(key.column);
  for (const WindowCall& call : window.calls) {
    read.insert(read.end(), call.args.begin(), call.args.end());
    const WindowFrame& frame = call.frame;
    for (const std::optional<ColumnId>& id : {call.filter, frame.start.offset, frame.end.offset}) {
      if (id) read.push_back(*id);
    }
    if (frame.unit == FrameUnit::kRange && (frame.start.offset || frame.end.offset))
      read.push_back(frame.key);
  }
  return read;
}

const Plan& BelowRowByRow(const Plan& plan) {
  const Plan* below = &plan;
  while (std::holds_alternative<Filter>(below->node) ||
         std::holds_alternative<Project>(below->node)) {
    below = below->inputs[0].get();
  }
  return *below;
}

bool IsIdOfEachRow(const Expr& expr, const Plan& plan) {
  const auto* scan = std::get_if<Scan>(&BelowRowByRow(plan).node);
  return scan != nullptr && expr.kind == ExprKind::kColumn &&
         std::ranges::any_of(scan->columns, [&](const ScanColumn& column) {
           return column.id == expr.column && column.kind == ScanColumn::Kind::kId;
         });
}

bool HasSubquery(const Expr& expr) {
  for (const ExprPtr& arg : expr.args) {
    if (HasSubquery(*arg)) return true;
  }
  return expr.subquery != nullptr;
}

bool IsVolatile(const Expr& expr) {
  if (expr.kind == ExprKind::kCall && expr.function->is_volatile) return true;
  for (const ExprPtr& arg : expr.args) {
    if (IsVolatile(*arg)) return true;
  }
  return expr.subquery != nullptr && IsVolatile(*expr.subquery);
}

bool IsVolatile(const Plan& plan) {
  bool found = false;
  ForEachExpr(plan, [&](const ExprPtr& expr) { found = found || IsVolatile(*expr); });
  for (const PlanPtr& input : plan.inputs) found = found || IsVolatile(*input);
  return found;
}

bool CanFail(const Expr& expr) { return AnalyzeRange(expr).can_fail; }

int MagnitudeBits(const Expr& expr) {
  return std::min(AnalyzeRange(expr).bits, MagnitudeOfLeaf(expr));
}

bool CanFail(const Plan& plan) {
  bool found = NodeCanFail(plan);
  ForEachExpr(plan, [&](const ExprPtr& expr) { found = found || CanFail(*expr); });
  for (const PlanPtr& input : plan.inputs) found = found || CanFail(*input);
  return found;
}

ExprPtr ReplaceSubtrees(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const Expr&)> replacement) {
  if (ExprPtr replaced = replacement(*expr)) return replaced;
  std::vector<ExprPtr> args;
  for (std::size_t i = 0; i < expr->args.size(); ++i) {
    ExprPtr arg = ReplaceSubtrees(expr->args[i], replacement);
    if (arg == expr->args[i]) continue;
    if (args.empty()) args = expr->args;
    args[i] = std::move(arg);
  }
  return args.empty() ? expr : WithArgs(*expr, std::move(args));
}

ExprPtr SubstituteColumns(const ExprPtr& expr, absl::FunctionRef<ExprPtr(ColumnId)> replacement) {
  return ReplaceSubtrees(expr, [&](const Expr& each) {
    return each.kind == ExprKind::kColumn ? replacement(each.column) : nullptr;
  });
}

}  // namespace entable::internal
