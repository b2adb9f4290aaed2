#include "planner/bind/scope.h"

#include <algorithm>
#include <string>
#include <utility>

#include "common/interrupt.h"
#include "common/strings.h"
#include "entable/syntax.h"
#include "planner/bind/expressions.h"
#include "planner/bind/rows.h"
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
      visit(NameTarget{Kind::kField, &member, i, fields[i].name, !fields[i].composite.empty()});
  }
  for (std::uint32_t i = 0; i < source.columns.size(); ++i)
    visit(NameTarget{Kind::kColumn, nullptr, i, source.columns[i].name, source.columns[i].is_leaf});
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

ExprPtr ReadScanned(Scope& scope, Source& source, ScanColumn wanted, const Field& field,
                    Span span) {
  for (const ScanColumn& column : *source.scanned) {
    if (column.kind == wanted.kind && column.field == wanted.field) {
      return ReadColumn(scope, source, column.id, span);
    }
  }
  wanted.id =
      scope.binding.AddColumn(source.has_alias ? Concat(source.name, ".", field.name) : field.name,
                              field.type, field.enumeration);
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
                      {Concat("has(", component.name, ")"), Type::boolean}, span);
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
            ReadField(*scope, *source, *member->component, candidate.position, span),
            candidate.is_leaf};
  }
  if (candidate.kind == Candidate::Kind::kColumn) {
    return {candidate.name,
            ReadColumn(*scope, *source, source->columns[candidate.position].id, span),
            candidate.is_leaf};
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

// `found` are at `path` or below it. Unless they are one field or the leaves of one, it fails.
NamedExpr ReadCandidates(const Candidates& found, std::string_view path, Span span) {
  const Candidate& first = found[0];
  const auto is_exact = [&](const Candidate& each) { return each.name.size() == path.size(); };
  if (found.size() == 1 && is_exact(first)) return ReadCandidate(first, span);
  std::vector<std::string> spellings;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Candidate& each = found[i];
    const bool goes_on = i > 0 && each.owner.source == found[i - 1].owner.source &&
                         each.member == found[i - 1].member && !is_exact(each) &&
                         !is_exact(found[i - 1]) && !SameName(each.name, first.name);
    if (goes_on) continue;
    const std::string owner = Spell(each.owner);
    spellings.push_back(Concat(owner, owner.empty() ? "" : ".", each.name.substr(0, path.size())));
  }
  const std::string_view name = first.name.substr(0, path.size());
  if (spellings.size() > 1) FailAmbiguous(name, std::move(spellings), span);
  std::vector<ExprPtr> leaves;
  std::vector<std::string_view> names;
  for (const Candidate& each : found) {
    leaves.push_back(ReadCandidate(each, span).expr);
    names.push_back(each.name.substr(path.size() + 1));
  }
  Binding& binding = first.owner.scope->binding;
  return {name, MakeRow(binding, std::move(leaves), binding.Place(span), std::move(names))};
}

// What a path may lead to. A field may have a dot in its name without being a leaf, as one from a
// file does, and such names count last.
enum class Reach : std::uint8_t { kLeaves, kFieldOrLeaves, kAnyName };

bool HasDottedNames(Source& source) {
  if (!source.has_dotted_names) {
    source.has_dotted_names = false;
    ForEachTarget(source, [&](const NameTarget& each) {
      if (each.name.find('.') != std::string_view::npos) source.has_dotted_names = true;
    });
  }
  return *source.has_dotted_names;
}

void AddAtPath(const Qualified& owner, std::string_view path, Reach reach, Candidates& out) {
  if (reach != Reach::kLeaves) AddCandidates(owner, path, out);
  if (!HasDottedNames(*owner.source)) return;
  ForEachCandidate(owner, [&](const Candidate& each) {
    if (!each.is_leaf && reach != Reach::kAnyName) return;
    if (IsBelowPath(each.name, path) || (reach == Reach::kLeaves && SameName(each.name, path)))
      out.push_back(each);
  });
}

std::optional<NamedExpr> FindUnqualified(Scope& scope, std::size_t first, std::size_t last,
                                         const ast::Name& path, Reach reach) {
  Candidates found;
  for (std::size_t i = first; i < last; ++i)
    AddAtPath({&scope, scope.sources[i].get()}, path.text, reach, found);
  const auto is_hidden = [](const Candidate& each) {
    return !AnswersUnqualified(*each.owner.source, each.name);
  };
  found.erase(std::ranges::remove_if(found, is_hidden).begin(), found.end());
  if (found.empty()) return std::nullopt;
  return ReadCandidates(found, path.text, path.span);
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
    owner.scope->binding.Mention(*member->component, component);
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
  if (owner.member != nullptr) scope.binding.Mention(*owner.member->component, parts[0]);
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
         "a result column's name works only in the columns after it, and not in FROM or in a "
         "subquery; repeat its expression");
  }
}

