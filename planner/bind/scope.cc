#include "planner/bind/scope.h"

#include <algorithm>
#include <string>
#include <utility>

#include "common/interrupt.h"
#include "common/strings.h"
#include "entable/syntax.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

// A source, or one member of it.
struct Qualified {
  Scope* scope = nullptr;
  Source* source = nullptr;
  const Member* member = nullptr;
};
using Qualifieds = absl::InlinedVector<Qualified, 2>;

struct Candidate : NameTarget {
  Qualified owner;
};
using Candidates = absl::InlinedVector<Candidate, 2>;

// Visits `entity`, then what `*` could give.
template <typename Visitor>
void ForEachTarget(const Source& source, Visitor visit) {
  using Kind = NameTarget::Kind;
  CheckInterrupt();
  if (source.has_entity) visit(NameTarget{Kind::kEntity, nullptr, 0, kEntityName});
  for (const Member& member : source.members) {
    const std::vector<Field>& fields = member.component->fields;
    for (std::uint32_t i = 0; i < fields.size(); ++i)
      visit(NameTarget{Kind::kField, &member, i, fields[i].name});
  }
  for (std::uint32_t i = 0; i < source.columns.size(); ++i)
    visit(NameTarget{Kind::kColumn, nullptr, i, source.columns[i].name});
}

// Visits `target`, unless it is a field of another member than `owner` names.
template <typename Visitor>
void Offer(const Qualified& owner, const NameTarget& target, Visitor visit) {
  if (target.member == nullptr) {
    visit(Candidate{target, owner});
  } else if (owner.member == nullptr || owner.member == target.member) {
    visit(Candidate{target, {owner.scope, owner.source, target.member}});
  }
}

template <typename Visitor>
void ForEachCandidate(const Qualified& owner, Visitor visit) {
  ForEachTarget(*owner.source, [&](const NameTarget& each) { Offer(owner, each, visit); });
}

void AddCandidates(const Qualified& owner, std::string_view name, Candidates& out) {
  constexpr std::size_t kLookupsWithoutIndex = 32;
  Source& source = *owner.source;
  const auto add = [&](const Candidate& each) { out.push_back(each); };
  if (++source.lookups <= kLookupsWithoutIndex) {
    return ForEachTarget(source, [&](const NameTarget& each) {
      if (each.name.size() == name.size() && SameName(each.name, name)) Offer(owner, each, add);
    });
  }
  if (source.index.empty())
    ForEachTarget(source, [&](const NameTarget& each) { source.index[each.name].push_back(each); });
  if (const auto found = source.index.find(name); found != source.index.end()) {
    for (const NameTarget& each : found->second) Offer(owner, each, add);
  }
}

bool AnswersUnqualified(const Source& source, std::string_view name) {
  return !source.qualified_only &&
         (source.merged_names.empty() || !source.merged_names.contains(name));
}

bool IsInStar(const Candidate& candidate) {
  if (candidate.kind != Candidate::Kind::kColumn) return candidate.kind == Candidate::Kind::kField;
  return candidate.owner.source->columns[candidate.position].in_star;
}

template <typename Visitor>
void ForEachInStar(Scope& scope, std::size_t first, std::size_t last, Visitor visit) {
  for (std::size_t i = first; i < last; ++i) {
    Source& source = *scope.sources[i];
    if (!source.in_star) continue;
    ForEachCandidate({&scope, &source}, [&](const Candidate& each) {
      if (IsInStar(each) && AnswersUnqualified(source, each.name)) visit(each);
    });
  }
}

ExprPtr ReadColumn(Scope& scope, Source& source, ColumnId id, Span span) {
  ++source.reads;
  ColumnOrigin& origin = scope.binding.origin(id);
  if (!source.is_merge || origin.scope != scope.number) origin = {&source, scope.number};
  return scope.binding.Read(id, scope.binding.Place(span));
}

ExprPtr ReadScanned(Scope& scope, Source& source, ScanColumn wanted, std::string_view name,
                    Type type, Span span) {
  for (const ScanColumn& column : *source.scanned) {
    if (column.kind == wanted.kind && column.field == wanted.field) {
      return ReadColumn(scope, source, column.id, span);
    }
  }
  wanted.id = source.has_alias ? scope.binding.AddColumn(Concat(source.name, ".", name), type)
                               : scope.binding.AddColumn(name, type);
  source.scanned->push_back(wanted);
  return ReadColumn(scope, source, wanted.id, span);
}

