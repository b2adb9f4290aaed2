#include "engine/session/statements/alter_field.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/exhaustion.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/creation_order.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/sys/schema_sql.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

class TypeChange {
 public:
  TypeChange(const Request& request, const Component& component, const ast::AlterField& alter)
      : request_(request),
        store_(request.session.store()),
        before_(component),
        alter_(alter),
        old_(RequireWholeField(component, alter.name)),
        name_(component.fields[old_.first].name.substr(0, alter.name.text.size())),
        type_(ResolveType(store_.catalog(), alter.type)),
        leaves_(LeavesOf(store_.catalog(), name_, type_)) {}

  void Run() {
    for (std::uint32_t i = 0; i < leaves_.size(); ++i) InheritRules(i);
    const std::vector<IndexSchema> indexes = IndexesOverOldLeaves();
    store_.SetChecks(before_.id, {});
    if (std::ranges::count(leaves_, DeleteRule::kKeep, &Field::on_delete) == 0) {
      FillField(request_, before_, name_, ValueSql(), ValueSpan());  // an ENTITY stays one
    } else {
      ReplaceColumns();
    }
    for (const IndexSchema& index : indexes) {
      if (store_.catalog().FindIndex(index.name) == nullptr) store_.CreateIndex(index);
    }
    RequireFittingDefaults();
    store_.SetChecks(before_.id, before_.checks_sql);
    request_.session.checks().Verify(before_.id, store_.state().IdsWith(before_.id));
  }

 private:
  // The old leaf of the same name, or else in the same place.
  std::optional<std::uint32_t> Predecessor(std::uint32_t leaf) const {
    if (const auto same = FindField(before_, leaves_[leaf].name); same && old_.Contains(*same))
      return same;
    return leaves_.size() == old_.count ? std::optional(old_.first + leaf) : std::nullopt;
  }

  void InheritRules(std::uint32_t leaf) {
    const std::optional<std::uint32_t> position = Predecessor(leaf);
    if (!position) return;
    const Field& old = before_.fields[*position];
    Field& field = leaves_[leaf];
    field.not_null = old.not_null;
    field.default_sql = old.default_sql;
    if (field.type == Type::entity && field.composite.empty()) field.on_delete = old.on_delete;
  }

  // With the keys that they will have.
  std::vector<IndexSchema> IndexesOverOldLeaves() const {
    std::vector<IndexSchema> indexes;
    const auto is_old = [&](const IndexKey& key) { return old_.Contains(key.field); };
    for (const IndexId id : store_.catalog().IndexesOf(before_.id)) {
      IndexSchema index = store_.catalog().index(id);
      if (index.origin == IndexSchema::Origin::kImplicit ||
          std::ranges::none_of(index.keys, is_old))
        continue;
      for (IndexKey& key : index.keys) key.field = NewPosition(key.field, index);
      indexes.push_back(std::move(index));
    }
    return indexes;
  }

  std::uint32_t NewPosition(std::uint32_t position, const IndexSchema& index) const {
    if (position < old_.first) return position;
    if (position >= old_.end()) return position - old_.count + leaves_.size();
    for (std::uint32_t leaf = 0; leaf < leaves_.size(); ++leaf) {
      if (Predecessor(leaf) == position) return old_.first + leaf;
    }
    Fail(ErrorCode::dependency,
         Concat("index ", index.name, " needs ", before_.fields[position].name,
                ", which the new type lacks"),
         alter_.type.name.span, "drop that first");
  }

  std::string ValueSql() const {
    if (alter_.value != nullptr) return request_.Text(alter_.value->span);
    return Concat("CAST(", quote_name(name_), " AS ", TypeSql(type_), ')');
  }
  Span ValueSpan() const {
    return alter_.value != nullptr ? alter_.value->span : alter_.type.name.span;
  }

