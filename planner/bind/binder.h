// The binder: from a syntax tree to a plan that the executor can run as it is.
//
// It resolves names, checks types and makes every cast explicit, in time linear in the statement
// and its views, apart from lists of columns. It reads the schema and never the data. What is wrong
// throws a Failure whose span, like that of every expression, is in the user's text: a fault inside
// a view, a default, a check or a bundle points at the place that used it.
#ifndef ENTABLE_PLANNER_BIND_BINDER_H_
#define ENTABLE_PLANNER_BIND_BINDER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/failure.h"
#include "entable/value.h"
#include "parser/ast.h"
#include "parser/ast_statements.h"
#include "parser/parser.h"
#include "planner/plan.h"
#include "planner/signature.h"
#include "planner/statement_plan.h"
#include "storage/schema/catalog.h"

namespace entable::internal {

// FROM 'path', or FROM read_csv('path', name = value, ...).
struct FileRequest {
  struct Option {
    std::string name;
    Value value;
    Span span;
  };

  std::string function;  // "read_csv", "read_json", or empty for a bare path
  std::string path;
  std::vector<Option> options;
  Span span;
};

// The tables that lie outside storage. A Failure without a span is given that of the table.
class Environment {
 public:
  virtual ~Environment() = default;

  // sys.`name`, given in lower case; nullptr if there is none.
  virtual std::shared_ptr<const ExternalTable> SystemTable(std::string_view name) = 0;
  // Without the "sys.", to suggest one.
  virtual std::vector<std::string> SystemTableNames() const = 0;
  // The host's table of this name; nullptr if there is none.
  virtual std::shared_ptr<const ExternalTable> FindAttached(std::string_view name) const = 0;
  // Never nullptr. May add to `warnings`.
  virtual std::shared_ptr<const ExternalTable> OpenFile(const FileRequest& request,
                                                        std::vector<std::string>& warnings) = 0;

  // removed(component), which is tracked.
  virtual std::shared_ptr<const ExternalTable> RemovedTable(const Component& component) = 0;
  // components(e), to be read for an entity.
  virtual std::shared_ptr<const ExternalTable> ComponentsTable() = 0;
  // changes(component, ...), to be read for a tick if there is no `snapshot`.
  virtual std::shared_ptr<const ExternalTable> ChangesTable(const Component& component,
                                                            std::string_view snapshot) = 0;
  // One row, of checksum().
  virtual std::shared_ptr<const ExternalTable> ChecksumTable() = 0;