// `Health.entity` of an OPTIONAL Health is NULL where it is absent, as in the outer join.
ExprPtr EntityIfPresent(const Qualified& owner, const ExprPtr& entity, Span span) {
  const Component& component = *owner.member->component;
  ExprPtr has;
  if (owner.source->is_past) {
    has = ReadScanned(*owner.scope, *owner.source,
                      {{}, ScanColumn::Kind::kPastPresence, {component.id}},
                      Concat("has(", component.name, ")"), Type::boolean, span);
  } else {
    has = MakeHas(entity, component.id, entity->span);
  }
  return MakeExpr(ExprKind::kCase, Type::entity, {has, entity, MakeConstant({}, Type::entity)},
                  entity->span);
}

NamedExpr ReadCandidate(const Candidate& candidate, Span span) {
  const auto& [scope, source, member] = candidate.owner;
  if (candidate.kind == Candidate::Kind::kField) {
    return {candidate.name,
            ReadField(*scope, *source, *member->component, candidate.position, span)};
  }
  if (candidate.kind == Candidate::Kind::kColumn) {
    return {candidate.name,
            ReadColumn(*scope, *source, source->columns[candidate.position].id, span)};
  }
  ExprPtr entity = ReadId(*scope, *source, span);
  if (member != nullptr && member->optional)
    entity = EntityIfPresent(candidate.owner, entity, span);
  return {candidate.name, std::move(entity)};
}

std::string Spell(const Qualified& owner) {
  const Source& source = *owner.source;
  const Member* member = owner.member;
  if (member == nullptr && source.name.empty() && !source.members.empty()) {
    member = source.members.data();
  }
  if (member == nullptr || (source.has_alias && source.members.size() == 1)) {
    return std::string(source.name);
  }
  return source.has_alias ? Concat(source.name, ".", member->component->name)
                          : member->component->name;
}

[[noreturn]] void FailAmbiguous(std::string_view name, std::vector<std::string> spellings,
                                Span span) {
  const bool alike = spellings[0] == spellings[1];
  Fail(ErrorCode::ambiguous_name, Concat(name, " is ambiguous: it could be ", ListNames(spellings)),
       span,
       alike ? "tell them apart with aliases" : Concat("write ", spellings[0], ", for example"));
}

NamedExpr ReadOnlyCandidate(const Candidates& found, Span span) {
  if (found.size() == 1) return ReadCandidate(found[0], span);
  std::vector<std::string> spellings;
  for (const Candidate& each : found) {
    const std::string owner = Spell(each.owner);
    spellings.push_back(Concat(owner, owner.empty() ? "" : ".", each.name));
  }
  FailAmbiguous(found[0].name, std::move(spellings), span);
}

const Qualified& OnlyQualified(const Qualifieds& found, const ast::Name& name) {
  if (found.size() == 1) return found[0];
  std::vector<std::string> spellings;
  for (const Qualified& each : found) spellings.push_back(Spell(each));
  FailAmbiguous(name.text, std::move(spellings), name.span);
}

std::span<const std::unique_ptr<Source>> VisibleSources(const Scope& scope) {
  return std::span(scope.sources).subspan(scope.first_visible);
}

const Member* FindMember(const Source& source, std::string_view name) {
  for (const Member& member : source.members) {
    if (SameName(member.component->name, name)) return &member;
  }
  return nullptr;
}

Qualifieds FindSources(Scope& scope, std::string_view name) {
  Qualifieds found;
  for (const auto& source : VisibleSources(scope)) {
    if (SameName(source->name, name)) found.push_back({&scope, source.get()});
  }
  return found;
}

Qualifieds FindMembers(Scope& scope, std::string_view name, bool under_alias) {
  Qualifieds found;
  for (const auto& source : VisibleSources(scope)) {
    if (source->has_alias != under_alias || source->qualified_only) continue;
    if (const Member* member = FindMember(*source, name)) {
      found.push_back({&scope, source.get(), member});
    }
  }
  return found;
}

