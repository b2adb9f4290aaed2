#include "planner/bind/binding.h"

#include <algorithm>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "planner/bind/depth.h"
#include "planner/bind/enums.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

// About what a step down the syntax, and a plan node, come to take with their operators.
constexpr std::size_t kBytesOfStep = 256;
constexpr std::size_t kBytesOfPlanNode = 512;

[[noreturn]] void FailTooLarge(Span span) {
  Fail(ErrorCode::limit,
       "the statement is too large, with its views, bundles and functions written out", span,
       "store a step of it with CREATE COMPONENT ... AS");
}

template <typename Key, typename Node>
const Parsed<Node>& ParseOnce(std::map<Key, Parsed<Node>>& cache, Key key, std::string_view sql,
                              Parsed<Node> (*parse)(std::string_view)) {
  auto found = cache.find(key);
  if (found == cache.end()) found = cache.emplace(key, parse(sql)).first;
  return found->second;
}

}  // namespace

Binding::Binding(const BindContext& context, const ParsedStatement* parsed, StatementPlan& plan)
    : context_(context), statement_(parsed), plan_(plan), origins_(plan.columns.size()) {
  constexpr std::size_t kUsualColumns = 8;
  plan.columns.reserve(kUsualColumns);
}

ColumnId Binding::AddColumn(std::string_view name, Type type, UserTypePtr enumeration) {
  if (origins_.size() >= kMaxPlanColumns) FailTooLarge({});
  origins_.emplace_back();
  if (type == Type::object) plan_.carries_objects = true;
  const ColumnId id = plan_.AddColumn(Abbreviate(name), type);
  plan_.columns.back().enumeration = std::move(enumeration);
  return id;
}

ExprPtr Binding::Read(ColumnId id, Span span) const {
  return Tagged(MakeColumn(id, TypeOf(id), span), EnumOf(id));
}

void Binding::Warn(std::string warning) {
  constexpr std::size_t kMostWarnings = 20;
  std::vector<std::string>& warnings = plan_.warnings;
  if (warnings.size() < kMostWarnings && std::ranges::find(warnings, warning) == warnings.end()) {
    warnings.push_back(std::move(warning));
  }
}

void Binding::CountPlanNode() {
  CheckInterrupt();
  if (++plan_nodes_ > kMaxPlanNodes) FailTooLarge({});
  if (plan_nodes_ % kBatchRows == 0) memory_.Add(kBatchRows * kBytesOfPlanNode);
}

PlanPtr Binding::NewFilter(PlanPtr input, ExprPtr predicate) {
  if (predicate == nullptr) return input;
  return NewPlan(Filter{std::move(predicate)}, std::move(input));
}

PlanPtr Binding::NewProject(PlanPtr input, std::vector<Computed> columns) {
  if (columns.empty()) return input;
  return NewPlan(Project{std::move(columns)}, std::move(input));
}

void Binding::Descend(Span span) {
  if (++steps_ % kBatchRows == 0) {
    CheckInterrupt();
    memory_.Add(kBatchRows * kBytesOfStep);
  }
  if (++height_ > kMaxSyntaxHeight) FailTooDeep(span);
}

void Binding::Nest(Span span) {
  if (++nesting_ > kMaxNesting) FailTooDeep(span);
}

bool Binding::IsSurelyShallow() const {
  // No step down the syntax adds more than a few levels.
  constexpr std::size_t kLevelsPerStep = 8;
  return plan_nodes_ * kLevelsOfPlanNode + steps_ * kLevelsPerStep < kMaxPlanLevels;
}

void Binding::CheckDepth(const Plan& plan, Span span) const {
  if (!IsSurelyShallow()) RequireShallow(plan, span);
}

void Binding::CheckDepthOfWrites() const {
  if (!plan_.writes.empty() && !IsSurelyShallow()) RequireShallow(plan_);
}

void Binding::Expand(std::size_t bytes, Span span) {
  expanded_bytes_ += bytes;
  if (expanded_bytes_ > kMaxExpandedBytes) FailTooLarge(span);
}

std::string_view Binding::Text(Span span) const {
  if (const auto* view = std::get_if<const Parsed<ast::Query>*>(&stored_))
    return (*view)->Text(span);
  if (const auto* body = std::get_if<const Parsed<ast::Expr>*>(&stored_))
    return (*body)->Text(span);
  return statement_->Text(span);
}

void Binding::InStoredSql(std::string_view kind, std::string_view owner, Span span,
                          absl::FunctionRef<void()> bind) {
  if (place_) return bind();
  place_ = span;
  try {
    bind();
  } catch (Failure& failure) {
    failure.span = span;
    failure.message = Concat("in ", kind, " ", owner, ": ", failure.message);
    throw;
  }
  place_.reset();
}

