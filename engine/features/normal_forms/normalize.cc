#include "engine/features/normal_forms/normalize.h"

#include <algorithm>
#include <utility>

#include "common/cell_text.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/features/normal_forms/shared_values.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/dependents.h"
#include "engine/session/statements/field_mentions.h"
#include "storage/schema/user_types.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

class Normalizer {
 public:
  using Kind = Normalization::Kind;

  Normalizer(Session& session, const Normalization& job)
      : session_(session),
        store_(session.store()),
        before_(session.state()),
        job_(job),
        from_(job.from),
        first_moved_(job.kind == Kind::kToLinkEnd ? 1 : 0),
        new_positions_(from_.fields.size(), kNoRow),
        values_(before_, from_.id, job.fields) {
    for (std::size_t i = 0; i < moved().size(); ++i) new_positions_[moved()[i]] = i;
  }

  std::size_t Run() {
    const Dependent itself{KindOf(from_), from_.name};
    std::vector<Dependent> dependents = FindDependents(session_, itself);
    RefuseUsersOfMovedFields(dependents);
    if (!from_.checks_sql.empty() && FindUses(session_, itself)) dependents.push_back(itself);
    into_ = store_.CreateComponent(NewComponent());
    const std::size_t count = job_.kind == Kind::kSplit ? Split() : Share();
    CheckInterrupt();
    MoveChecks();
    MoveIndexes();
    for (auto position = static_cast<std::uint32_t>(from_.fields.size()); position-- > 0;) {
      if (Moves(position)) store_.DropField({from_.id, position});
    }
    store_.DissolveBrokenComposites(from_.id);
    // Checked without the reference too, which may take the name of a field that has gone.
    RequireStillValid(session_, dependents);
    if (job_.kind == Kind::kShare) {
      AddReference();
      RequireStillValid(session_, dependents);
    }
    return count;
  }

 private:
  std::span<const std::uint32_t> moved() const {
    return std::span(job_.fields).subspan(first_moved_);
  }
  bool Moves(std::uint32_t position) const { return new_positions_[position] != kNoRow; }

  Component NewComponent() const {
    Component into{.name = job_.into, .tracked = from_.tracked};
    if (session_.tuning().sparse_by_default) into.storage = StorageKind::kSparse;
    if (job_.kind == Kind::kSplit) into.storage = from_.storage;
    for (const std::uint32_t position : moved()) {
      const Field& field = into.fields.emplace_back(from_.fields[position]);
      if (job_.kind != Kind::kSplit && field.on_delete == DeleteRule::kCascade) {
        Fail(ErrorCode::dependency,
             Concat("ON DELETE CASCADE of ", from_.name, '.', field.name,
                    " would destroy another entity once the field is shared"),
             {}, "leave that field out");
      }
    }
    MatchComposites(store_.catalog(), into.fields);
    return into;
  }

  std::size_t Split() {
    Array<std::uint32_t> rows;
    Array<Entity> ids;
    for (std::uint32_t row = 0; row < values_.ids.size(); ++row) {
      if (values_.AllNull(row)) continue;
      rows.push_back(row);
      ids.push_back(values_.ids[row]);
    }
    Give(ids, rows);
    return ids.size();
  }

  std::size_t Share() {
    const SharedValues shared = ShareValues(values_, job_.determinant_count);
    if (shared.conflict) FailConflict(*shared.conflict);
    if (job_.kind == Kind::kShare) return SpawnShared(shared);
    ColumnBuffer ends(Type::entity);
    const Vector ids = ends.Gather(values_.columns[0].view(), shared.first_rows);
    Give({ids.cells<Entity>(), ends.size()}, shared.first_rows);
    return ends.size();
  }

  // Rows with nothing but NULLs get a NULL reference, through which they read the same.
  std::size_t SpawnShared(const SharedValues& shared) {
    Array<std::uint32_t> rows;
    Array<std::uint32_t> spawned_of_group;
    for (const std::uint32_t row : shared.first_rows) {
      spawned_of_group.push_back(values_.AllNull(row) ? kNoRow : rows.size());
      if (spawned_of_group.back() != kNoRow) rows.push_back(row);
    }
    Array<Entity> ids;
    ids.resize(rows.size());
    ChangePlan plan = PlanOfAdding(ChangePlan::Kind::kInsert);
    WriteTransaction transaction(store_);
    transaction.Insert(plan, MovedValues(rows), ids);
    transaction.Commit();
    IndexSchema key{.component = into_, .unique = true, .origin = IndexSchema::Origin::kUnique};
    for (std::uint32_t i = 0; i < job_.determinant_count; ++i) key.keys.push_back({i});
    store_.CreateIndex(std::move(key));

    Array<std::uint32_t> spawned_of_row;
    for (const std::uint32_t group : shared.groups)
      spawned_of_row.push_back(spawned_of_group[group]);
    references_.GatherOrNull({ids.data(), nullptr, Type::entity}, spawned_of_row);
    return ids.size();
  }

  ChangePlan PlanOfAdding(ChangePlan::Kind kind) const {
    ChangePlan::Spec spec{.kind = kind, .add = {into_}};
    for (std::uint32_t i = 0; i < moved().size(); ++i) spec.fields.push_back({{into_, i}});
    return {store_.state(), std::move(spec)};
  }

  // Good until the next call.
  std::vector<Vector> MovedValues(std::span<const std::uint32_t> rows) {
    written_.clear();
    std::vector<Vector> moved_values;
    for (std::uint32_t i = 0; i < moved().size(); ++i) {
      const Vector values = values_.columns[first_moved_ + i].view();
      CheckInterrupt();
      moved_values.push_back(written_.emplace_back(values.type).Gather(values, rows));
    }
    return moved_values;
  }