// A component under an alias comes last, so that in `FROM t WHERE EXISTS (SELECT ... FROM t AS x
// WHERE x.a < t.a)` t is the outer one.
Qualifieds FindQualifier(Scope& innermost, std::string_view name) {
  for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    Qualifieds found = FindSources(*scope, name);
    if (found.empty()) found = FindMembers(*scope, name, false);
    if (!found.empty()) return found;
  }
  for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    Qualifieds found = FindMembers(*scope, name, true);
    if (!found.empty()) return found;
  }
  return {};
}

[[noreturn]] void FailUnknownQualifier(const Scope& innermost, const ast::Name& name) {
  std::vector<std::string> known;
  for (const Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    for (const auto& source : VisibleSources(*scope)) {
      if (!source->name.empty()) known.emplace_back(source->name);
      for (const Member& member : source->members) known.push_back(member.component->name);
    }
  }
  const Catalog& catalog = innermost.binding.catalog();
  std::string hint = known.empty() ? "" : Concat("the names here are ", ListNames(known));
  if (const Component* component = catalog.FindComponent(name.text)) {
    if (component->kind == ComponentKind::kComponent) {
      hint = Concat("add it to the pattern, or follow a reference: e->", component->name, ".field");
    }
    Fail(ErrorCode::unknown_name, Concat(component->name, " is not among the tables in sight here"),
         name.span, hint);
  }
  for (const Component* component : catalog.components()) {
    if (component->kind == ComponentKind::kSingleton) known.push_back(component->name);
  }
  const std::string suggestion = SuggestName(name.text, known);
  Fail(ErrorCode::unknown_name, Concat("unknown alias or component ", Abbreviate(name.text)),
       name.span, suggestion.empty() ? hint : suggestion);
}

Qualified MemberOf(const Qualified& owner, const ast::Name& alias, const ast::Name& component) {
  if (const Member* member = FindMember(*owner.source, component.text)) {
    return {owner.scope, owner.source, member};
  }
  std::vector<std::string> known;
  for (const Member& member : owner.source->members) known.push_back(member.component->name);
  std::string hint = SuggestName(component.text, known);
  if (hint.empty() && !known.empty()) hint = Concat("it has ", ListNames(known));
  Fail(ErrorCode::unknown_name,
       Concat(alias.text, " has no component ", Abbreviate(component.text)), component.span, hint);
}

// `e`, `Position` or `e.Position`. Nothing if it is a singleton that is not in FROM.
std::optional<Qualified> ResolveQualifier(Scope& scope, ast::List<ast::Name> parts) {
  const Qualifieds found = FindQualifier(scope, parts[0].text);
  if (found.empty()) {
    const Component* component = scope.binding.catalog().FindComponent(parts[0].text);
    const bool is_singleton = component != nullptr && component->kind == ComponentKind::kSingleton;
    if (!is_singleton || parts.size() > 1) FailUnknownQualifier(scope, parts[0]);
    return std::nullopt;
  }
  const Qualified& owner = OnlyQualified(found, parts[0]);
  return parts.size() == 1 ? owner : MemberOf(owner, parts[0], parts[1]);
}

void AddKnownNames(const Qualified& owner, std::vector<std::string>& known) {
  ForEachCandidate(owner, [&](const Candidate& each) { known.emplace_back(each.name); });
}

void RefuseResultColumn(const Scope& scope, const ast::Name& name) {
  for (const ast::SelectItem& item : scope.items) {
    const bool is_inside =
        item.expr->span.begin <= name.span.begin && name.span.end <= item.expr->span.end;
    if (is_inside || !SameName(item.alias.text, name.text)) continue;
    Fail(ErrorCode::unknown_name, Concat("unknown field ", Abbreviate(name.text)), name.span,
         "a result column's name works only alone in GROUP BY and ORDER BY; repeat its "
         "expression, or name it in a subquery in FROM");
  }
}

NamedExpr ResolveUnqualified(Scope& innermost, const ast::Name& name) {
  for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    auto found = FindColumn(*scope, scope->first_visible, scope->sources.size(), name);
    if (found) return *std::move(found);
  }
  RefuseResultColumn(innermost, name);
  std::vector<std::string> known;
  for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    for (const auto& source : VisibleSources(*scope)) AddKnownNames({scope, source.get()}, known);
  }
  FailUnknownField(innermost.binding, name, "", known);
}

