#include "engine/formats/column_names.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "common/failure.h"
#include "common/strings.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

std::string MatchingKey(std::string_view name) { return FoldCase(TrimBlanks(name)); }

}  // namespace

std::vector<std::string> MakeNamesUnique(std::vector<std::string> names,
                                         std::span<const std::size_t> order) {
  std::unordered_set<std::string> taken;
  for (const std::string& name : names) taken.insert(FoldCase(name));
  std::unordered_map<std::string, std::size_t> uses;
  for (std::size_t turn = 0; turn < names.size(); ++turn) {
    const std::size_t i = order.empty() ? turn : order[turn];
    const bool named = !names[i].empty();
    const std::string stem = named ? names[i] : Concat("column", i + 1);
    std::size_t& count = uses[FoldCase(stem)];
    if (named && count == 0) {
      count = 1;
      continue;
    }
    do {
      names[i] = ++count == 1 ? stem : Concat(stem, '_', count);
    } while (!taken.insert(FoldCase(names[i])).second);
  }
  return names;
}

std::vector<Column> NameFileColumns(SourceText& source, const std::vector<std::string>& names,
                                    std::span<const Column> types,
                                    std::span<const std::size_t> order) {
  const std::vector<std::string> unique = MakeNamesUnique(names, order);
  std::vector<Column> columns;
  std::vector<std::string> renamed;
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < names.size(); ++i) {
    columns.push_back({unique[i]});
    places.emplace(FoldCase(unique[i]), i);
    if (names[i].empty() || names[i] == unique[i]) continue;
    renamed.push_back(Concat(ShowText(names[i]), " became ", ShowText(unique[i])));
  }
  if (!renamed.empty()) source.Warn(Concat("has columns of one name, so ", ListNames(renamed)));
  for (const Column& given : types) {
    const auto place = places.find(FoldCase(given.name));
    if (place == places.end()) {
      std::vector<std::string> shown;
      for (const std::string& name : unique) shown.push_back(ShowText(name));
      source.FailWhole(Concat("has no column ", ShowText(given.name), " for the option types"),
                       Concat("it has ", ListNames(shown)));
    }
    columns[place->second].type = given.type;
  }
  return columns;
}

std::string SpellTypesOption(std::string_view column, Type type) {
  return "types = " + Quote(Concat(quote_name(Abbreviate(column)), ' ', to_string(type)), '\'');
}

std::string DescribeField(const WantedField& field) {
  if (field.component.empty()) return field.field;
  return field.field.empty() ? field.component : Concat(field.component, '.', field.field);
}

FieldMatcher::FieldMatcher(SourceText& source, std::span<const WantedField> wanted)
    : source_(source), wanted_(wanted) {
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const std::string component = MatchingKey(wanted[i].component);
    if (wanted[i].field.empty()) {
      components_[component].entry = i;
      continue;
    }
    components_[component].has_fields = true;
    const std::string field = MatchingKey(wanted[i].field);
    by_field_[field].push_back(i);
    by_qualified_name_[Concat(component, '.', field)].push_back(i);
    by_qualified_name_[Concat(component, '_', field)].push_back(i);
    std::string flattened = field;
    std::ranges::replace(flattened, '.', '_');
    if (flattened == field) continue;
    by_flattened_path_[flattened].push_back(i);
    by_flattened_path_[Concat(component, '_', flattened)].push_back(i);
  }
}

std::optional<std::size_t> FieldMatcher::Find(std::string_view column) const {
  const std::string key = MatchingKey(column);
  for (const Index* index : {&by_field_, &by_qualified_name_, &by_flattened_path_}) {
    const auto found = index->find(key);
    if (found == index->end()) continue;
    if (found->second.size() == 1) return found->second[0];
    // Where fields differ only in the spaces around their names, those spaces count.
    const auto is_exact = [&](std::size_t i) { return SameName(wanted_[i].field, column); };
    if (std::ranges::count_if(found->second, is_exact) == 1) {
      return *std::ranges::find_if(found->second, is_exact);
    }
    std::vector<std::string> candidates;
    for (const std::size_t i : found->second) candidates.push_back(DescribeField(wanted_[i]));
    Fail(ErrorCode::ambiguous_name,
         Concat("the column ", ShowText(column), " of ", source_.name(),
                " matches several fields: ", ListNames(candidates)),
         {}, Concat("name it in full in the file, as ", candidates[0]));
  }
  const auto found = components_.find(key);
  if (found == components_.end() || found->second.has_fields) return std::nullopt;
  return found->second.entry;
}

bool FieldMatcher::IsComponent(std::string_view name) const {
  return components_.contains(MatchingKey(name));
}

std::optional<std::size_t> FieldMatcher::FindComponent(std::string_view name) const {
  const auto found = components_.find(MatchingKey(name));
  return found == components_.end() ? std::nullopt : found->second.entry;
}

void FieldMatcher::Assign(std::string_view column, std::optional<std::size_t> field) {
  if (!field) {
    unmatched_.emplace_back(column);
    return;
  }
  const auto [first, added] = column_of_field_.try_emplace(*field, column);
  if (added) return;
  Fail(ErrorCode::ambiguous_name,
       Concat("the columns ", ShowText(first->second), " and ", ShowText(column), " of ",
              source_.name(), " both match ", DescribeField(wanted_[*field])),
       {}, "rename or remove one of them");
}

void FieldMatcher::Finish() {
  if (unmatched_.empty()) return;
  std::vector<std::string> unfed;
  std::vector<std::string> spellings;
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    if (column_of_field_.contains(i)) continue;
    unfed.push_back(DescribeField(wanted_[i]));
    spellings.push_back(unfed.back());
    if (!wanted_[i].field.empty()) spellings.push_back(wanted_[i].field);
  }
  std::vector<std::string> shown;
  for (const std::string& column : unmatched_) {
    const std::string near = shown.size() < kMostNamesListed ? SuggestName(column, spellings) : "";
    shown.push_back(ShowText(column) + (near.empty() ? "" : Concat(" (", near, ')')));
  }
  if (column_of_field_.empty()) {
    source_.FailWhole(Concat("has no column that matches a field: it has ", ListNames(shown)),
                      Concat("the fields are ", ListNames(unfed),
                             "; for a CSV file without a header, give header = false, and for JSON "
                             "whose rows lie deeper, path"));
  }
  source_.Warn(Concat(shown.size() == 1 ? "has a column that matches no field and was left out: "
                                        : "has columns that match no field and were left out: ",
                      ListNames(shown)));
}

}  // namespace entable::internal
