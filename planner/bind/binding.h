// What the parts of the binder share while they work on one statement.
//
// A Binding that has thrown is of no further use, so nothing here restores state on the way out.
// Names are views into the syntax trees, the catalogue and the external tables, which outlive it.
#ifndef ENTABLE_PLANNER_BIND_BINDING_H_
#define ENTABLE_PLANNER_BIND_BINDING_H_

#include <cstddef>
#include <forward_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "common/reservation.h"
#include "planner/bind/binder.h"
#include "storage/schema/user_types.h"

namespace entable::internal::binder {

struct Scope;
struct Source;
class WithClause;

// The scope through which a column was last named. Scopes are numbered from 1 as they open, so
// those around one have lower numbers, and those of its subqueries higher ones.
struct ColumnOrigin {
  const Source* source = nullptr;
  int scope = 0;
  bool is_aggregate = false;
};

struct NamedColumn {
  std::string_view name;
  ColumnId id{};
  Span span;
  // Computed from literals and parameters alone.
  bool is_literal = false;
  bool in_star = true;
  // If it is an integer, a FLOAT holds each of its values.
  bool fits_float = false;
  bool is_leaf = false;
  // For the first leaf of a row that was selected whole, how many it has.
  std::size_t width = 1;
};

struct BoundQuery {
  PlanPtr plan;
  std::vector<NamedColumn> columns;
};

// A `*`, and the list of names that it stands for.
struct SpelledStar {
  Span span;
  std::string names;
};

class Binding {
 public:
  // `parsed` may be nullptr if only stored SQL is bound.
  Binding(const BindContext& context, const ParsedStatement* parsed, StatementPlan& plan);

  const BindContext& context() const { return context_; }
  const Catalog& catalog() const { return past != nullptr ? *past : context_.catalog; }
  const FunctionSignatures& functions() const { return context_.functions; }
  StatementPlan& plan() { return plan_; }

  ColumnId AddColumn(std::string_view name, Type type, UserTypePtr enumeration = nullptr);
  ColumnId AddColumnFor(std::string_view name, const Expr& value) {
    return AddColumn(name, value.type, value.enumeration);
  }
  const UserTypePtr& EnumOf(ColumnId id) const { return plan_.columns[ToIndex(id)].enumeration; }
  Type TypeOf(ColumnId id) const { return plan_.TypeOf(id); }
  ExprPtr Read(ColumnId id, Span span = {}) const;
  ColumnOrigin& origin(ColumnId id) { return origins_[ToIndex(id)]; }
  int NewScopeNumber() { return ++scopes_; }
  CteId NewCte() { return static_cast<CteId>(plan_.cte_count++); }
  void Warn(std::string warning);
  // These keep names alive while binding lasts.
  std::string_view Keep(std::string name) { return names_.emplace_front(std::move(name)); }
  void Keep(std::shared_ptr<const void> owner) { owners_.push_back(std::move(owner)); }

  template <typename Node, typename... Inputs>
  [[gnu::noinline]] PlanPtr NewPlan(Node&& node, Inputs&&... inputs) {
    CountPlanNode();
    auto plan = std::make_shared<Plan>();
    plan->node = std::forward<Node>(node);
    plan->inputs.reserve(sizeof...(inputs));
    (plan->inputs.push_back(std::forward<Inputs>(inputs)), ...);
    return plan;
  }
  // These give `input` itself if there is nothing to do.
  PlanPtr NewFilter(PlanPtr input, ExprPtr predicate);
  PlanPtr NewProject(PlanPtr input, std::vector<Computed> columns);

  // Around each step down a syntax tree, and around each query or bundle inside another.
  void Descend(Span span);
  void Ascend() { --height_; }
  void Nest(Span span);
  void Unnest() { --nesting_; }
  // Fails if later passes could not recurse over `plan`. Costs nothing in a small statement.
  void CheckDepth(const Plan& plan, Span span) const;
  void CheckDepthOfWrites() const;
  // Accounts for binding so much more SQL than the statement holds.
  void Expand(std::size_t bytes, Span span);

