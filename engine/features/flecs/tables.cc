#include "engine/features/flecs/tables.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/features/flecs/fields.h"
#include "engine/features/flecs/values.h"
#include "engine/formats/column_names.h"
#include "engine/session/statements/definitions.h"

namespace entable::internal {
namespace {

// Every use of one tag, component or relation.
struct FlecsUses {
  std::string_view type;
  bool is_relation = false;
  std::vector<const FlecsAttachment*> attachments;
  std::vector<std::uint32_t> owners;
  std::vector<std::uint32_t> targets;
  std::vector<std::string_view> unresolved_targets;
};

[[noreturn]] void FailFlecsClash(const std::string& name, const std::string& problem) {
  Fail(ErrorCode::duplicate_name, Concat("cannot import ", name, ": ", problem), {},
       Concat("alter or drop this world's ", name, ", or import into a new world"));
}

class FlecsTableMaker {
 public:
  FlecsTableMaker(SourceText& source, const FlecsDump& dump, const Catalog& catalog,
                  std::span<const Entity> ids)
      : source_(source), dump_(dump), catalog_(catalog), ids_(ids) {}

  std::vector<FlecsTable> Make() {
    WarnOfDefinitionsWithData();
    for (std::uint32_t owner = 0; owner < ids_.size(); ++owner) {
      if (owner % kBatchRows == 0) CheckInterrupt();
      Collect(owner);
    }
    std::vector<FlecsUses*> kept;
    for (FlecsUses& uses : uses_) {
      WarnUnresolved(uses.unresolved_targets, Concat("left out pairs of ", ShowText(uses.type)));
      if (!uses.owners.empty()) kept.push_back(&uses);
    }
    std::vector<FlecsTable> tables;
    tables.push_back(NameTable());
    tables.push_back(ParentTable());
    const std::vector<std::string> names = ChooseNames(kept);
    for (std::size_t i = 0; i < kept.size(); ++i) tables.push_back(TableOf(*kept[i], names[i]));
    for (const FlecsTable& table : tables) RequireSameFields(table.schema);
    WarnOfGuesses();
    return tables;
  }

 private:
  void Collect(std::uint32_t owner) {
    std::set<std::pair<const FlecsUses*, std::uint32_t>> seen;
    for (const FlecsAttachment& attachment : dump_.entities()[owner].attachments) {
      FlecsUses& uses = UsesOf(attachment);
      const auto target = attachment.target ? dump_.FindEntity(*attachment.target) : owner;
      if (!target) uses.unresolved_targets.push_back(*attachment.target);
      if (!target || !seen.emplace(&uses, *target).second) continue;
      uses.attachments.push_back(&attachment);
      uses.owners.push_back(owner);
      if (uses.is_relation) uses.targets.push_back(*target);
    }
  }

  FlecsUses& UsesOf(const FlecsAttachment& attachment) {
    const bool is_relation = attachment.target.has_value();
    FlecsUses*& uses = uses_by_type_[{attachment.type, is_relation}];
    if (uses == nullptr) {
      uses_.push_back({attachment.type, is_relation});
      uses = &uses_.back();
    }
    return *uses;
  }

  // The last name of the path where that is unambiguous, and otherwise the whole path.
  std::vector<std::string> ChooseNames(const std::vector<FlecsUses*>& kept) {
    std::vector<std::string> names = {"Name", "Parent"};
    const std::size_t own_names = names.size();
    std::map<std::string, std::set<std::string_view>> paths = {{"name", {""}}, {"parent", {""}}};
    for (const FlecsUses* uses : kept)
      paths[FoldCase(LastNameOfPath(uses->type))].insert(uses->type);
    for (const FlecsUses* uses : kept) {
      std::string& name = names.emplace_back(LastNameOfPath(uses->type));
      if (paths[FoldCase(name)].size() > 1) {
        name = uses->type;
        std::ranges::replace(name, '.', '_');
      }
      if (uses->is_relation && uses_by_type_.contains({uses->type, false})) name += "_pair";
    }
    names = MakeNamesUnique(std::move(names));
    names.erase(names.begin(), names.begin() + own_names);
    for (std::size_t i = 0; i < kept.size(); ++i) {
      if (names[i] == LastNameOfPath(kept[i]->type)) continue;
      source_.Warn(Concat("has several uses for the name of ", ShowText(kept[i]->type),
                          ", which became ", names[i]));
    }
    return names;
  }

  FlecsTable NameTable() const {
    FlecsTable table{{.name = "Name", .fields = {{"name", Type::text}, {"path", Type::text}}}};
    table.columns.emplace_back(Type::text);
    table.columns.emplace_back(Type::text);
    for (const FlecsEntry& entry : dump_.entities()) {
      table.owners.push_back(table.owners.size());
      table.columns[0].Append(Value(entry.name));
      table.columns[1].Append(Value(entry.path));
    }
    return table;
  }

  FlecsTable ParentTable() {
    FlecsTable table{{.name = "Parent", .fields = {{"parent", Type::entity}}}};
    std::vector<std::uint32_t> parents;
    std::vector<std::string_view> unresolved;
    for (std::uint32_t child = 0; child < ids_.size(); ++child) {
      const std::string_view path = dump_.entities()[child].parent;
      if (const auto parent = dump_.FindEntity(path)) {
        table.owners.push_back(child);
        parents.push_back(*parent);
      } else if (!path.empty()) {
        unresolved.push_back(path);
      }
    }
    WarnUnresolved(unresolved, "left out their children's Parent");
    table.columns.push_back(IdColumn(parents));
    return table;
  }