[[noreturn]] void FailUnknownUnqualified(Scope& innermost, const ast::Name& name) {
  RefuseResultColumn(innermost, name);
  std::vector<std::string> known;
  for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    for (const auto& source : VisibleSources(*scope)) AddKnownNames({scope, source.get()}, known);
    if (scope->values != nullptr && scope->first_visible == 0) scope->values->AppendNames(known);
  }
  FailUnknownField(innermost.binding, name, "", known);
}

// With a `qualifier`, it looks no further than the scope that has one of that name.
std::optional<NamedExpr> FindInSight(Scope& innermost, const ast::Name& path, Reach reach,
                                     std::string_view qualifier = {}) {
  for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    if (auto found =
            FindUnqualified(*scope, scope->first_visible, scope->sources.size(), path, reach))
      return found;
    if (qualifier.empty() || scope->outer == nullptr) continue;
    if (!FindSources(*scope, qualifier).empty() || !FindMembers(*scope, qualifier, false).empty())
      break;
  }
  return std::nullopt;
}

ExprPtr FindNamedValue(Scope& innermost, ast::List<ast::Name> parts, Span span) {
  for (Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
    // An ON sees neither the target of an UPDATE nor its terms.
    if (scope->values == nullptr || scope->first_visible != 0) continue;
    ExprPtr value = scope->values->Find(parts[0]);
    if (value == nullptr) continue;
    if (parts.size() == 1) return value;
    return SelectMember(scope->binding, value, JoinPath(scope->binding, parts.subspan(1)), span);
  }
  return nullptr;
}

const Component* OnlyComponent(const Qualified& owner) {
  if (owner.member != nullptr) return owner.member->component;
  return owner.source->members.size() == 1 ? owner.source->members[0].component : nullptr;
}

NamedExpr ReadWhole(const Qualified& owner, const ast::Name& name, Span span) {
  const Component* component = OnlyComponent(owner);
  if (component == nullptr) {
    Fail(ErrorCode::type_mismatch, Concat(name.text, " is not one component"), span,
         Concat("write ", name.text, ".Component, or a tuple of its fields"));
  }
  const auto read = [&](std::uint32_t position) {
    return ReadField(*owner.scope, *owner.source, *component, position, span);
  };
  return {owner.member != nullptr ? component->name : name.text,
          ReadRun(owner.scope->binding, WholeComponent(*component), span, read)};
}

NamedExpr ReadSingletonRun(Scope& scope, const FieldRun& run, Span span) {
  const auto read = [&](std::uint32_t i) { return ReadSingleton(scope, *run.component, i, span); };
  return {run.name(), ReadRun(scope.binding, run, span, read),
          !run.is_row && !run.field().composite.empty()};
}

// For the first part of a name. It is that of a source, a member of one, or else of a singleton.
bool IsQualifier(Scope& scope, std::string_view name) {
  const Component* component = scope.binding.catalog().FindComponent(name);
  return (component != nullptr && component->kind == ComponentKind::kSingleton) ||
         !FindQualifier(scope, name).empty();
}

bool NamesVector(Scope& scope, std::string_view name) {
  const Qualifieds found = FindQualifier(scope, name);
  const Component* component =
      found.empty() ? scope.binding.catalog().FindComponent(name) : OnlyComponent(found[0]);
  return component != nullptr && IsVector(*component);
}

// `parts` are those after the ones that gave `owner`, the last of which is `owner_name`.
NamedExpr ResolveWithin(const Qualified& owner, const ast::Name& owner_name,
                        ast::List<ast::Name> parts, Span span, bool needs_vector) {
  Binding& binding = owner.scope->binding;
  const ast::Name path = JoinPath(binding, parts);
  Candidates found;
  AddAtPath(owner, path.text,
            parts.size() > 1 || needs_vector ? Reach::kLeaves : Reach::kFieldOrLeaves, found);
  const Member* member = found.empty() ? FindMember(*owner.source, parts[0].text) : nullptr;
  if (member != nullptr && parts.size() == 1 && (needs_vector || IsVector(*member->component)))
    return ReadWhole(MemberOf(owner, owner_name, parts[0]), parts[0], span);
  if (member != nullptr && parts.size() > 1 && (owner.member == nullptr || parts.size() == 2)) {
    return ResolveWithin(MemberOf(owner, owner_name, parts[0]), parts[0], parts.subspan(1), span,
                         needs_vector);
  }
  if (found.empty()) AddAtPath(owner, path.text, Reach::kAnyName, found);
  if (!found.empty()) return ReadCandidates(found, path.text, span);
  AddAtPath(owner, parts[0].text, Reach::kAnyName, found);
  if (found.empty() && (parts.size() > 1 || needs_vector)) MemberOf(owner, owner_name, parts[0]);
  std::vector<std::string> known;
  AddKnownNames(owner, known);
  FailUnknownField(binding, path, owner_name.text, known);
}

}  // namespace

