#include "engine/session/statements/field_mentions.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "common/strings.h"
#include "parser/parser.h"
#include "storage/schema/user_types.h"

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

// The parts that name fields of `component`, after any that name the component itself.
FieldMention PathOf(ast::List<ast::Name> parts, const Component& component) {
  for (;; parts = parts.subspan(1)) {
    std::vector<std::string> names;
    for (const ast::Name& part : parts) names.emplace_back(part.text);
    FieldMention mention = {{parts[0].span.begin, parts.back().span.end}, JoinStrings(names, ".")};
    const FieldRange range = FindFields(component, mention.path);
    const bool is_leaf = range.count > 0 && !component.fields[range.first].composite.empty();
    if (is_leaf || parts.size() == 1 || !SameName(parts[0].text, component.name)) return mention;
  }
}

}  // namespace

std::vector<FieldMention> FindFieldMentions(std::string_view check_sql, const Component& component,
                                            std::string_view field) {
  const FieldRange wanted = FindFields(component, field);
  const Parsed<ast::Expr> check = ParseExpression(check_sql);
  std::vector<FieldMention> mentions;
  for (std::vector<const ast::Expr*> pending{&*check}; !pending.empty();) {
    const ast::Expr* expr = pending.back();
    pending.pop_back();
    if (expr == nullptr) continue;
    if (const auto* column = std::get_if<ast::ColumnRef>(&expr->node)) {
      FieldMention mention = PathOf(column->parts, component);
      const FieldRange named = FindFields(component, mention.path);
      if (named.first < wanted.end() && wanted.first < named.end())
        mentions.push_back(std::move(mention));
    }
    std::visit([&](const auto& node) { AppendChildren(node, pending); }, expr->node);
  }
  std::ranges::sort(mentions, {}, [](const FieldMention& mention) { return mention.span.begin; });
  return mentions;
}

}  // namespace entable::internal