  // Where an expression at `span` of the tree being bound is in the user's text.
  Span Place(Span span) const { return place_.value_or(span); }
  std::string_view Text(Span span) const;

  // These call `bind` with the tree of stored SQL that was used at `span`.
  void InView(const View& view, Span span, absl::FunctionRef<void(const ast::Query&)> bind);
  void InBundle(const Bundle& bundle, Span span, absl::FunctionRef<void(const ast::Pattern&)> bind);
  void InFunction(const Function& function, Span span,
                  absl::FunctionRef<void(const ast::Expr&)> bind);
  void InExpression(const std::string& sql, std::string_view kind, std::string_view owner,
                    Span span, absl::FunctionRef<void(const ast::Expr&)> bind);
  // Runs `bind`, which binds some of the stored SQL of `owner`.
  void InStoredSql(std::string_view kind, std::string_view owner, Span span,
                   absl::FunctionRef<void()> bind);

  void Use(const Component& component) const;
  void Use(FieldId field) const;
  void UseDefault(FieldId field) const;
  // nullptr if there is none. Also finds relations and singletons.
  const Component* FindComponent(const ast::Name& name) const;
  // Says that `name` was taken to mean `component`.
  void Mention(const Component& component, const ast::Name& name) const;
  // For a name that the catalogue lacks, or has as something that is not a `wanted`.
  [[noreturn]] void FailNoSuch(std::string_view wanted, const ast::Name& name) const;

  // The scope around a statement of a procedure, which stored SQL does not see.
  Scope* Surroundings() const { return place_ ? nullptr : surroundings; }

  Scope* surroundings = nullptr;
  std::vector<const Function*> open_functions;
  // Whether the result has the codes of enums, and not their labels.
  bool keeps_codes = false;
  WithClause* with = nullptr;  // the innermost
  // While the terms of a pattern are looked up in an earlier schema.
  const Catalog* past = nullptr;
  bool allows_parameters = true;
  std::size_t volatile_calls = 0;  // bound so far
  // If set, receives the stars of the text being bound, though not of the views that it reads.
  std::vector<SpelledStar>* stars = nullptr;
  // Cast to a float in so many words, and so of that type whatever stands beside them.
  std::unordered_set<ExprPtr> explicit_casts;
  // The constants that became FLOAT beside a FLOAT, and what they were.
  std::unordered_map<ExprPtr, ExprPtr> narrowed_constants;
  // The rare decimals whose nearest FLOAT is not that of their nearest DOUBLE.
  std::unordered_map<ExprPtr, float> exact_floats;
  // The paths of a row's leaves, below the name of the whole.
  std::unordered_map<ExprPtr, std::vector<std::string_view>> leaf_names;

 private:
  void CountPlanNode();
  bool IsSurelyShallow() const;

  const BindContext& context_;
  const ParsedStatement* statement_;
  StatementPlan& plan_;
  absl::InlinedVector<ColumnOrigin, 16> origins_;
  int scopes_ = 0;
  std::forward_list<std::string> names_;
  std::vector<std::shared_ptr<const void>> owners_;

  int height_ = 0;
  int nesting_ = 0;
  std::size_t steps_ = 0;
  std::size_t plan_nodes_ = 0;
  std::size_t expanded_bytes_ = 0;
  Reservation memory_;

  std::optional<Span> place_;
  // The tree whose text is being bound, if not the statement's.
  std::variant<std::monostate, const Parsed<ast::Query>*, const Parsed<ast::Expr>*> stored_;
  std::map<const View*, Parsed<ast::Query>> views_;
  std::map<const Bundle*, Parsed<ast::Pattern>> bundles_;
  std::map<const std::string*, Parsed<ast::Expr>> expressions_;
};

// Fails past kMaxColumns.
void CheckColumnCount(std::size_t count, std::string_view noun, Span span);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_BINDING_H_