ExprPtr ReadId(Scope& scope, Source& source, Span span) {
  if (source.turn != nullptr) return source.turn;
  const auto kind = source.is_past ? ScanColumn::Kind::kPastId : ScanColumn::Kind::kId;
  return ReadScanned(scope, source, {{}, kind},
                     {std::string(source.has_entity ? kEntityName : "row"), Type::entity}, span);
}

ExprPtr ReadField(Scope& scope, Source& source, const Component& component, std::uint32_t position,
                  Span span) {
  if (source.turn != nullptr)
    return MakeFollow(scope.binding, source.turn, component, position, span);
  const FieldId id = {component.id, position};
  const Field& field = component.fields[position];
  if (!source.is_past) scope.binding.Use(id);
  const auto kind = source.is_past ? ScanColumn::Kind::kPastField : ScanColumn::Kind::kField;
  return ReadScanned(scope, source, {{}, kind, id}, field, span);
}

ExprPtr ReadSingleton(Scope& scope, const Component& singleton, std::uint32_t position, Span span) {
  RequireAllowed(scope, Allowed::kStored, "a singleton", span);
  auto expr = std::make_shared<Expr>();
  expr->kind = ExprKind::kSingleton;
  expr->type = singleton.fields[position].type;
  expr->enumeration = singleton.fields[position].enumeration;
  expr->span = scope.binding.Place(span);
  expr->field = {singleton.id, position};
  scope.binding.Use(expr->field);
  return expr;
}

std::optional<NamedExpr> FindColumn(Scope& scope, std::size_t first, std::size_t last,
                                    const ast::Name& name) {
  return FindUnqualified(scope, first, last, name, Reach::kFieldOrLeaves);
}

ast::Name JoinPath(Binding& binding, ast::List<ast::Name> parts) {
  if (parts.size() == 1) return parts[0];
  std::string path(parts[0].text);
  for (const ast::Name& part : parts.subspan(1)) path.append(1, '.').append(part.text);
  return {binding.Keep(std::move(path)), {parts[0].span.begin, parts.back().span.end}};
}

NamedExpr ResolveColumn(Scope& scope, ast::List<ast::Name> parts, Span span, bool needs_vector) {
  Binding& binding = scope.binding;
  const ast::Name path = JoinPath(binding, parts);
  const ast::Name& head = parts[0];
  const bool is_bare = parts.size() == 1 && !needs_vector;
  std::optional<NamedExpr> found = is_bare ? FindInSight(scope, path, Reach::kFieldOrLeaves)
                                           : FindInSight(scope, path, Reach::kLeaves, head.text);
  if (found) return *std::move(found);
  if (!IsQualifier(scope, head.text) || (is_bare && !NamesVector(scope, head.text))) {
    found = FindInSight(scope, path, Reach::kAnyName);
    if (found) return *std::move(found);
    if (ExprPtr value = BindAlias(scope, parts, span)) return {path.text, std::move(value)};
    if (ExprPtr value = FindNamedValue(scope, parts, span)) return {path.text, std::move(value)};
    if (const Qualifieds named = is_bare ? FindQualifier(scope, head.text) : Qualifieds();
        !named.empty() && named[0].source->turn != nullptr && named[0].member == nullptr) {
      Fail(ErrorCode::unknown_name, Concat(head.text, " is an alias, and not a value"), span,
           Concat("its id is ", head.text, ".entity"));
    }
    if (is_bare || FindInSight(scope, head, Reach::kLeaves)) FailUnknownUnqualified(scope, path);
  }
  // A value hides a component that is only named like it, but not an alias.
  if (parts.size() == 1 && FindSources(scope, head.text).empty()) {
    if (ExprPtr value = FindNamedValue(scope, parts, span)) return {path.text, std::move(value)};
  }
  const std::optional<Qualified> owner = ResolveQualifier(scope, parts.first(1));
  if (owner) {
    return parts.size() == 1 ? ReadWhole(*owner, head, span)
                             : ResolveWithin(*owner, head, parts.subspan(1), span, needs_vector);
  }
  const Component& singleton = *binding.FindComponent(head);
  return ReadSingletonRun(scope,
                          parts.size() == 1
                              ? WholeComponent(singleton)
                              : ResolveRun(binding, singleton, JoinPath(binding, parts.subspan(1))),
                          span);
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
    const Component& singleton = *scope.binding.FindComponent(qualifiers[0]);
    for (std::uint32_t i = 0; i < singleton.fields.size(); ++i) {
      out.push_back(ReadSingletonRun(scope, {&singleton, {i, 1}}, span));
    }
    return;
  }
  ForEachCandidate(*owner, [&](const Candidate& each) {
    CheckColumnCount(out.size(), "column", span);
    if (IsInStar(each)) out.push_back(ReadCandidate(each, span));
  });
}

std::vector<std::string> SpellStar(Scope& scope, ast::List<ast::Name> qualifiers) {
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
    const Component& singleton = *scope.binding.FindComponent(qualifiers[0]);
    for (const Field& field : singleton.fields)
      names.push_back(Concat(quote_name(singleton.name), '.', quote_name(field.name)));
  }
  return names;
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
