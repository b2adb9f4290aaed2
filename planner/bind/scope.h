// The names that an expression can see, and how they resolve.
//
// A field becomes a column only when something names it, so unread fields cost nothing. A lookup
// compares the name with each field in sight, until a source has been asked often enough to index.
#ifndef ENTABLE_PLANNER_BIND_SCOPE_H_
#define ENTABLE_PLANNER_BIND_SCOPE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "planner/bind/binding.h"
#include "planner/bind/field_runs.h"
#include "planner/bind/name_table.h"

namespace entable::internal::binder {

inline constexpr std::string_view kEntityName = "entity";

struct Member {
  const Component* component = nullptr;
  bool optional = false;
};
using Members = absl::InlinedVector<Member, 4>;

// What a name stands for within a source.
struct NameTarget {
  enum class Kind : std::uint8_t { kEntity, kField, kColumn };

  Kind kind = Kind::kEntity;
  const Member* member = nullptr;  // of a field
  std::uint32_t position = 0;
  std::string_view name;
  bool is_leaf = false;
};

// An item of FROM: stored components, or the columns of some other table.
struct Source {
  // Given by AS, or else the name of the view, WITH item, bundle or function.
  std::string_view name;
  bool has_alias = false;

  Members members;
  bool has_entity = false;
  bool is_past = false;
  // Receives the fields of `members` as they are named.
  std::vector<ScanColumn>* scanned = nullptr;
  // In its place, for the alias of a FOR EACH: the entity whose present fields it gives.
  ExprPtr turn;

  std::vector<NamedColumn> columns;
  // These are the merged columns of a USING, which stay those of the side that they came from.
  bool is_merge = false;

  // Names that a USING has merged. Here they answer only when qualified.
  NameSet merged_names;
  bool qualified_only = false;
  bool in_star = true;
  std::size_t reads = 0;

  std::size_t lookups = 0;
  // These are empty until they are needed. Whoever changes `members` or `columns` after a lookup
  // clears them.
  std::optional<bool> has_dotted_names;
  NameMap<std::vector<NameTarget>> index;
};

// What the expressions of a clause may hold. Each allows less than the one before.
enum class Allowed : std::uint8_t {
  kAggregates,
  kSubqueries,
  // Kept in the catalogue: no parameters either.
  kStored,
  // Nothing volatile, and nothing of the world but the fields in sight.
  kFieldsOnly,
};

struct Clause {
  std::string_view name;
  Allowed allowed = Allowed::kSubqueries;
  bool allows_windows = false;
};

struct OrderKey {
  ExprPtr expr;
  bool descending = false;
  bool nulls_first = false;
};

// Names that stand for values: those of LET, or the parameters of a function. Any field in sight
// hides one.
class NamedValues {
 public:
  virtual ~NamedValues() = default;

  // Something that may be repeated, or nullptr.
  virtual ExprPtr Find(const ast::Name& name) = 0;
  virtual void AppendNames(std::vector<std::string>& names) const = 0;
};

struct Scope {
  Scope(Binding& binding, Scope* outer, Clause clause = {})
      : binding(binding),
        outer(outer != nullptr ? outer : binding.Surroundings()),
        number(binding.NewScopeNumber()),
        clause(clause) {}

  Source& AddSource() { return *sources.emplace_back(std::make_unique<Source>()); }

  Binding& binding;
  Scope* outer;
  int number;
  Clause clause;
  absl::InlinedVector<std::unique_ptr<Source>, 2> sources;
  std::size_t tables = 0;
  // An ON sees only the sources of its join.
  std::size_t first_visible = 0;

  NamedValues* values = nullptr;

  // Of its SELECT. The aliases of the first few may stand for their expressions.
  ast::List<ast::SelectItem> items;
  std::size_t visible_items = 0;
  // The aggregates and window functions whose arguments are being bound.
  int open_calls = 0;

  std::vector<AggregateCall> aggregates;
  std::unordered_multimap<std::size_t, std::size_t> aggregates_by_hash;  // their positions
  std::vector<OrderKey> aggregate_order;

  // See planner/bind/windows.h. Each input may read those before it.
  NameMap<ast::Window> named_windows;
  std::vector<Window> windows;
  std::vector<Computed> window_inputs;
  std::unordered_multimap<std::size_t, std::size_t> window_inputs_by_hash;
  std::unordered_map<const ast::Expr*, std::vector<ColumnId>> window_keys;

  // See planner/bind/rows.h. Each may read those before it.
  std::vector<Computed> shared;
  std::vector<Computed> shared_by_aggregates;
};

struct NamedExpr {
  std::string_view name;
  ExprPtr expr;
  // As in NamedColumn.
  bool is_leaf = false;
  std::size_t width = 1;
};

ExprPtr ReadId(Scope& scope, Source& source, Span span);
ExprPtr ReadField(Scope& scope, Source& source, const Component& component, std::uint32_t position,
                  Span span);
ExprPtr ReadSingleton(Scope& scope, const Component& singleton, std::uint32_t position, Span span);

// x, Position.x, e.x, e.Position.x or Clock.dt, here or in a scope around this one. It is a row if
// it names a composite or a whole component. Where it `needs_vector`, no single field hides those.
NamedExpr ResolveColumn(Scope& scope, ast::List<ast::Name> parts, Span span,
                        bool needs_vector = false);
// An unqualified name among the sources [first, last); nothing if they lack it.
std::optional<NamedExpr> FindColumn(Scope& scope, std::size_t first, std::size_t last,
                                    const ast::Name& name);
// The parts, with dots between them.
ast::Name JoinPath(Binding& binding, ast::List<ast::Name> parts);

// The names that `*` gives for the sources [first, last), without reading them.
std::vector<std::string_view> StarNames(Scope& scope, std::size_t first, std::size_t last);
// `*` for the sources from `first` on.
void ExpandStar(Scope& scope, std::size_t first, Span span, std::vector<NamedExpr>& out);
// `t.*` or `e.Position.*`.
void ExpandQualifiedStar(Scope& scope, ast::List<ast::Name> qualifiers, Span span,
                         std::vector<NamedExpr>& out);

// What one of those two gives, as items of a select list. `qualifiers` are empty for the first.
std::vector<std::string> SpellStar(Scope& scope, ast::List<ast::Name> qualifiers);

// Fails unless the clause allows at least `needed`, which `what` takes.
void RequireAllowed(const Scope& scope, Allowed needed, std::string_view what, Span span);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_SCOPE_H_
