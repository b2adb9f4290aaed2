// The names of a file's columns: making them unique, and matching them to the fields of COPY FROM.
#ifndef ENTABLE_ENGINE_FORMATS_COLUMN_NAMES_H_
#define ENTABLE_ENGINE_FORMATS_COLUMN_NAMES_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/formats/source_text.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

// An empty name becomes "column3", after its place, and a second "x" becomes "x_2". `order` lists
// the places by their claim to a name; without it, the earlier has the better.
std::vector<std::string> MakeNamesUnique(std::vector<std::string> names,
                                         std::span<const std::size_t> order = {});

// The columns of a file under unique names, with a warning if that changes one. Each has the type
// that `types` gives it, or Type::null. Fails if `types` names another column.
std::vector<Column> NameFileColumns(SourceText& source, const std::vector<std::string>& names,
                                    std::span<const Column> types,
                                    std::span<const std::size_t> order = {});

// For a message: types = 'hp BIGINT'.
std::string SpellTypesOption(std::string_view column, Type type);

// "Position.x", or "Frozen" for a component itself.
std::string DescribeField(const WantedField& field);

// The type of a column that feeds `field`.
inline Type TypeFeeding(const WantedField& field) {
  return field.field.empty() ? Type::boolean : field.type;
}

// Names match in any case, spaces around them aside. Results are indexes of wanted fields.
class FieldMatcher {
 public:
  FieldMatcher(SourceText& source, std::span<const WantedField> wanted);

  // Looks for "x", "Position.x", "Position_x", "pos_x" for pos.x, and the name of a tag, in this
  // order. Fails if several fields have the name.
  std::optional<std::size_t> Find(std::string_view column) const;
  bool IsComponent(std::string_view name) const;
  // The entry for the component itself.
  std::optional<std::size_t> FindComponent(std::string_view name) const;

  // Records what a column feeds, if anything. Fails if another column feeds that already.
  void Assign(std::string_view column, std::optional<std::size_t> field);
  // Warns of the columns that feed nothing, and fails if that is all of them.
  void Finish();

 private:
  struct Component {
    std::optional<std::size_t> entry;
    bool has_fields = false;
  };
  using Index = std::unordered_map<std::string, std::vector<std::size_t>>;

  SourceText& source_;
  std::span<const WantedField> wanted_;
  Index by_field_;
  Index by_qualified_name_;
  Index by_flattened_path_;
  std::unordered_map<std::string, Component> components_;
  std::unordered_map<std::size_t, std::string> column_of_field_;
  std::vector<std::string> unmatched_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_COLUMN_NAMES_H_
