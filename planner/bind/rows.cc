#include "planner/bind/rows.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <unordered_map>
#include <utility>

#include "common/strings.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal::binder {
namespace {

constexpr std::size_t kMostRepeatedNodes = 256;
constexpr std::size_t kBytesOfNode = 16;

// Whether `expr` gives the same each time, and has at most `budget` nodes, which it counts off.
bool IsRepeatable(const Expr& expr, std::size_t& budget) {
  if (budget == 0 || expr.subquery != nullptr) return false;
  --budget;
  if (expr.kind == ExprKind::kCall && (expr.function->is_volatile || expr.function->is_host))
    return false;
  return std::ranges::all_of(expr.args,
                             [&](const ExprPtr& arg) { return IsRepeatable(*arg, budget); });
}

}  // namespace

ExprPtr MakeRow(Binding& binding, std::vector<ExprPtr> leaves, Span span,
                std::vector<std::string_view> names) {
  CheckColumnCount(leaves.size(), "value", span);
  ExprPtr row = MakeExpr(ExprKind::kRow, Type::null, std::move(leaves), span);
  if (!names.empty()) binding.leaf_names.emplace(row, std::move(names));
  return row;
}

ExprPtr MakeRowLike(Binding& binding, std::vector<ExprPtr> leaves, Span span,
                    std::span<const ExprPtr> models) {
  for (const ExprPtr& model : models) {
    if (const auto names = binding.leaf_names.find(model); names != binding.leaf_names.end())
      return MakeRow(binding, std::move(leaves), span, names->second);
  }
  return MakeRow(binding, std::move(leaves), span);
}

std::string_view LeafName(Binding& binding, const ExprPtr& row, std::size_t position) {
  constexpr std::string_view kAxes = "xyzw";
  if (const auto names = binding.leaf_names.find(row); names != binding.leaf_names.end())
    return names->second[position];
  return row->args.size() <= kAxes.size() ? kAxes.substr(position, 1)
                                          : binding.Keep(Concat(position + 1));
}

ExprPtr SelectMember(Binding& binding, const ExprPtr& row, const ast::Name& path, Span span) {
  if (!IsRow(row)) {
    Fail(ErrorCode::type_mismatch,
         Concat("this is a single value, and has no member ", Abbreviate(path.text)), path.span,
         row->type == Type::entity ? "follow a reference with ->Component.field" : "");
  }
  std::vector<ExprPtr> leaves;
  std::vector<std::string_view> names;
  std::vector<std::string> known;
  for (std::size_t i = 0; i < row->args.size(); ++i) {
    const std::string_view name = LeafName(binding, row, i);
    if (SameName(name, path.text)) return row->args[i];
    known.emplace_back(name);
    if (!IsBelowPath(name, path.text)) continue;
    leaves.push_back(row->args[i]);
    names.push_back(name.substr(path.text.size() + 1));
  }
  if (leaves.empty()) {
    Fail(ErrorCode::unknown_name, Concat("this has no member ", Abbreviate(path.text)), path.span,
         Concat("it has ", ListNames(known)));
  }
  return MakeRow(binding, std::move(leaves), span, std::move(names));
}

std::size_t RequireOneWidth(Binding& binding, std::span<ExprPtr> values, std::string_view what) {
  const std::size_t width = (*std::ranges::find_if(values, IsRow))->args.size();
  for (ExprPtr& value : values) {
    if (!IsRow(value) && value->type == Type::null)
      value = MakeRow(binding, std::vector(width, value), value->span);
    if (IsRow(value) && value->args.size() == width) continue;
    Fail(ErrorCode::type_mismatch,
         Concat(what, " cannot mix ", CountOf(width, "value"), " with ", Leaves(value).size(),
                IsRow(value) ? "" : ": a tuple is not a single value"),
         value->span, "write one of them as a tuple, such as (pos.x, pos.y, 0)");
  }
  return width;
}

std::vector<ExprPtr> LeavesAt(std::span<const ExprPtr> rows, std::size_t position) {
  std::vector<ExprPtr> leaves;
  leaves.reserve(rows.size());
  for (const ExprPtr& row : rows) leaves.push_back(row->args[position]);
  return leaves;
}

void FailNotSingle(Binding& binding, const ExprPtr& row) {
  const bool is_tuple = !binding.leaf_names.contains(row);
  Fail(ErrorCode::type_mismatch,
       is_tuple
           ? "a tuple is not a single value"
           : Concat("this is not a single value, but has ", CountOf(row->args.size(), "member")),
       row->span, Concat("take one of its members, as in (...).", LeafName(binding, row, 0)));
}