std::string HintFromCatalog(const Catalog& catalog, std::string_view name) {
  for (const Component* component : catalog.components()) {
    if (component->kind == ComponentKind::kRelation || !FindField(*component, name)) continue;
    if (component->kind == ComponentKind::kSingleton) {
      return Concat("did you mean ", component->name, ".", name, "?");
    }
    return Concat(name, " is a field of ", component->name, "; is that missing from the pattern?");
  }
  const Component* component = catalog.FindComponent(name);
  if (component == nullptr || component->kind != ComponentKind::kComponent) return "";
  return Concat(component->name, " is a component: name a field of it, or write entity HAS ",
                component->name, ".");
}

}  // namespace

ExprPtr ReadId(Scope& scope, Source& source, Span span) {
  const auto kind = source.is_past ? ScanColumn::Kind::kPastId : ScanColumn::Kind::kId;
  return ReadScanned(scope, source, {{}, kind}, source.has_entity ? kEntityName : "row",
                     Type::entity, span);
}

ExprPtr ReadField(Scope& scope, Source& source, const Component& component, std::uint32_t position,
                  Span span) {
  const FieldId id = {component.id, position};
  const Field& field = component.fields[position];
  if (!source.is_past) scope.binding.Use(id);
  const auto kind = source.is_past ? ScanColumn::Kind::kPastField : ScanColumn::Kind::kField;
  return ReadScanned(scope, source, {{}, kind, id}, field.name, field.type, span);
}

ExprPtr ReadSingleton(Scope& scope, const Component& singleton, std::uint32_t position, Span span) {
  RequireAllowed(scope, Allowed::kStored, "a singleton", span);
  auto expr = std::make_shared<Expr>();
  expr->kind = ExprKind::kSingleton;
  expr->type = singleton.fields[position].type;
  expr->span = scope.binding.Place(span);
  expr->field = {singleton.id, position};
  scope.binding.Use(expr->field);
  return expr;
}

std::optional<NamedExpr> FindColumn(Scope& scope, std::size_t first, std::size_t last,
                                    const ast::Name& name) {
  Candidates found;
  for (std::size_t i = first; i < last; ++i) {
    Source& source = *scope.sources[i];
    if (AnswersUnqualified(source, name.text)) AddCandidates({&scope, &source}, name.text, found);
  }
  if (found.empty()) return std::nullopt;
  return ReadOnlyCandidate(found, name.span);
}

NamedExpr ResolveColumn(Scope& scope, ast::List<ast::Name> parts, Span span) {
  const ast::Name& name = parts.back();
  if (parts.size() == 1) return ResolveUnqualified(scope, name);
  const std::optional<Qualified> owner = ResolveQualifier(scope, parts.first(parts.size() - 1));
  if (!owner) {
    const Component& singleton = *scope.binding.FindComponent(parts[0].text);
    const std::uint32_t position = ResolveField(scope.binding, singleton, name);
    return {singleton.fields[position].name, ReadSingleton(scope, singleton, position, span)};
  }
  Candidates found;
  AddCandidates(*owner, name.text, found);
  if (!found.empty()) return ReadOnlyCandidate(found, span);
  std::vector<std::string> known;
  AddKnownNames(*owner, known);
  FailUnknownField(scope.binding, name, parts[parts.size() - 2].text, known);
}

std::vector<ExprPtr> ResolveComponent(Scope& scope, ast::List<ast::Name> parts, Span span) {
  std::vector<ExprPtr> fields;
  const std::optional<Qualified> owner = ResolveQualifier(scope, parts);
  if (!owner) {
    const Component& singleton = *scope.binding.FindComponent(parts[0].text);
    for (std::uint32_t i = 0; i < singleton.fields.size(); ++i) {
      fields.push_back(ReadSingleton(scope, singleton, i, span));
    }
    return fields;
  }
  if (owner->member == nullptr && owner->source->members.size() != 1) {
    Fail(ErrorCode::type_mismatch, Concat(parts[0].text, " is not one component"), span,
         Concat("write ", parts[0].text, ".Component, or a tuple of its fields"));
  }
  ForEachCandidate(*owner, [&](const Candidate& each) {
    if (IsInStar(each)) fields.push_back(ReadCandidate(each, span).expr);
  });
  return fields;
}

