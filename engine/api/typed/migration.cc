#include "engine/api/typed/migration.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "common/strings.h"
#include "engine/api/typed/struct_schema.h"
#include "engine/session/save/field_conversion.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/sys/schema_sql.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

constexpr auto kRangesOfIntegers = std::to_array<detail::Bounds>({{INT8_MIN, INT8_MAX},
                                                                  {0, UINT8_MAX},
                                                                  {INT16_MIN, INT16_MAX},
                                                                  {0, UINT16_MAX},
                                                                  {0, UINT32_MAX}});

std::string TupleSql(std::vector<std::string> values) {
  std::ranges::replace(values, std::string(), std::string("NULL"));
  return values.size() == 1 ? values[0] : Concat('(', JoinStrings(values, ", "), ')');
}

class Migration {
 public:
  Migration(Session& session, const detail::ComponentType& type, std::vector<std::string>& done)
      : session_(session),
        type_(type),
        done_(done),
        before_(*session.catalog().FindComponent(ComponentNameOf(type))),
        leaves_(LeavesOf(type)),
        defaults_(DefaultsOf(type)) {}

  void Run() {
    DropOutdatedRanges();
    const std::vector<std::string> names = SplitNames(type_.shape->names);
    for (std::size_t i = 0; i < names.size(); ++i)
      MigrateMember(names[i], *type_.shape->members[i]);
    for (const StructLeaf& leaf : leaves_) Constrain(leaf);
    const std::vector<Field> fields = component().fields;
    for (const Field& field : fields) {
      if (FindLeaf(field.name) == nullptr && field.default_sql.empty()) AllowNulls(field.name);
    }
  }

 private:
  const Component& component() const { return session_.catalog().component(before_.id); }
  const StructLeaf* FindLeaf(std::string_view path) const {
    const auto found = std::ranges::find_if(
        leaves_, [&](const StructLeaf& leaf) { return SameName(leaf.path, path); });
    return found != leaves_.end() ? &*found : nullptr;
  }
  // That of the struct, or else the one that the field had.
  const std::string& DefaultOf(std::string_view path) const {
    const StructLeaf* leaf = FindLeaf(path);
    return leaf != nullptr ? defaults_[leaf - leaves_.data()]
                           : before_.fields[FindField(before_, path).value()].default_sql;
  }

  void Alter(std::string_view action) {
    done_.push_back(Concat("ALTER COMPONENT ", quote_name(before_.name), ' ', action));
    try {
      const ParsedStatement statement = ScriptReader(done_.back()).Next().value();
      Execute(Request(session_, statement, {}, {}), *statement);
    } catch (Failure& failure) {
      failure.message =
          Concat("cannot migrate by ", Abbreviate(done_.back(), 200), ": ", failure.message);
      failure.span = {};
      throw;
    }
  }
  void AlterColumn(std::string_view path, std::string_view action) {
    Alter(Concat("ALTER COLUMN ", QuotePath(path), ' ', action));
  }

  void DropOutdatedRanges() {
    std::vector<std::string> checks = before_.checks_sql;
    for (const StructLeaf& leaf : leaves_) {
      for (const detail::Bounds bounds : kRangesOfIntegers) {
        const std::string check = RangeCheckSql(leaf.path, bounds);
        const bool is_current = !leaf.member.is_enum && leaf.member.bounds == bounds;
        if (!is_current && HasOtherRange(leaf) && std::erase(checks, check) != 0)
          done_.push_back(Concat("-- dropped CHECK (", check, ") of ", before_.name));
      }
    }
    if (checks != before_.checks_sql) session_.store().SetChecks(before_.id, std::move(checks));
  }
  // A user's own CHECK may read like that of a narrower integer, beside the one that fits.
  bool HasOtherRange(const StructLeaf& leaf) const {
    return !leaf.member.bounds ||
           std::ranges::count(before_.checks_sql, RangeCheckSql(leaf.path, *leaf.member.bounds)) ==
               0;
  }