  ColumnBuffer IdColumn(std::span<const std::uint32_t> entities) const {
    ColumnBuffer column(Type::entity);
    column.Append(Vector{ids_.data(), nullptr, Type::entity}, entities);
    return column;
  }

  std::vector<FlecsField> FieldsOf(const FlecsUses& uses, std::string_view name) const {
    FlecsFields fields(dump_, uses.type, catalog_.FindComponent(name));
    for (std::uint32_t row = 0; row < uses.attachments.size(); ++row) {
      if (row % kBatchRows == 0) CheckInterrupt();
      const FlecsAttachment& attachment = *uses.attachments[row];
      if (!attachment.value) continue;
      if (attachment.target) fields.DeclareTarget(*attachment.target);
      fields.Add(row, *attachment.value);
    }
    return fields.Take();
  }

  FlecsTable TableOf(FlecsUses& uses, const std::string& name) {
    FlecsTable table{{.name = name}, std::move(uses.owners)};
    if (uses.is_relation) {
      table.schema.kind = ComponentKind::kRelation;
      table.schema.fields = {{"source", Type::entity}, {"target", Type::entity}};
      table.columns.push_back(IdColumn(table.owners));
      table.columns.push_back(IdColumn(uses.targets));
    }
    const std::vector<FlecsField> fields = FieldsOf(uses, name);
    std::vector<std::string> names = {"entity"};
    for (const Field& end : table.schema.fields) names.push_back(end.name);
    const std::size_t taken = names.size();
    for (const FlecsField& field : fields) names.push_back(field.name);
    names = MakeNamesUnique(std::move(names));
    for (std::size_t i = 0; i < fields.size(); ++i) AddField(table, fields[i], names[taken + i]);
    return table;
  }

  void AddField(FlecsTable& table, const FlecsField& field, const std::string& name) {
    const std::string full_name = Concat(table.schema.name, '.', name);
    const Field* existing = ExistingField(table.schema.name, name);
    const bool follows = existing != nullptr && SuitsFlecsField(dump_, field, existing->type);
    const Type type = follows ? existing->type : ChooseFlecsType(dump_, field);
    if (!follows && field.declared != Type::null && type != field.declared) {
      source_.Warn(Concat("has values of ", full_name, " that do not fit ",
                          to_string(field.declared), ", so it became ", to_string(type)));
    }
    if (existing == nullptr && field.declared == Type::null && type != Type::boolean) {
      guesses_.push_back(Concat(Abbreviate(full_name), ' ', to_string(type)));
    }
    FlecsColumn column = ConvertFlecsField(dump_, field, type, table.owners.size(), ids_);
    WarnUnresolved(column.unresolved, Concat("made ", full_name, " NULL there"));
    table.schema.fields.push_back({name, type});
    table.columns.push_back(std::move(column.values));
  }

  const Field* ExistingField(std::string_view table, std::string_view name) const {
    const Component* component = catalog_.FindComponent(table);
    const auto position = component == nullptr ? std::nullopt : FindField(*component, name);
    return position ? &component->fields[*position] : nullptr;
  }

  void RequireSameFields(const Component& schema) const {
    const auto kind = KindOfName(catalog_, schema.name);
    if (!kind) return;
    if (*kind != KindOf(schema)) {
      FailFlecsClash(schema.name, Concat("it is a ", KindName(schema), " in the file, and a ",
                                         KindName(*kind), " here"));
    }
    for (const Field& field : schema.fields) {
      const Field* existing = ExistingField(schema.name, field.name);
      if (existing != nullptr && existing->type == field.type) continue;
      FailFlecsClash(
          schema.name,
          Concat("its field ", field.name, " is ", to_string(field.type), " in the file, and ",
                 existing == nullptr ? "missing" : to_string(existing->type), " here"));
    }
  }

  void WarnOfGuesses() {
    if (guesses_.empty()) return;
    source_.Warn(Concat(
        "does not give all types, so these were guessed from the values: ", ListNames(guesses_),
        "; to settle them, create the components before the import, with fields "
        "such as v_0 and v_1 for an array v"));
  }

  // That is where Flecs keeps a singleton.
  void WarnOfDefinitionsWithData() {
    for (const FlecsEntry& definition : dump_.definitions()) {
      for (const FlecsAttachment& attachment : definition.attachments) {
        if (attachment.type.starts_with("flecs.")) continue;
        source_.Warn(Concat("has ", ShowText(attachment.type), " on the definition of ",
                            ShowText(definition.path), ", where it is left out"));
      }
    }
  }

  void WarnUnresolved(std::span<const std::string_view> references, std::string_view outcome) {
    if (references.empty()) return;
    source_.Warn(Concat(
        "refers ", references.size() == 1 ? "once" : Concat(references.size(), " times"),
        " to what is not among its entities, such as ", ShowText(references[0]), "; ", outcome));
  }

  SourceText& source_;
  const FlecsDump& dump_;
  const Catalog& catalog_;
  std::span<const Entity> ids_;
  std::vector<std::string> guesses_;
  std::deque<FlecsUses> uses_;  // in order of first use
  std::map<std::pair<std::string_view, bool>, FlecsUses*> uses_by_type_;
};

}  // namespace

std::vector<FlecsTable> MakeFlecsTables(SourceText& source, const FlecsDump& dump,
                                        const Catalog& catalog, std::span<const Entity> ids) {
  return FlecsTableMaker(source, dump, catalog, ids).Make();
}

}  // namespace entable::internal
