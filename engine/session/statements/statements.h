// The statements that run from their syntax tree: all but queries, INSERT, UPDATE and DELETE.
// Each is atomic. A failure without a span is given that of the statement.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_STATEMENTS_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_STATEMENTS_H_

#include <span>
#include <string>
#include <vector>

#include "engine/exec/cache/result_data.h"
#include "engine/session/command.h"
#include "parser/parser.h"
#include "planner/bind/binder.h"

namespace entable::internal {

// What a statement runs with.
class Request {
 public:
  Request(Session& session, const ParsedStatement& parsed, std::span<const Value> parameters,
          std::span<const std::string> parameter_names)
      : session(session),
        parsed(parsed),
        parameters(parameters),
        parameter_names(parameter_names),
        types_(TypesOfValues(parameters)) {}

  BindContext Binding() const;
  ResultPtr Run(StatementPlan bound) const;
  // As it would be stored in a field of `type`, or as it is for Type::null.
  Value Evaluate(const ast::Expr& expr, Type type = Type::null) const;
  // Fails unless the host lets SQL reach files.
  std::string FilePath(const ast::Expr& path) const;
  std::string Text(Span span) const { return std::string(parsed.Text(span)); }

  Session& session;
  const ParsedStatement& parsed;
  std::span<const Value> parameters;
  std::span<const std::string> parameter_names;

 private:
  std::vector<Type> types_;
};

// Runs `step`, and places its failure at `span` unless it has a place.
template <typename Step>
auto At(Span span, Step step) {
  try {
    return step();
  } catch (Failure& failure) {
    if (failure.span.empty()) failure.span = span;
    throw;
  }
}

ResultPtr Execute(const Request& request, const ast::Statement& statement);

ResultPtr Execute(const Request& request, const ast::CreateComponent& create);
ResultPtr Execute(const Request& request, const ast::CreateBundle& create);
ResultPtr Execute(const Request& request, const ast::CreateView& create);
ResultPtr Execute(const Request& request, const ast::CreateIndex& create);
ResultPtr Execute(const Request& request, const ast::CreateType& create);
ResultPtr Execute(const Request& request, const ast::CreateFunction& create);
ResultPtr Execute(const Request& request, const ast::AlterComponent& alter);
ResultPtr Execute(const Request& request, const ast::AlterType& alter);
ResultPtr Execute(const Request& request, const ast::Drop& drop);
ResultPtr Execute(const Request& request, const ast::Transaction& transaction);
ResultPtr Execute(const Request& request, const ast::Set& set);
ResultPtr Execute(const Request& request, const ast::CreateSystem& create);
ResultPtr Execute(const Request& request, const ast::AlterSystem& alter);
ResultPtr Execute(const Request& request, const ast::Tick& tick);
ResultPtr Execute(const Request& request, const ast::Run& run);
ResultPtr Execute(const Request& request, const ast::Snapshot& snapshot);
ResultPtr Execute(const Request& request, const ast::Restore& restore);
ResultPtr Execute(const Request& request, const ast::CopyFrom& copy);
ResultPtr Execute(const Request& request, const ast::CopyTo& copy);
ResultPtr Execute(const Request& request, const ast::Save& save);
ResultPtr Execute(const Request& request, const ast::Load& load);
ResultPtr Execute(const Request& request, const ast::Record& record);
ResultPtr Execute(const Request& request, const ast::ImportWorld& import);
ResultPtr Execute(const Request& request, const ast::Explain& explain);
ResultPtr Execute(const Request& request, const ast::Describe& describe);
ResultPtr Execute(const Request& request, const ast::ShowTables& show);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_STATEMENTS_H_