  void Update(ChangePlan plan, std::span<const Entity> ids, std::span<const Vector> values) {
    WriteTransaction transaction(store_);
    transaction.Update(plan, ids, values);
    transaction.Commit();
  }

  // Gives each entity the new component, with the values of its element of `rows`.
  void Give(std::span<const Entity> ids, std::span<const std::uint32_t> rows) {
    Update(PlanOfAdding(ChangePlan::Kind::kUpdate), ids, MovedValues(rows));
  }

  // RESTRICT, since destroying a shared entity would take values from all who refer to it.
  void AddReference() {
    const FieldId field = store_.AddField(
        from_.id, {.name = job_.into, .type = Type::entity, .on_delete = DeleteRule::kRestrict});
    ChangePlan::Spec spec{.fields = {{field}}};
    if (from_.kind == ComponentKind::kRelation) spec.table = from_.id;
    const Vector references = references_.view();
    Update({store_.state(), std::move(spec)}, values_.ids, {&references, 1});
    const auto is_required = [&](std::uint32_t position) {
      return from_.fields[position].not_null;
    };
    if (std::ranges::any_of(moved(), is_required)) store_.SetNotNull(field);
  }

  void MoveChecks() {
    std::vector<std::string> kept;
    std::vector<std::string> taken;
    for (const std::string& check : from_.checks_sql) {
      bool reads_moved = false;
      bool reads_kept = false;
      for (std::uint32_t position = 0; position < from_.fields.size(); ++position) {
        if (FindFieldMentions(check, from_, from_.fields[position].name).empty()) continue;
        (Moves(position) ? reads_moved : reads_kept) = true;
      }
      if (reads_moved && reads_kept) {
        Fail(ErrorCode::dependency,
             Concat("CHECK (", check, ") reads both fields that would move and fields that stay"),
             {}, "move all of its fields, or none");
      }
      (reads_moved ? taken : kept).push_back(check);
    }
    store_.SetChecks(from_.id, std::move(kept));
    store_.SetChecks(into_, std::move(taken));
    const Dependent into{ast::ObjectKind::kComponent, job_.into};
    RequireStillValid(session_, {&into, 1});
  }

  void MoveIndexes() {
    const auto moves = [&](const IndexKey& key) { return Moves(key.field); };
    for (const IndexId id : before_.catalog().IndexesOf(from_.id)) {
      IndexSchema index = before_.catalog().index(id);
      if (index.origin == IndexSchema::Origin::kImplicit ||
          std::ranges::none_of(index.keys, moves)) {
        continue;
      }
      const bool moves_whole = std::ranges::all_of(index.keys, moves);
      if (!moves_whole || (index.unique && job_.kind != Kind::kSplit)) {
        Fail(ErrorCode::dependency,
             Concat("index ", index.name,
                    moves_whole ? " could not keep the rows unique once its fields are shared"
                                : " has both fields that would move and fields that stay"),
             {}, Concat("leave its fields out, or DROP INDEX ", index.name, " first"));
      }
      store_.DropIndex(id);
      index.component = into_;
      for (IndexKey& key : index.keys) key.field = new_positions_[key.field];
      store_.CreateIndex(std::move(index));
    }
  }

  // A * or an INSERT without a list of fields might still bind afterwards, but to other fields.
  void RefuseUsersOfMovedFields(std::span<const Dependent> dependents) {
    for (const Dependent& dependent : dependents) {
      const Dependencies& uses = dependent.uses;
      for (const std::uint32_t position : moved()) {
        const FieldId field{from_.id, position};
        if (!uses.fields.contains(field) && !uses.defaulted.contains(field)) continue;
        Fail(ErrorCode::dependency,
             Concat("the change would break ", Describe(dependent), ", which uses ", from_.name,
                    '.', from_.fields[position].name),
             {}, Concat("drop ", Describe(dependent), " first, and create it again afterwards"));
      }
    }
  }

  [[noreturn]] void FailConflict(const SharedValues::Conflict& conflict) const {
    const auto cell = [&](std::size_t column, std::uint32_t row) {
      return Concat(from_.fields[job_.fields[column]].name, " = ",
                    DescribeCell(from_.fields[job_.fields[column]],
                                 values_.columns[column].view().ValueAt(row)));
    };
    std::vector<std::string> shared;
    for (std::size_t i = 0; i < job_.determinant_count; ++i)
      shared.push_back(cell(i, conflict.row));
    Fail(ErrorCode::constraint,
         Concat("the dependency does not hold: with ", JoinStrings(shared, ", "), ", ",
                NameOfRow(conflict.first_row), " has ", cell(conflict.column, conflict.first_row),
                " but ", NameOfRow(conflict.row), " has ", cell(conflict.column, conflict.row)),
         {}, "correct one of the two, or leave that field out");
  }

  std::string NameOfRow(std::uint32_t row) const {
    const Entity id = values_.ids[row];
    if (from_.kind != ComponentKind::kRelation) return to_string(id);
    return Concat("the link from ", to_string(before_.ValueOf(id, {from_.id, kSourceField})),
                  " to ", to_string(before_.ValueOf(id, {from_.id, kTargetField})));
  }

  Session& session_;
  Store& store_;
  const State before_;  // owns the texts that values_ borrows
  const Normalization& job_;
  const Component& from_;
  std::size_t first_moved_;                   // among job_.fields
  std::vector<std::uint32_t> new_positions_;  // by old position; kNoRow for a field that stays
  FieldValues values_;
  ComponentId into_{};
  std::vector<ColumnBuffer> written_;
  ColumnBuffer references_{Type::entity};
};

}  // namespace

std::size_t Normalize(Session& session, const Normalization& normalization) {
  return Atomically(session.store(), [&] { return Normalizer(session, normalization).Run(); });
}

}  // namespace entable::internal