void Binding::InView(const View& view, Span span, absl::FunctionRef<void(const ast::Query&)> bind) {
  if (context_.dependencies != nullptr) context_.dependencies->views.insert(view.name);
  if (views_.contains(&view)) Expand(view.query_sql.size(), span);
  InStoredSql("view", view.name, span, [&] {
    const Parsed<ast::Query>& query = ParseOnce(views_, &view, view.query_sql, ParseQuery);
    const auto outer_text = std::exchange(stored_, &query);
    WithClause* const outer_with = std::exchange(with, nullptr);
    auto* const outer_stars = std::exchange(stars, nullptr);
    bind(*query);
    stars = outer_stars;
    with = outer_with;
    stored_ = outer_text;
  });
}

void Binding::InFunction(const Function& function, Span span,
                         absl::FunctionRef<void(const ast::Expr&)> bind) {
  if (context_.dependencies != nullptr) context_.dependencies->functions.insert(function.name);
  const std::string& sql = function.body_sql;
  if (expressions_.contains(&sql)) Expand(sql.size(), span);
  InStoredSql("function", function.name, span, [&] {
    const Parsed<ast::Expr>& body = ParseOnce(expressions_, &sql, sql, ParseExpression);
    const auto outer_text = std::exchange(stored_, &body);
    auto* const outer_stars = std::exchange(stars, nullptr);
    bind(*body);
    stars = outer_stars;
    stored_ = outer_text;
  });
}

void Binding::InBundle(const Bundle& bundle, Span span,
                       absl::FunctionRef<void(const ast::Pattern&)> bind) {
  if (context_.dependencies != nullptr && past == nullptr)
    context_.dependencies->bundles.insert(bundle.name);
  if (bundles_.contains(&bundle)) Expand(bundle.pattern_sql.size(), span);
  Nest(span);
  InStoredSql("bundle", bundle.name, span,
              [&] { bind(*ParseOnce(bundles_, &bundle, bundle.pattern_sql, ParsePattern)); });
  Unnest();
}

void Binding::InExpression(const std::string& sql, std::string_view kind, std::string_view owner,
                           Span span, absl::FunctionRef<void(const ast::Expr&)> bind) {
  InStoredSql(kind, owner, span,
              [&] { bind(*ParseOnce(expressions_, &sql, sql, ParseExpression)); });
}

void Binding::Use(const Component& component) const {
  if (context_.dependencies != nullptr && past == nullptr)
    context_.dependencies->components.insert(component.id);
}

void Binding::Use(FieldId field) const {
  if (context_.dependencies != nullptr) context_.dependencies->fields.insert(field);
}

void Binding::UseDefault(FieldId field) const {
  if (context_.dependencies != nullptr) context_.dependencies->defaulted.insert(field);
}

const Component* Binding::FindComponent(const ast::Name& name) const {
  const Component* component = catalog().FindComponent(name.text);
  if (component == nullptr) return nullptr;
  Use(*component);
  Mention(*component, name);
  return component;
}

void Binding::Mention(const Component& component, const ast::Name& name) const {
  Dependencies* uses = context_.dependencies;
  const Component* present =
      uses == nullptr || place_ ? nullptr : context_.catalog.FindComponent(name.text);
  // The past is read by the names that it had.
  if (present == &component) uses->mentions[component.id].emplace(name.span.begin, name.span.end);
}

void Binding::FailNoSuch(std::string_view wanted, const ast::Name& name) const {
  if (catalog().HasName(name.text)) {
    const Component* component = catalog().FindComponent(name.text);
    const std::string_view kind = component != nullptr                       ? KindName(*component)
                                  : catalog().FindView(name.text) != nullptr ? "view"
                                                                             : "bundle";
    Fail(ErrorCode::invalid_statement,
         Concat(name.text, " is a ", kind, ", but a ", wanted, " is needed here"), name.span);
  }
  if (context_.environment.FindAttached(name.text) != nullptr) {
    Fail(ErrorCode::invalid_statement,
         Concat(name.text, " is a read-only table that the host attached, not a ", wanted),
         name.span, Concat("a query can read it, without braces: SELECT * FROM ", name.text));
  }
  std::vector<std::string> names;
  for (const Component* component : catalog().components()) names.push_back(component->name);
  for (const Bundle* bundle : catalog().bundles()) names.push_back(bundle->name);
  for (const View* view : catalog().views()) names.push_back(view->name);
  std::string hint = SameName(name.text, "only") ? "ONLY takes braces, as in ONLY {Position}"
                                                 : SuggestName(name.text, names);
  if (hint.empty()) {
    hint = names.empty() ? "there is none yet; make one with CREATE COMPONENT"
                         : Concat("the world has ", ListNames(names));
  }
  Fail(ErrorCode::unknown_name, Concat("unknown ", wanted, " ", Abbreviate(name.text)), name.span,
       std::move(hint));
}

void CheckColumnCount(std::size_t count, std::string_view noun, Span span) {
  if (count > kMaxColumns) {
    Fail(ErrorCode::limit, Concat("more than ", CountOf(kMaxColumns, noun)), span);
  }
}

}  // namespace entable::internal::binder
