#include "planner/bind/patterns.h"

#include <algorithm>
#include <string>
#include <utility>

#include "common/interrupt.h"
#include "common/strings.h"
#include "planner/bind/expressions.h"
#include "planner/bind/types.h"

namespace entable::internal::binder {
namespace {

using ast::TermKind;

const Component& PlainComponent(const Binding& binding, const ast::Name& name) {
  const Component* component = binding.FindComponent(name);
  if (component != nullptr && component->kind == ComponentKind::kComponent) return *component;
  if (component != nullptr && component->kind == ComponentKind::kRelation) {
    Fail(ErrorCode::invalid_statement, Concat(component->name, " is a relation, not a component"),
         name.span,
         Concat(component->name, "(*) matches the sources of its links; ", component->name,
                " alone is the table of them"));
  }
  binding.FailNoSuch("component", name);
}

void AddNamed(Binding& binding, const ast::Term& term, const Bundle* owner, Additions& out);

void AddBundle(Binding& binding, const Bundle& bundle, Span span, Additions& out) {
  const std::size_t first_value = out.values.size();
  binding.InBundle(bundle, span, [&](const ast::Pattern& pattern) {
    for (const ast::Term& term : pattern.terms) AddNamed(binding, term, &bundle, out);
  });
  for (std::size_t i = first_value; i < out.values.size(); ++i) out.values[i].span = span;
}

// A component or a bundle, with the values that it carries. `owner` is the bundle it stands in.
void AddNamed(Binding& binding, const ast::Term& term, const Bundle* owner, Additions& out) {
  Additions own;
  const Component* component = binding.FindComponent(term.name);
  const Bundle* bundle =
      component == nullptr ? binding.catalog().FindBundle(term.name.text) : nullptr;
  if (bundle != nullptr && term.kind == TermKind::kWith) {
    AddBundle(binding, *bundle, term.name.span, own);
  } else {
    if (component == nullptr || component->kind != ComponentKind::kComponent) {
      component = &PlainComponent(binding, term.name);
    }
    own.members.push_back({component, term.kind == TermKind::kOptional});
  }
  for (const Member& member : own.members) AddMember(out.members, member);
  out.values.insert(out.values.end(), own.values.begin(), own.values.end());
  for (const ast::Assignment& value : term.values) {
    const FieldRun target = ResolveWrittenField(binding, own.members, value.target);
    out.values.push_back({target, value.value, value.target.span, owner});
  }
}

LinkTerm BindLink(Scope& scope, const ast::Term& term) {
  Binding& binding = scope.binding;
  const Component* relation = binding.FindComponent(term.name);
  if (relation == nullptr || relation->kind != ComponentKind::kRelation) {
    binding.FailNoSuch("relation", term.name);
  }
  if (term.kind != TermKind::kWith && term.kind != TermKind::kNot) {
    Fail(ErrorCode::invalid_statement, "a link term takes no prefix but NOT", term.span);
  }
  LinkTerm link = {relation->id, nullptr, term.kind == TermKind::kNot};
  if (term.link_target != nullptr) {
    scope.clause = {"a pattern"};
    const Catalog* past = std::exchange(binding.past, nullptr);
    link.target = Expect(binding, BindExpr(scope, *term.link_target), Type::entity, "a link");
    binding.past = past;
  }
  return link;
}

void RequireMatchable(const ast::Term& term) {
  if (!term.values.empty()) {
    Fail(ErrorCode::invalid_statement, "a term carries values only in INSERT, ADD or a bundle",
         term.span, "to match by value, use WHERE");
  }
}

[[gnu::noinline]] void MatchTerm(Binding& binding, const ast::Term& term, Pattern& pattern,
                                 Additions& shown) {
  RequireMatchable(term);
  if (term.kind == TermKind::kNot) {
    pattern.none.push_back(PlainComponent(binding, term.name).id);
  } else if (term.kind == TermKind::kAdded || term.kind == TermKind::kChanged) {
    const Component& component = TrackedComponent(binding, term.name);
    pattern.changes.push_back({component.id, term.kind == TermKind::kAdded});
    AddMember(shown.members, {&component});
  } else if (term.kind == TermKind::kAnyOf) {
    std::vector<ComponentId>& any = pattern.any.emplace_back();
    for (const ast::Name& name : term.alternatives) {
      const Component& component = PlainComponent(binding, name);
      any.push_back(component.id);
      AddMember(shown.members, {&component, true});
    }
  } else {
    AddNamed(binding, term, nullptr, shown);
  }
}

Members MatchTerms(Scope& scope, const ast::Pattern& syntax, Pattern& pattern) {
  Additions shown;
  for (const ast::Term& term : syntax.terms) {
    if (term.link) {
      pattern.links.push_back(BindLink(scope, term));
    } else {
      MatchTerm(scope.binding, term, pattern, shown);
    }
  }
  if (syntax.only) pattern.only.emplace();
  pattern.all.reserve(shown.members.size());
  for (const Member& member : shown.members) {
    if (!member.optional) pattern.all.push_back(member.component->id);
    if (pattern.only) pattern.only->push_back(member.component->id);
  }
  return std::move(shown.members);
}

[[noreturn]] void RefuseUnnamedValue(const Binding& binding, const ast::Term& term,
                                     std::string_view statement) {
  const Component* named = binding.FindComponent(term.name);
  if (named == nullptr || named->kind != ComponentKind::kRelation) {
    Fail(ErrorCode::invalid_statement, "this value needs the name of its field", term.span,
         Concat("write ", term.name.text, "(field = value)"));
  }
  Fail(ErrorCode::invalid_statement, Concat(statement, " takes components, not links"), term.span,
       Concat("make a link with INSERT INTO ", term.name.text, " (source, target)"));
}

[[noreturn]] void FailUnknownWrittenField(const Binding& binding, const Members& members,
                                          const ast::Name& field) {
  if (SameName(field.text, kEntityName)) {
    Fail(ErrorCode::invalid_statement, "entity cannot be written here", field.span);
  }
  std::vector<std::string> known;
  for (const Member& member : members) {
    for (const Field& each : member.component->fields) known.push_back(each.name);
  }
  FailUnknownField(binding, field, members.size() == 1 ? members[0].component->name : "", known);
}

using FieldRuns = absl::InlinedVector<FieldRun, 2>;

// Fields that merely have dots in their names come after all others.
FieldRuns FindRuns(const Members& members, std::string_view path) {
  FieldRuns declared;
  FieldRuns dotted;
  for (const Member& member : members) {
    const FieldRun run = FindRun(*member.component, path);
    if (run.range.count == 0) continue;
    (run.is_row && run.field().composite.empty() ? dotted : declared).push_back(run);
  }
  return declared.empty() ? dotted : declared;
}

const Component* FindWritten(const Binding& binding, const Members& members,
                             const ast::Name& name) {
  for (const Member& member : members) {
    if (!SameName(member.component->name, name.text)) continue;
    binding.Mention(*member.component, name);
    return member.component;
  }
  return nullptr;
}

FieldRuns FindUnqualifiedRuns(const Binding& binding, const Members& members,
                              const ast::Name& path) {
  FieldRuns found = FindRuns(members, path.text);
  const Component* whole = found.empty() ? FindWritten(binding, members, path) : nullptr;
  if (whole != nullptr && IsVector(*whole)) found.push_back(WholeComponent(*whole));
  if (found.empty()) FailUnknownWrittenField(binding, members, path);
  return found;
}

FieldRuns FindQualifiedRuns(const Binding& binding, const Members& members,
                            const ast::FieldName& name, std::string_view alias) {
  const std::string path = Concat(name.qualifier.text, '.', name.field.text);
  FieldRuns found = FindRuns(members, path);
  if (!found.empty() && !found[0].field().composite.empty()) return found;
  if (SameName(name.qualifier.text, alias))
    return FindUnqualifiedRuns(binding, members, name.field);
  if (const Component* component = FindWritten(binding, members, name.qualifier))
    return {ResolveRun(binding, *component, name.field)};
  if (!found.empty()) return found;
  if (!FindRuns(members, name.qualifier.text).empty())
    FailUnknownWrittenField(binding, members, {path, name.span});
  std::vector<std::string> known;
  for (const Member& member : members) known.push_back(member.component->name);
  std::string hint = SuggestName(name.qualifier.text, known);
  if (hint.empty() && !known.empty()) hint = Concat("they are ", ListNames(known));
  Fail(ErrorCode::unknown_name,
       Concat(Abbreviate(name.qualifier.text), " is not among the components that are written"),
       name.qualifier.span, std::move(hint));
}

}  // namespace

const Component* TableOf(const Binding& binding, const ast::Pattern& pattern) {
  if (pattern.terms.size() != 1 || pattern.only) return nullptr;
  const ast::Term& term = pattern.terms[0];
  if (term.kind != TermKind::kWith || term.link) return nullptr;
  const Component* table = binding.FindComponent(term.name);
  return table != nullptr && table->kind != ComponentKind::kComponent ? table : nullptr;
}

const Component& TrackedComponent(const Binding& binding, const ast::Name& name) {
  const Component& component = PlainComponent(binding, name);
  if (!component.tracked) {
    Fail(ErrorCode::invalid_statement,
         Concat("the changes of ", component.name, " are not tracked"), name.span,
         Concat("ALTER COMPONENT ", component.name, " SET TRACKED turns that on"));
  }
  return component;
}

PlanPtr BindScan(Scope& scope, const ast::Pattern& pattern, const ast::Name& alias) {
  PlanPtr plan = scope.binding.NewPlan(Scan{});
  auto& scan = std::get<Scan>(plan->node);
  scan.alias = alias.text;
  constexpr std::size_t kUsualColumns = 4;
  scan.columns.reserve(kUsualColumns);
  Members members;
  if (const Component* table = TableOf(scope.binding, pattern)) {
    RequireMatchable(pattern.terms[0]);
    scan.table = table->id;
    members.push_back({table});
  } else {
    members = MatchTerms(scope, pattern, scan.pattern);
  }

  Source& source = scope.AddSource();
  source.name = alias.text;
  source.has_alias = !alias.empty();
  const bool is_bundle =
      !pattern.braces &&
      (members.size() != 1 || !SameName(members[0].component->name, pattern.terms[0].name.text));
  if (is_bundle && alias.empty()) source.name = pattern.terms[0].name.text;
  source.members = std::move(members);
  source.has_entity = !scan.table;
  source.scanned = &scan.columns;
  return plan;
}

Additions BindAdditions(Binding& binding, ast::List<ast::Term> terms, std::string_view statement,
                        bool allows_optional) {
  Additions additions;
  for (const ast::Term& term : terms) {
    if (term.link) RefuseUnnamedValue(binding, term, statement);
    if (term.kind != TermKind::kWith && !(allows_optional && term.kind == TermKind::kOptional)) {
      Fail(ErrorCode::invalid_statement,
           Concat(statement, " takes only plain ", allows_optional ? "and OPTIONAL " : "",
                  "components and bundles"),
           term.span);
    }
    AddNamed(binding, term, nullptr, additions);
  }
  return additions;
}

Members MembersOfName(Binding& binding, const ast::Name& name, bool allows_relation) {
  const Component* component = binding.FindComponent(name);
  if (allows_relation && component != nullptr && component->kind == ComponentKind::kRelation) {
    return {{component}};
  }
  Additions additions;
  AddNamed(binding, {.name = name}, nullptr, additions);
  return std::move(additions.members);
}

void AddMember(Members& members, Member member) {
  CheckInterrupt();
  const auto same = std::ranges::find(members, member.component, &Member::component);
  if (same == members.end()) {
    members.push_back(member);
  } else if (!member.optional) {
    same->optional = false;
  }
}

FieldRun ResolveWrittenField(const Binding& binding, const Members& members,
                             const ast::FieldName& name, std::string_view alias) {
  const FieldRuns found = name.qualifier.empty() ? FindUnqualifiedRuns(binding, members, name.field)
                                                 : FindQualifiedRuns(binding, members, name, alias);
  if (found.size() > 1) {
    std::vector<std::string> spellings;
    for (const FieldRun& each : found) {
      spellings.push_back(Concat(each.component->name, ".", each.name()));
    }
    Fail(ErrorCode::ambiguous_name,
         Concat(name.field.text, " is ambiguous: it could be ", ListNames(spellings)), name.span,
         Concat("write ", spellings[0], ", for example"));
  }
  for (std::uint32_t i = found[0].range.first; i < found[0].range.end(); ++i)
    binding.Use({found[0].component->id, i});
  return found[0];
}

}  // namespace entable::internal::binder