std::vector<std::string_view> StarNames(Scope& scope, std::size_t first, std::size_t last) {
  std::vector<std::string_view> names;
  ForEachInStar(scope, first, last, [&](const Candidate& each) { names.push_back(each.name); });
  return names;
}

void ExpandStar(Scope& scope, std::size_t first, Span span, std::vector<NamedExpr>& out) {
  ForEachInStar(scope, first, scope.sources.size(), [&](const Candidate& each) {
    CheckColumnCount(out.size() + 1, "column", span);
    out.push_back(ReadCandidate(each, span));
  });
}

void ExpandQualifiedStar(Scope& scope, ast::List<ast::Name> qualifiers, Span span,
                         std::vector<NamedExpr>& out) {
  const std::optional<Qualified> owner = ResolveQualifier(scope, qualifiers);
  if (!owner) {
    const Component& singleton = *scope.binding.FindComponent(qualifiers[0].text);
    for (std::uint32_t i = 0; i < singleton.fields.size(); ++i) {
      out.push_back({singleton.fields[i].name, ReadSingleton(scope, singleton, i, span)});
    }
    return;
  }
  ForEachCandidate(*owner, [&](const Candidate& each) {
    CheckColumnCount(out.size(), "column", span);
    if (IsInStar(each)) out.push_back(ReadCandidate(each, span));
  });
}

std::string SpellStar(Scope& scope, ast::List<ast::Name> qualifiers) {
  std::vector<std::string> names;
  const auto add = [&](const Candidate& each) {
    const auto& [owner_scope, source, member] = each.owner;
    std::string& name = names.emplace_back();
    if (source->has_alias || (member == nullptr && !source->name.empty())) {
      name = quote_name(source->name) + '.';
    }
    if (member != nullptr) name += quote_name(member->component->name) + '.';
    name += quote_name(each.name);
  };
  if (qualifiers.empty()) {
    ForEachInStar(scope, 0, scope.sources.size(), add);
  } else if (const std::optional<Qualified> owner = ResolveQualifier(scope, qualifiers)) {
    ForEachCandidate(*owner, [&](const Candidate& each) {
      if (IsInStar(each)) add(each);
    });
  } else {
    const Component& singleton = *scope.binding.FindComponent(qualifiers[0].text);
    for (const Field& field : singleton.fields)
      names.push_back(Concat(quote_name(singleton.name), '.', quote_name(field.name)));
  }
  return JoinStrings(names, ", ");
}

std::uint32_t ResolveField(const Binding& binding, const Component& component,
                           const ast::Name& field) {
  if (const auto position = FindField(component, field.text)) return *position;
  std::vector<std::string> known;
  for (const Field& each : component.fields) known.push_back(each.name);
  FailUnknownField(binding, field, component.name, known);
}

void FailUnknownField(const Binding& binding, const ast::Name& field, std::string_view owner,
                      std::span<const std::string> known) {
  std::string hint = HintFromCatalog(binding.catalog(), field.text);
  if (hint.ends_with(Concat(' ', owner, '.', field.text, '?')))
    hint = "an alias hides the singleton of that name.";
  if (hint.empty() && owner.empty() && SameName(field.text, "current_tick"))
    hint = "did you mean current_tick()?";
  if (hint.empty()) hint = SuggestName(field.text, known);
  const bool is_quoted = field.span.end - field.span.begin > field.text.size();
  if (hint.empty() && is_quoted && owner.empty()) hint = "text goes in single quotes.";
  if (!known.empty())
    hint += Concat(hint.empty() ? "the" : " The", " fields here are ", ListNames(known));
  const std::string name = Abbreviate(field.text);
  Fail(ErrorCode::unknown_name,
       owner.empty() ? Concat("unknown field ", name) : Concat(owner, " has no field ", name),
       field.span, std::move(hint));
}

void RequireAllowed(const Scope& scope, Allowed needed, std::string_view what, Span span) {
  if (scope.clause.allowed <= needed) return;
  std::string hint;
  if (needed == Allowed::kAggregates && scope.clause.allowed == Allowed::kSubqueries) {
    hint = scope.clause.name == "WHERE"
               ? "put the condition in HAVING, or the aggregate in a subquery"
               : "put it in a subquery";
  }
  Fail(ErrorCode::invalid_statement, Concat(what, " is not allowed in ", scope.clause.name), span,
       std::move(hint));
}

}  // namespace entable::internal::binder
