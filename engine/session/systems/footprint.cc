#include "engine/session/systems/footprint.h"

#include <algorithm>
#include <variant>

#include "engine/exec/expr/evaluator.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

void AppendFollowedFields(const Expr& expr, std::vector<FieldId>& fields) {
  if (expr.kind == ExprKind::kFollow) fields.push_back(expr.field);
  for (const ExprPtr& arg : expr.args) AppendFollowedFields(*arg, fields);
}

bool WritesWhatIsTouched(const Footprint& writer, const Footprint& other) {
  return std::ranges::any_of(writer.writes, [&](FieldId field) {
    return std::ranges::binary_search(other.touches, field);
  });
}

}  // namespace

bool Footprint::ConflictsWith(const Footprint& other) const {
  return WritesWhatIsTouched(*this, other) || WritesWhatIsTouched(other, *this);
}

std::optional<Footprint> FootprintOf(const StatementPlan& plan) {
  if (plan.writes.size() != 1 || plan.query != nullptr || !plan.shared_ctes.empty() ||
      plan.carries_objects) {
    return std::nullopt;
  }
  const Write& write = plan.writes[0];
  bool plain = write.kind == Write::Kind::kUpdate && !write.table && write.add.empty() &&
               write.remove.empty() && write.checks.empty();
  Footprint footprint;
  const auto note_reads = [&](const ExprPtr& expr) {
    plain = plain && IsIndependent(*expr);
    AppendFollowedFields(*expr, footprint.touches);
  };
  ForEachExpr(write, note_reads);
  ForEachNode(*write.source, [&](const Plan& node) {
    ForEachExpr(node, note_reads);
    if (const auto* scan = std::get_if<Scan>(&node.node)) {
      for (const ScanColumn& column : scan->columns) {
        if (column.kind == ScanColumn::Kind::kField) footprint.touches.push_back(column.field);
      }
    } else if (!std::holds_alternative<Filter>(node.node)) {
      plain = false;
    }
  });
  if (!plain) return std::nullopt;
  for (const Assignment& assignment : write.assignments) {
    footprint.writes.push_back(assignment.field);
    footprint.touches.push_back(assignment.field);
  }
  std::ranges::sort(footprint.touches);
  return footprint;
}

}  // namespace entable::internal