ExprPtr ShareAmongLeaves(Scope& scope, ExprPtr operand, std::size_t uses) {
  std::size_t budget = kMostRepeatedNodes;
  if (IsRepeatable(*operand, budget)) {
    scope.binding.Expand((kMostRepeatedNodes - budget - 1) * uses * kBytesOfNode, operand->span);
    return operand;
  }
  if (operand->type == Type::null) return MakeConstant({}, Type::null, operand->span);
  const ColumnId id = scope.binding.AddColumnFor("operand", *operand);
  ExprPtr name = scope.binding.Read(id, operand->span);
  scope.shared.push_back({id, std::move(operand)});
  return name;
}

ExprPtr ShareValue(Scope& scope, const ExprPtr& value) {
  if (!IsRow(value)) return ShareAmongLeaves(scope, value, 0);
  std::vector<ExprPtr> leaves;
  for (const ExprPtr& leaf : value->args) leaves.push_back(ShareAmongLeaves(scope, leaf, 0));
  return MakeRowLike(scope.binding, std::move(leaves), value->span, {&value, 1});
}

void CountRepeat(Binding& binding, const Expr& leaf, Span span) {
  std::size_t budget = kMostRepeatedNodes;
  IsRepeatable(leaf, budget);
  binding.Expand((kMostRepeatedNodes - budget) * kBytesOfNode, span);
}

ExprPtr ValueList::Find(const ast::Name& name) {
  const auto found = values_.find(name.text);
  if (found == values_.end()) return nullptr;
  for (const ExprPtr& leaf : Leaves(found->second)) CountRepeat(binding_, *leaf, name.span);
  return found->second;
}

void ValueList::AppendNames(std::vector<std::string>& names) const {
  const std::size_t first = names.size();
  for (const auto& [name, value] : values_) names.emplace_back(name);
  std::sort(names.begin() + static_cast<std::ptrdiff_t>(first), names.end());
}

std::vector<Computed> TakeShared(Scope& scope, std::size_t first) {
  std::vector<Computed> taken(std::make_move_iterator(scope.shared.begin() + first),
                              std::make_move_iterator(scope.shared.end()));
  scope.shared.resize(first);
  return taken;
}

void RestoreShared(Scope& scope, std::span<const Computed> shared, const ExprPtr& condition) {
  for (const auto& [id, operand] : shared) {
    scope.shared.push_back(
        {id, MakeExpr(ExprKind::kCase, operand->type,
                      {condition, operand, MakeConstant({}, operand->type)}, operand->span)});
  }
}

ExprPtr WrapInLets(std::vector<Computed> shared, ExprPtr body) {
  if (body->type == Type::null)
    return shared.empty() ? body : MakeConstant({}, Type::null, body->span);
  if (shared.size() > kMaxNesting) {
    Fail(ErrorCode::limit, Concat("an expression shares at most ", kMaxNesting, " operands"),
         body->span, "compute some of them in a subquery in FROM");
  }
  for (std::size_t i = shared.size(); i-- > 0;) {
    auto let = std::make_shared<Expr>();
    let->kind = ExprKind::kLet;
    let->type = body->type;
    let->enumeration = body->enumeration;
    let->span = body->span;
    let->column = shared[i].id;
    let->args = {std::move(shared[i].expr), std::move(body)};
    body = std::move(let);
  }
  return body;
}

PlanPtr ProjectShared(Binding& binding, PlanPtr input, std::vector<Computed> shared) {
  if (shared.empty()) return input;
  // Each goes in the first Project above those of the operands that it reads.
  std::vector<std::vector<Computed>> levels;
  std::unordered_map<ColumnId, std::size_t> level_of;
  for (Computed& operand : shared) {
    std::size_t level = 0;
    for (const ColumnId read : ColumnsRead(*operand.expr)) {
      if (const auto found = level_of.find(read); found != level_of.end())
        level = std::max(level, found->second + 1);
    }
    level_of.emplace(operand.id, level);
    if (level == levels.size()) levels.emplace_back();
    levels[level].push_back(std::move(operand));
  }
  for (std::vector<Computed>& level : levels) {
    const Span span = level[0].expr->span;
    input = binding.NewProject(std::move(input), std::move(level));
    binding.CheckDepth(*input, span);
  }
  return input;
}

void RefuseShared(std::span<const Computed> shared, std::string_view clause) {
  if (shared.empty()) return;
  Fail(ErrorCode::unsupported,
       Concat("in ", clause, ", the members of a vector cannot share this operand"),
       shared[0].expr->span,
       "it is random, long, a subquery or a call of the host; write the vector as a tuple");
}

}  // namespace entable::internal::binder
