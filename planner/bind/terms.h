// The terms that an UPDATE names with LET.
//
// A term that is pure and small stands for itself wherever it is used, and the compiler computes it
// once. Any other becomes a column, as early as a clause needs it and no earlier.
#ifndef ENTABLE_PLANNER_BIND_TERMS_H_
#define ENTABLE_PLANNER_BIND_TERMS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

class UpdateTerms final : public NamedValues {
 public:
  // What a term has one value for.
  enum class Owner : std::uint8_t { kEntity, kJoinedRow, kGroup };

  // The target must be the first source of `scope`, whose names these become.
  UpdateTerms(Scope& scope, ast::List<ast::DefinedName> terms, bool has_from);

  ExprPtr Find(const ast::Name& name) override;
  void AppendNames(std::vector<std::string>& names) const override;

  void BindAll();
  // Takes the columns of that owner, or those that `reader` needs. Each may read those before it.
  std::vector<Computed> Take(Owner owner);
  std::vector<Computed> TakeNeededBy(const ExprPtr& reader, Owner owner);

 private:
  ExprPtr Bind(std::size_t term);
  Owner OwnerOf(const Expr& value) const;

  Scope& scope_;
  ast::List<ast::DefinedName> terms_;
  bool has_from_;
  bool is_in_from_ = true;
  NameMap<std::size_t> positions_;
  std::vector<ExprPtr> values_;
  std::size_t visible_;
  std::array<std::vector<Computed>, 3> columns_;
};

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_TERMS_H_
