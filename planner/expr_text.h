// Bound expressions written as SQL, for people to read. Long lists and texts are cut short.
#ifndef ENTABLE_PLANNER_EXPR_TEXT_H_
#define ENTABLE_PLANNER_EXPR_TEXT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "common/strings.h"
#include "planner/statement_plan.h"
#include "storage/schema/catalog.h"

namespace entable::internal {

// The `text` of each of `items` with commas between, and only the number of those past `most`.
template <typename Items, typename ToText>
std::string ListText(const Items& items, ToText text, std::size_t most = 16) {
  std::string out;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    if (i != 0) out += ", ";
    out += text(items[i]);
  }
  if (items.size() > most) out += Concat(", and ", items.size() - most, " more");
  return out;
}

class ExprPrinter {
 public:
  ExprPrinter(const StatementPlan& statement, const Catalog& catalog,
              std::span<const std::string> parameter_names)
      : statement_(statement), catalog_(catalog), parameter_names_(parameter_names) {}

  std::string Print(const Expr& expr);
  std::string PrintList(std::span<const ExprPtr> exprs);
  // With parentheses if it needs them beside `=`.
  std::string PrintOperand(const Expr& expr);

  const std::string& Name(ColumnId id) const { return statement_.columns[ToIndex(id)].name; }
  const std::string& Name(ComponentId id) const { return catalog_.component(id).name; }
  std::string Name(FieldId id) const {
    return Concat(Name(id.component), ".", catalog_.field(id).name);
  }
  // Subqueries are numbered from 1 as they are met.
  std::size_t NumberOf(const Plan& subquery);

 private:
  // How tightly an operator binds.
  enum class Level : std::uint8_t { kOr, kAnd, kNot, kIs, kCompare, kSum, kProduct, kAtom };

  static Level LevelOf(const Expr& expr);
  void Append(const Expr& expr, Level least);
  void AppendBare(const Expr& expr);
  void AppendLeaf(const Expr& expr);
  void AppendSuffix(const Expr& expr);
  void AppendCall(const Expr& call);
  void AppendCase(const Expr& expr);
  void AppendJoined(std::span<const ExprPtr> exprs, std::string_view separator, Level least);

  const StatementPlan& statement_;
  const Catalog& catalog_;
  std::span<const std::string> parameter_names_;
  std::unordered_map<const Plan*, std::size_t> subquery_numbers_;
  std::string out_;
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_EXPR_TEXT_H_