  // The schemas that AS OF reads by. These fail if there is no such moment.
  virtual std::shared_ptr<const Catalog> SnapshotCatalog(std::string_view name) const = 0;
  virtual std::shared_ptr<const Catalog> TickCatalog(std::int64_t tick) const = 0;
};

// What a binding used, directly or through views and bundles. Names are spelled as the catalogue
// has them.
struct Dependencies {
  std::set<ComponentId> components;
  std::set<FieldId> fields;        // read, or filled by name or by position
  std::set<FieldId> defaulted;     // filled by a default or a bundle
  std::set<ComponentId> removals;  // read by removed()
  std::set<std::string> views;
  std::set<std::string> bundles;
  std::set<std::string> functions;
  // Where the statement's own text names each component: from the start of a name to its end.
  std::map<ComponentId, std::map<std::uint32_t, std::uint32_t>> mentions;
};

struct BindContext {
  const Catalog& catalog;
  const FunctionSignatures& functions;
  Environment& environment;
  // By ast::Parameter::index. A plan is good only for values of these types. Type::null stands for
  // a NULL, which fits anywhere, and so does a parameter past the end.
  std::span<const Type> parameter_types;
  // If set, binding adds to it.
  Dependencies* dependencies = nullptr;
};

// Below, `parsed` is the tree that holds the node to bind. Its text names result columns.

// REQUIRES: the statement IsPlanned.
StatementPlan BindStatement(const BindContext& context, const ParsedStatement& parsed,
                            const ast::Statement& statement);
// For CREATE COMPONENT ... AS.
StatementPlan BindQuery(const BindContext& context, const ParsedStatement& parsed,
                        const ast::Query& query);
// The rows to write. Those of a pattern are named so that COPY FROM reads them back.
StatementPlan BindCopyTo(const BindContext& context, const ParsedStatement& parsed,
                         const ast::CopyTo& copy, bool has_header);
// `SELECT * FROM pattern`.
StatementPlan BindPatternQuery(const BindContext& context, const ParsedStatement& parsed,
                               const ast::Pattern& pattern);
// `SELECT expr`, as it would be stored in a field of `type`, or as it is for Type::null.
StatementPlan BindValueQuery(const BindContext& context, const ParsedStatement& parsed,
                             const ast::Expr& expr, Type type);
// One row: the default of each field of `component`, or NULL, as storage holds it.
StatementPlan BindDefaultRow(const BindContext& context, const Component& component);

// Something that a column of a file may feed. With an empty `field` it is an OPTIONAL component
// itself, and BOOL: where that is not NULL, it decides whether the entity gets the component. With
// an empty `component` it is the `entity` that the statement lists.
struct CopyTarget {
  std::string component;
  std::string field;
  Type type = Type::null;
};

// The fields that `copy` lists, or else those of its pattern; then its OPTIONAL components.
std::vector<CopyTarget> CopyTargets(const BindContext& context, const ast::CopyFrom& copy);
// Column i of `table` feeds CopyTargets(...)[feeds[i]]. No two feed the same.
StatementPlan BindCopyFrom(const BindContext& context, const ParsedStatement& parsed,
                           const ast::CopyFrom& copy, std::shared_ptr<const ExternalTable> table,
                           std::span<const std::size_t> feeds);
// Inserts the rows of `table`, whose columns are the first fields of `component`.
StatementPlan BindTableInsert(const BindContext& context, ComponentId component,
                              std::shared_ptr<const ExternalTable> table, Span span);

// For the time of CREATE and ALTER. `component` need not be in the catalogue yet.

// Fails if there is no such type.
DeclaredType ResolveType(const Catalog& catalog, const ast::TypeName& type);
// Gives Field::default_sql for each of the leaves, or the one field, that `value` is the default
// of.
std::vector<std::string> SplitDefault(const BindContext& context, const ParsedStatement& parsed,
                                      const Component& component, std::string_view field,
                                      const ast::Expr& value);
void ValidateCheck(const BindContext& context, const ParsedStatement& parsed,
                   const Component& component, const ast::Expr& predicate);
void ValidateView(const BindContext& context, const ParsedStatement& parsed,
                  const ast::CreateView& view);
void ValidateBundle(const BindContext& context, const ParsedStatement& parsed,
                    const ast::Pattern& pattern);

Function DeclareFunction(const Catalog& catalog, const ParsedStatement& parsed,
                         const ast::CreateFunction& create);
// Once the function is in the catalogue.
void ValidateFunction(const BindContext& context, const ParsedStatement& parsed,
                      const ast::CreateFunction& create);

// The stored checks of `component`, with their columns added to `plan`.
std::vector<Check> BindChecks(const BindContext& context, const Component& component,
                              StatementPlan& plan);

// The view's query with each `*` replaced by the names of the columns that it gives today.
std::string SpellOutStars(const BindContext& context, const View& view);

// These bind what the catalogue holds again: to learn what it needs, through
// BindContext::dependencies, or that a change of schema has left it whole.
StatementPlan RebindView(const BindContext& context, const View& view);
void RebindBundle(const BindContext& context, const Bundle& bundle);
void RebindFunction(const BindContext& context, const Function& function);
// The defaults and checks.
void RebindComponent(const BindContext& context, const Component& component);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_BIND_BINDER_H_
