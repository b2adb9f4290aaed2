#include "engine/session/statements/statements.h"

#include <concepts>
#include <utility>
#include <variant>

#include "common/assert.h"
#include "engine/session/session.h"

namespace entable::internal {

namespace {

// Those that may write ask for themselves, when they come to it.
template <typename Node>
constexpr bool kMayOnlyRead =
    std::same_as<Node, ast::Transaction> || std::same_as<Node, ast::Set> ||
    std::same_as<Node, ast::CopyTo> || std::same_as<Node, ast::Save> ||
    std::same_as<Node, ast::Record> || std::same_as<Node, ast::Explain> ||
    std::same_as<Node, ast::ExplainNormalForm> || std::same_as<Node, ast::Describe> ||
    std::same_as<Node, ast::ShowTables>;

template <typename Node>
constexpr bool kHasOwnExecutor =
    requires { static_cast<ResultPtr (*)(const Request&, const Node&)>(Execute); };

}  // namespace

BindContext Request::Binding() const { return session.Binding(types_); }

ResultPtr Request::Run(StatementPlan bound) const {
  return Compiled(session, std::move(bound)).Run(session, parameters);
}

Value Request::Evaluate(const ast::Expr& expr, Type type) const {
  return ResultAccess::Wrap(Run(BindValueQuery(Binding(), parsed, expr, type))).at(0, 0);
}

std::string Request::FilePath(const ast::Expr& path) const {
  At(path.span, [&] { RequireFileAccess(session); });
  const Value value = Evaluate(path, Type::text);
  if (value.is_null()) Fail(ErrorCode::invalid_argument, "the path of a file is NULL", path.span);
  return std::string(value.text());
}

ResultPtr Execute(const Request& request, const ast::Statement& statement) {
  request.session.RequireNoCallback();
  return std::visit(
      [&]<typename Node>(const Node& node) -> ResultPtr {
        if constexpr (!kMayOnlyRead<Node>) request.session.RequireWritable();
        if constexpr (kHasOwnExecutor<Node>) {
          return Execute(request, node);
        } else {
          const StatementRegistry::Executor execute = request.session.features().Find(statement);
          ENTABLE_ASSERT(execute != nullptr);
          return execute(request, statement);
        }
      },
      statement.node);
}

}  // namespace entable::internal
