#include "engine/session/statements/field_mentions.h"

#include <algorithm>
#include <variant>

#include "common/strings.h"
#include "parser/parser.h"

namespace entable::internal {
namespace {

// The nodes of the syntax tree give the same name to the same kind of child.
template <typename Node>
void AppendChildren(const Node& node, std::vector<const ast::Expr*>& out) {
  const auto append = [&](const ast::ExprList& list) {
    out.insert(out.end(), list.begin(), list.end());
  };
  if constexpr (requires { node.operand; }) out.push_back(node.operand);
  if constexpr (requires { node.operands; }) append(node.operands);
  if constexpr (requires { node.items; }) append(node.items);
  if constexpr (requires { node.arguments; }) append(node.arguments);
  if constexpr (requires { node.reference; }) out.push_back(node.reference);
  if constexpr (requires { node.left; }) out.insert(out.end(), {node.left, node.right});
  if constexpr (requires { node.low; }) out.insert(out.end(), {node.low, node.high});
  if constexpr (requires { node.escape; }) out.insert(out.end(), {node.pattern, node.escape});
  if constexpr (requires { node.arms; }) {
    for (const ast::When& arm : node.arms) out.insert(out.end(), {arm.condition, arm.result});
    out.push_back(node.otherwise);
  }
}

}  // namespace

std::vector<Span> FindFieldMentions(std::string_view check_sql, std::string_view field) {
  const Parsed<ast::Expr> check = ParseExpression(check_sql);
  std::vector<Span> mentions;
  for (std::vector<const ast::Expr*> pending{&*check}; !pending.empty();) {
    const ast::Expr* expr = pending.back();
    pending.pop_back();
    if (expr == nullptr) continue;
    const auto* column = std::get_if<ast::ColumnRef>(&expr->node);
    if (column != nullptr && SameName(column->parts.back().text, field))
      mentions.push_back(column->parts.back().span);
    std::visit([&](const auto& node) { AppendChildren(node, pending); }, expr->node);
  }
  std::ranges::sort(mentions, {}, &Span::begin);
  return mentions;
}

}  // namespace entable::internal