  bool FitsAlready(std::string_view name) const {
    return std::ranges::all_of(leaves_, [&](const StructLeaf& leaf) {
      if (PathHead(leaf.path) != name) return true;
      const std::optional<std::uint32_t> position = FindField(component(), leaf.path);
      return position && leaf.Fits(component().fields[*position]);
    });
  }

  void MigrateMember(const std::string& name, const detail::Shape& shape) {
    if (FitsAlready(name)) return;
    const FieldRange old = FindDeclaredFields(before_, name);
    const DeclaredType type =
        EnsureType(session_, shape,
                   old.count > 0 ? TypeOfWhole(before_.fields[old.first]) : DeclaredType(), done_);
    if (FitsAlready(name)) return;  // its enum gained labels
    const std::vector<Field> fields = LeavesOf(session_.catalog(), name, type);
    std::vector<std::string> defaults;
    for (const Field& field : fields) defaults.push_back(DefaultOf(field.name));
    if (old.count == 0) {
      return Alter(Concat("ADD COLUMN ", quote_name(name), ' ', TypeSql(type), " DEFAULT ",
                          TupleSql(std::move(defaults))));
    }
    for (std::uint32_t i = old.first; i < old.end(); ++i) RequireKept(before_.fields[i], fields);
    std::vector<std::string> values = defaults;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (!FindField(before_, fields[i].name)) continue;
      const Field& field = fields[i];
      values[i] =
          Concat("CAST(", QuotePath(field.name), " AS ",
                 TypeSql({field.type, field.enumeration ? field.enumeration->name : ""}), ')');
    }
    AlterColumn(name, "DROP DEFAULT");
    AlterColumn(name, Concat("TYPE ", TypeSql(type), " USING ", TupleSql(std::move(values))));
    AlterColumn(name, "SET DEFAULT " + TupleSql(std::move(defaults)));
  }

  void RequireKept(const Field& old, std::span<const Field> fields) const {
    const auto same = std::ranges::find_if(
        fields, [&](const Field& field) { return SameName(field.name, old.name); });
    if (same != fields.end() && Converts(old, *same)) return;
    Fail(ErrorCode::type_mismatch,
         Concat(before_.name, '.', old.name, " is ", TypeNameOf(old),
                " in the world, which does not convert to its member of ", type_.shape->name),
         {}, "first convert it with ALTER COLUMN ... TYPE ... USING, or rename or drop it");
  }

  void Constrain(const StructLeaf& leaf) {
    const Field& field = component().fields[FindField(component(), leaf.path).value()];
    if (leaf.member.optional) {
      AllowNulls(leaf.path);
    } else if (!field.not_null && !FindField(before_, leaf.path)) {
      AlterColumn(leaf.path, "SET NOT NULL");
    }
    if (!leaf.member.bounds || leaf.member.is_enum) return;
    const std::string check = RangeCheckSql(leaf.path, *leaf.member.bounds);
    if (std::ranges::count(component().checks_sql, check) == 0)
      Alter(Concat("ADD CHECK (", check, ')'));
  }

  void AllowNulls(const std::string& path) {
    const FieldId id = {before_.id, FindField(component(), path).value()};
    if (session_.catalog().field(id).not_null && !IsLinkEnd(component(), id.position) &&
        FindPrimaryKeyWith(session_.catalog(), id) == nullptr) {
      AlterColumn(path, "DROP NOT NULL");
    }
  }

  Session& session_;
  const detail::ComponentType& type_;
  std::vector<std::string>& done_;
  const Component before_;
  const std::vector<StructLeaf> leaves_;
  const std::vector<std::string> defaults_;
};

}  // namespace

void Migrate(Session& session, const detail::ComponentType& type, std::vector<std::string>& done) {
  Migration(session, type, done).Run();
}

}  // namespace entable::internal
