// The statements that a layer above the session carries out. It registers an executor for each.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_REGISTRY_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_REGISTRY_H_

#include <array>
#include <variant>

#include "engine/exec/cache/result_data.h"
#include "parser/ast_statements.h"

namespace entable::internal {

class Request;

class StatementRegistry {
 public:
  using Executor = ResultPtr (*)(const Request&, const ast::Statement&);

  template <typename Node, ResultPtr (*Execute)(const Request&, const Node&)>
  void Register() {
    executors_[AnyNode(std::in_place_type<Node>).index()] = [](const Request& request,
                                                               const ast::Statement& statement) {
      return Execute(request, std::get<Node>(statement.node));
    };
  }
  // nullptr if there is none.
  Executor Find(const ast::Statement& statement) const {
    return executors_[statement.node.index()];
  }

 private:
  using AnyNode = decltype(ast::Statement::node);

  std::array<Executor, std::variant_size_v<AnyNode>> executors_{};
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_REGISTRY_H_
