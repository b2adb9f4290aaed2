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

bool WritesAnyOf(const Footprint& writer, const std::vector<FieldId>& sorted) {
  return std::ranges::any_of(
      writer.writes, [&](FieldId field) { return std::ranges::binary_search(sorted, field); });
}

}  // namespace

bool Footprint::ConflictsWith(const Footprint& other) const {
  return WritesAnyOf(*this, other.touches) || WritesAnyOf(other, touches);
}

bool Footprint::ConflictsAcrossRows(const Footprint& other) const {
  return WritesAnyOf(*this, other.follows) || WritesAnyOf(other, follows);
}

std::optional<Footprint> FootprintOf(const StatementPlan& plan) {
  if (plan.writes.size() != 1 || plan.query != nullptr || !plan.shared_ctes.empty() ||
      plan.carries_objects) {
    return std::nullopt;
  }
  const Write& write = plan.writes[0];
  bool plain = write.kind == Write::Kind::kUpdate && !write.table && write.add.empty() &&
               write.remove.empty() && write.checks.empty() && !write.top_down;
  Footprint footprint;
  const auto note_reads = [&](const ExprPtr& expr) {
    plain = plain && IsIndependent(*expr);
    AppendFollowedFields(*expr, footprint.follows);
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
  footprint.touches.insert(footprint.touches.end(), footprint.follows.begin(),
                           footprint.follows.end());
  std::ranges::sort(footprint.follows);
  std::ranges::sort(footprint.touches);
  return footprint;
}

}  // namespace entable::internal