  void ReplaceColumns() {
    std::string draft = Concat("the new ", name_);
    while (FindFields(before_, draft).count > 0) draft += '_';
    for (std::uint32_t i = 0; i < leaves_.size(); ++i) {
      Field field = leaves_[i];
      field.name.replace(0, name_.size(), draft);
      store_.InsertField({before_.id, old_.end() + i}, std::move(field));
    }
    FillField(request_, before_, draft, ValueSql(), ValueSpan());
    for (std::uint32_t i = old_.end(); i-- > old_.first;) store_.DropField({before_.id, i});
    for (std::uint32_t i = 0; i < leaves_.size(); ++i) {
      store_.RenameField({before_.id, old_.first + i}, leaves_[i].name);
      if (leaves_[i].not_null) store_.SetNotNull({before_.id, old_.first + i});
    }
  }

  void RequireFittingDefaults() const {
    try {
      RebindComponent(request_.Binding(),
                      {.id = before_.id, .name = before_.name, .fields = leaves_});
    } catch (Failure& failure) {
      RethrowIfExhausted(failure);
      failure.hint = Concat("ALTER COLUMN ", name_, " DROP DEFAULT first");
      throw;
    }
  }

  const Request& request_;
  Store& store_;
  const Component& before_;
  const ast::AlterField& alter_;
  FieldRange old_;
  std::string name_;
  DeclaredType type_;
  std::vector<Field> leaves_;
};

void SetDefaults(const Request& request, const Component& component, const ast::AlterField& alter) {
  const FieldRange range = RequireFields(component, alter.name);
  std::vector<std::string> defaults(range.count);
  if (alter.value != nullptr) {
    defaults =
        SplitDefault(request.Binding(), request.parsed, component, alter.name.text, *alter.value);
  }
  for (std::uint32_t i = 0; i < range.count; ++i)
    request.session.store().SetDefault({component.id, range.first + i}, std::move(defaults[i]));
  if (alter.value != nullptr)
    At(alter.value->span, [&] { RequireCreatable(request.session, component); });
}

void SetRequired(Store& store, FieldId id) {
  const Field& field = store.catalog().field(id);
  if (field.on_delete == DeleteRule::kSetNull) {
    Fail(ErrorCode::invalid_statement,
         Concat(field.name, " cannot be both NOT NULL and ON DELETE SET NULL"));
  }
  store.SetNotNull(id);
}

void SetOptional(Store& store, FieldId id) {
  const Catalog& catalog = store.catalog();
  if (const IndexSchema* key = FindPrimaryKeyWith(catalog, id)) {
    Fail(ErrorCode::dependency,
         Concat(catalog.field(id).name, " is in the primary key, so it cannot be NULL"), {},
         Concat("DROP INDEX ", key->name, " first"));
  }
  store.DropNotNull(id);
}

}  // namespace

void AlterField(const Request& request, const Component& component, const ast::AlterField& alter) {
  using enum ast::AlterField::Action;
  const FieldRange range = RequireFields(component, alter.name);
  if (IsLinkEnd(component, range.first))
    Fail(ErrorCode::invalid_statement, "the two ends of a link cannot be altered", alter.name.span);
  At(alter.name.span, [&] {
    if (alter.action == kType) return TypeChange(request, component, alter).Run();
    if (alter.action == kSetDefault || alter.action == kDropDefault)
      return SetDefaults(request, component, alter);
    const auto set = alter.action == kSetNotNull ? SetRequired : SetOptional;
    for (std::uint32_t i = range.first; i < range.end(); ++i)
      set(request.session.store(), {component.id, i});
  });
}

void FillField(const Request& request, const Component& component, std::string_view field,
               std::string_view value_sql, Span span) {
  const std::string sql =
      Concat("UPDATE ", quote_name(component.name), " SET ", quote_name(field), " = ", value_sql);
  try {
    const ParsedStatement update = ScriptReader(sql).Next().value();
    request.Run(BindStatement(request.Binding(), update, *update));
  } catch (Failure& failure) {
    failure.span = span;
    throw;
  }
}

}  // namespace entable::internal
