// Transactions and SET.
#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <variant>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {
namespace {

ResultPtr Warning(std::string text) {
  auto result = std::make_shared<ResultData>();
  result->warnings.push_back(std::move(text));
  return result;
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::Transaction& transaction) {
  if (request.session.subscriptions().notifying()) request.session.RequireWritable();
  Transactions& transactions = request.session.transactions();
  const ast::Name& savepoint = transaction.savepoint;
  switch (transaction.action) {
    case ast::TransactionAction::kBegin:
      if (transactions.active()) {
        return Warning("a transaction is open already; SAVEPOINT marks a point inside it");
      }
      transactions.Begin();
      break;
    case ast::TransactionAction::kCommit:
      if (!transactions.active()) return Warning("there is no transaction to commit");
      transactions.Commit();
      break;
    case ast::TransactionAction::kRollback:
      if (!transactions.active()) return Warning("there is no transaction, so nothing was undone");
      transactions.Rollback();
      break;
    case ast::TransactionAction::kSavepoint:
      transactions.Savepoint(savepoint.text);
      break;
    case ast::TransactionAction::kRollbackTo:
      At(savepoint.span, [&] { transactions.RollbackTo(savepoint.text); });
      break;
    case ast::TransactionAction::kRelease:
      At(savepoint.span, [&] { transactions.Release(savepoint.text); });
      break;
  }
  return nullptr;
}

ResultPtr Execute(const Request& request, const ast::Set& set) {
  const ast::Name& name = set.setting.name;
  const auto setting = std::ranges::find(AllSettings(), FoldCase(name.text), &SettingInfo::name);
  if (setting == AllSettings().end()) {
    std::vector<std::string> names;
    for (const SettingInfo& known : AllSettings()) names.emplace_back(known.name);
    const std::string suggestion = SuggestName(name.text, names);
    Fail(ErrorCode::unknown_name, Concat("there is no setting named ", name.text), name.span,
         suggestion.empty() ? Concat("the settings are ", JoinStrings(names, ", ")) : suggestion);
  }
  const ast::Expr& expr = *set.setting.value;
  std::optional<Value> value;
  // Literals skip the executor, so that a full world can raise its memory_limit or cut its history.
  if (const auto* text = std::get_if<ast::TextLiteral>(&expr.node)) {
    value = text->value;
  } else if (const auto* number = std::get_if<ast::IntegerLiteral>(&expr.node)) {
    value = number->value;
  } else if (!std::holds_alternative<ast::Default>(expr.node)) {
    value = request.Evaluate(expr);
  }
  try {
    setting->set(request.session, value);
  } catch (const Failure& failure) {
    Fail(failure.code, Concat("cannot set ", setting->name, ": ", failure.message), expr.span,
         failure.hint);
  }
  return nullptr;
}

}  // namespace entable::internal
