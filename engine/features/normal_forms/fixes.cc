#include "engine/features/normal_forms/fixes.h"

#include <algorithm>
#include <vector>

#include "common/strings.h"
#include "engine/features/normal_forms/shared_values.h"
#include "entable/syntax.h"
#include "storage/schema/user_types.h"

namespace entable::internal {
namespace {

// "IsoCountry" for "iso_country".
std::string CamelCase(std::string_view name) {
  std::string camel;
  bool starts_word = true;
  for (const char c : name) {
    const bool is_gap = c == '_' || c == ' ' || c == '.';
    if (!is_gap)
      camel += starts_word && c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    starts_word = is_gap;
  }
  return camel;
}

}  // namespace

std::optional<std::string> FixWriter::Share(const Dependency& dependency) {
  const FieldSet& determinant = dependency.determinant;
  const Component& component =
      state_.catalog().component(data_.fields[determinant[0]].id.component);
  const auto cannot_move = [&](std::uint32_t field) {
    const FieldId id = data_.fields[field].id;
    return id.component != component.id ||
           (component.kind == ComponentKind::kRelation && id.position <= kTargetField) ||
           state_.catalog().field(id).on_delete == DeleteRule::kCascade;
  };
  const bool is_link_end = component.kind == ComponentKind::kRelation && determinant.size() == 1 &&
                           determinant[0] <= kTargetField;
  if (!is_link_end && std::ranges::any_of(determinant, cannot_move)) return std::nullopt;
  FieldSet moved = dependency.dependents;
  std::erase_if(moved, cannot_move);
  if (moved.empty() || !HoldsForAllRows(component.id, determinant, moved)) return std::nullopt;

  const std::string fields = Concat(ListOf(determinant), " -> ", ListOf(moved));
  std::string stem = is_link_end ? component.name : "";
  for (const std::uint32_t field : determinant) stem += CamelCase(NameOf(field));
  moved.insert(moved.end(), determinant.begin(), determinant.end());
  return Statement(component, fields, moved, stem);
}

std::optional<std::string> FixWriter::Split(const FieldSet& fields) {
  const Component& component = state_.catalog().component(data_.fields[fields[0]].id.component);
  if (component.kind == ComponentKind::kRelation) return std::nullopt;
  std::string_view prefix = NameOf(fields[0]);
  for (const std::uint32_t field : fields) {
    prefix = {prefix.begin(), std::ranges::mismatch(prefix, NameOf(field)).in1};
  }
  prefix = prefix.substr(0, prefix.find_last_of("_.") + 1);
  const std::string stem =
      prefix.empty() ? component.name + CamelCase(NameOf(fields[0])) : CamelCase(prefix);
  return Statement(component, ListOf(fields), fields, stem);
}

bool FixWriter::HoldsForAllRows(ComponentId component, const FieldSet& determinant,
                                const FieldSet& dependents) const {
  std::vector<std::uint32_t> positions;
  bool may_have_signed_zeros = false;
  for (const FieldSet* fields : {&determinant, &dependents}) {
    for (const std::uint32_t field : *fields) {
      positions.push_back(data_.fields[field].id.position);
      may_have_signed_zeros |= IsFloat(state_.catalog().field(data_.fields[field].id).type);
    }
  }
  const std::size_t analysed = data_.size - data_.fields[determinant[0]].absent_count;
  if (analysed == state_.RowCount(component) && !may_have_signed_zeros) return true;
  return !ShareValues(FieldValues(state_, component, positions), determinant.size()).conflict;
}

const std::string& FixWriter::NameOf(std::uint32_t field) const {
  return state_.catalog().field(data_.fields[field].id).name;
}

std::string FixWriter::ListOf(const FieldSet& fields) const {
  std::vector<std::string> names;
  for (const std::uint32_t field : fields) names.push_back(quote_name(NameOf(field)));
  return JoinStrings(names, ", ");
}

std::string FixWriter::Statement(const Component& component, const std::string& fields,
                                 const FieldSet& moved, const std::string& stem) {
  // The name may become that of a reference, beside the fields that stay.
  const auto is_free = [&](const std::string& name) {
    const bool moves = std::ranges::any_of(
        moved, [&](std::uint32_t field) { return SameName(NameOf(field), name); });
    return !name.empty() && !SameName(name, "entity") && !state_.catalog().HasName(name) &&
           (moves || FindDeclaredFields(component, name).count == 0) &&
           !used_names_.contains(FoldCase(name));
  };
  std::string name = stem;
  for (int number = 2; !is_free(name); ++number) name = Concat(stem, number);
  used_names_.insert(FoldCase(name));
  return Concat("NORMALIZE ", quote_name(component.name), " (", fields, ") INTO ",
                quote_name(name));
}

}  // namespace entable::internal
