#include "planner/bind/terms.h"

#include <algorithm>
#include <iterator>
#include <unordered_set>
#include <utility>

#include "common/strings.h"
#include "planner/bind/expressions.h"
#include "planner/bind/rows.h"
#include "planner/walk.h"

namespace entable::internal::binder {

UpdateTerms::UpdateTerms(Scope& scope, ast::List<ast::DefinedName> terms, bool has_from)
    : scope_(scope),
      terms_(terms),
      has_from_(has_from),
      values_(terms.size()),
      visible_(terms.size()) {
  if (terms.empty()) return;
  CheckColumnCount(terms.size(), "term", terms[0].name.span);
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (positions_.emplace(terms[i].name.text, i).second) continue;
    Fail(ErrorCode::duplicate_name, Concat("LET names ", terms[i].name.text, " twice"),
         terms[i].name.span);
  }
  scope.values = this;
}

ExprPtr UpdateTerms::Find(const ast::Name& name) {
  const auto found = positions_.find(name.text);
  if (found == positions_.end() || found->second >= visible_) return nullptr;
  ExprPtr value = Bind(found->second);
  ++scope_.sources[0]->reads;
  for (const ExprPtr& leaf : Leaves(value)) {
    if (is_in_from_ && OwnerOf(*leaf) != Owner::kEntity) {
      Fail(ErrorCode::invalid_statement,
           Concat("FROM cannot use ", name.text, ", which reads FROM"), name.span);
    }
    CountRepeat(scope_.binding, *leaf, name.span);
    if (OwnerOf(*leaf) == Owner::kGroup && scope_.clause.name != "RETURNING")
      RequireAllowed(scope_, Allowed::kAggregates, Concat(name.text, ", an aggregate,"), name.span);
  }
  return value;
}

void UpdateTerms::AppendNames(std::vector<std::string>& names) const {
  for (const ast::DefinedName& term : terms_.first(visible_)) names.emplace_back(term.name.text);
}

void UpdateTerms::BindAll() {
  is_in_from_ = false;
  for (std::size_t i = 0; i < terms_.size(); ++i) Bind(i);
}

// FROM may ask for a term before its turn.
ExprPtr UpdateTerms::Bind(std::size_t term) {
  if (values_[term] != nullptr) return values_[term];
  const Clause clause = std::exchange(
      scope_.clause, Clause{"LET", has_from_ ? Allowed::kAggregates : Allowed::kSubqueries});
  const std::size_t visible = std::exchange(visible_, term);
  const std::size_t first_shared = scope_.shared.size();

  const ExprPtr value = ShareValue(scope_, BindValue(scope_, *terms_[term].value));
  for (Computed& column : TakeShared(scope_, first_shared)) {
    const Owner owner = OwnerOf(*column.expr);
    const Source* source = scope_.sources[owner == Owner::kJoinedRow ? 1 : 0].get();
    scope_.binding.origin(column.id) = {source, scope_.number, owner == Owner::kGroup};
    scope_.binding.plan().columns[ToIndex(column.id)].name = Abbreviate(terms_[term].name.text);
    columns_[ToIndex(owner)].push_back(std::move(column));
  }

  scope_.clause = clause;
  visible_ = visible;
  return values_[term] = value;
}

UpdateTerms::Owner UpdateTerms::OwnerOf(const Expr& value) const {
  Owner owner = Owner::kEntity;
  for (const ColumnId id : ColumnsRead(value)) {
    const ColumnOrigin& origin = scope_.binding.origin(id);
    if (origin.scope != scope_.number) continue;
    if (origin.is_aggregate) return Owner::kGroup;
    if (origin.source != scope_.sources[0].get()) owner = Owner::kJoinedRow;
  }
  return owner;
}

std::vector<Computed> UpdateTerms::Take(Owner owner) {
  return std::exchange(columns_[ToIndex(owner)], {});
}

std::vector<Computed> UpdateTerms::TakeNeededBy(const ExprPtr& reader, Owner owner) {
  std::vector<Computed>& all = columns_[ToIndex(owner)];
  if (reader == nullptr || all.empty()) return {};
  std::unordered_set<ColumnId> needed;
  const auto need = [&](const Expr& expr) {
    for (const ColumnId id : ColumnsRead(expr)) needed.insert(id);
  };
  need(*reader);
  for (std::size_t i = all.size(); i-- > 0;) {
    if (needed.contains(all[i].id)) need(*all[i].expr);
  }
  const auto is_needed = [&](const Computed& each) { return needed.contains(each.id); };
  std::vector<Computed> columns;
  std::ranges::copy_if(all, std::back_inserter(columns), is_needed);
  std::erase_if(all, is_needed);
  return columns;
}

}  // namespace entable::internal::binder
