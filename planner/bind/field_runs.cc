#include "planner/bind/field_runs.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/rows.h"

namespace entable::internal::binder {
namespace {

std::string HintFromCatalog(const Catalog& catalog, std::string_view name) {
  for (const Component* component : catalog.components()) {
    if (component->kind == ComponentKind::kRelation || FindFields(*component, name).count == 0)
      continue;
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

std::string_view FieldRun::name() const {
  if (!is_row) return field().name;
  return prefix == 0 ? component->name : std::string_view(field().name).substr(0, prefix - 1);
}

FieldRun FindRun(const Component& component, std::string_view path) {
  FieldRun run = {&component, FindFields(component, path)};
  run.is_row = run.range.count > 0 && run.field().name.size() != path.size();
  if (run.is_row) run.prefix = path.size() + 1;
  return run;
}

FieldRun WholeComponent(const Component& component) {
  return {&component, {0, static_cast<std::uint32_t>(component.fields.size())}, 0, true};
}

bool IsVector(const Component& component) {
  const auto is_number = [](const Field& field) {
    return IsNumeric(field.type) && field.enumeration == nullptr;
  };
  return component.fields.size() >= 2 && component.fields.size() <= 4 &&
         std::ranges::all_of(component.fields, is_number);
}

ExprPtr ReadRun(Binding& binding, const FieldRun& run, Span span,
                absl::FunctionRef<ExprPtr(std::uint32_t)> read) {
  if (!run.is_row) return read(run.range.first);
  std::vector<ExprPtr> leaves;
  std::vector<std::string_view> names;
  for (std::uint32_t i = 0; i < run.range.count; ++i) {
    leaves.push_back(read(run.range.first + i));
    names.push_back(std::string_view(run.field(i).name).substr(run.prefix));
  }
  return MakeRow(binding, std::move(leaves), binding.Place(span), std::move(names));
}

FieldRun ResolveRun(const Binding& binding, const Component& component, const ast::Name& path) {
  const FieldRun run = FindRun(component, path.text);
  if (run.range.count > 0) return run;
  std::vector<std::string> known;
  for (const Field& each : component.fields) known.push_back(each.name);
  FailUnknownField(binding, path, component.name, known);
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

}  // namespace entable::internal::binder
