#include <algorithm>
#include <optional>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/conflicts.h"
#include "planner/bind/expressions.h"
#include "planner/bind/from.h"
#include "planner/bind/precision.h"
#include "planner/bind/queries.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/writes.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

// Where a column of the source goes: to a field, or without one to Write::id.
struct Slot {
  std::optional<FieldRef> target;
  Span span;
  // For the first leaf of a composite, how many it has here; 0 for the others.
  std::size_t width = 1;
};

const Field& FieldOf(const Slot& slot) {
  static const Field kEntity = {std::string(kEntityName), Type::entity};
  return slot.target ? slot.target->field() : kEntity;
}

// Makes one composite of the slots from `first` on.
void Gather(std::vector<Slot>& slots, std::size_t first) {
  for (std::size_t i = first; i < slots.size(); ++i)
    slots[i].width = i == first ? slots.size() - i : 0;
}

void CheckValueCount(std::size_t values, std::span<const Slot> slots, bool listed, Span span) {
  if (values == slots.size() || (values < slots.size() && !listed && slots[values].width > 0))
    return;
  std::vector<std::string> names;
  for (const Slot& slot : slots) names.push_back(FieldOf(slot).name);
  Fail(ErrorCode::invalid_statement,
       Concat("INSERT has ", CountOf(values, "value"), " for ", CountOf(slots.size(), "field")),
       span,
       names.empty() ? "write DEFAULT VALUES, or list (entity) to add to entities that exist"
                     : Concat("the fields are ", ListNames(names)));
}

// A row of `width` leaves fills one composite, or else plain fields. It starts at slots[0].
void RequireAligned(std::span<const Slot> slots, std::size_t width, Span span) {
  if (width == 1 || slots.empty() || slots[0].width == width) return;
  const std::span<const Slot> filled = slots.first(std::min(width, slots.size()));
  if (std::ranges::all_of(filled, [](const Slot& slot) { return slot.width == 1; })) return;
  const std::string_view name = FieldOf(slots[0]).name;
  const bool is_whole = slots[0].width > 1;
  RequireLeafCount(is_whole ? PathHead(name) : name, is_whole ? slots[0].width : 1, width, span);
}

class Insertion {
 public:
  Insertion(Binding& binding, const ast::Pattern& target, bool allows_optional, Span span)
      : binding_(binding), write_{.span = span} {
    RequireWritable(binding, target);
    const Component* table = TableOf(binding, target);
    if (table == nullptr) {
      additions_ = BindAdditions(binding, target.terms, allows_optional ? "COPY" : "INSERT",
                                 allows_optional);
      return;
    }
    if (table->kind == ComponentKind::kSingleton) {
      Fail(ErrorCode::invalid_statement,
           Concat(table->name, " is a singleton, which always has one row"), target.span,
           Concat("write UPDATE ", table->name, " SET ..."));
    }
    write_.table = table->id;
    additions_.members.push_back({table});
    for (const ast::Assignment& value : target.terms[0].values) {
      additions_.values.push_back({ResolveWrittenField(binding, additions_.members, value.target),
                                   value.value, value.target.span});
    }
  }

  Insertion(Binding& binding, const Component& component, Span span)
      : binding_(binding), write_{.span = span}, additions_{.members = {{&component}}} {}

  Write& write() { return write_; }
  const Members& members() const { return additions_.members; }

  // Without a list: the fields in order, but for those that the statement's terms give a value.
  std::vector<Slot> Slots(ast::List<ast::FieldName> listed) const {
    std::vector<Slot> slots;
    for (const ast::FieldName& name : listed) {
      if (!write_.table && name.qualifier.empty() && SameName(name.field.text, kEntityName)) {
        slots.push_back({.span = name.span});
        continue;
      }
      const FieldRun run = ResolveWrittenField(binding_, members(), name);
      for (std::uint32_t i = run.range.first; i < run.range.end(); ++i)
        slots.push_back({FieldRef{run.component, i}, name.span});
      Gather(slots, slots.size() - run.range.count);
    }
    if (!listed.empty()) return slots;
    for (const Member& member : members()) {
      for (std::uint32_t i = 0; i < member.component->fields.size();) {
        const std::size_t first = slots.size();
        for (const std::uint32_t end = WholeField(*member.component, i).end(); i < end; ++i) {
          const FieldRef field = {member.component, i};
          const auto gives_it = [&](const TermValue& value) {
            return value.bundle == nullptr && value.Gives(field);
          };
          if (std::ranges::none_of(additions_.values, gives_it))
            slots.push_back({field, write_.span});
        }
        Gather(slots, first);
      }
    }
    return slots;
  }

  void Feed(const Slot& slot, const NamedColumn& column) {
    ExprPtr value = ConvertForStore(binding_, binding_.Read(column.id, column.span), FieldOf(slot),
                                    column.is_literal);
    if (slot.target) {
      binding_.Use(slot.target->id());
      Assign(write_.assignments, *slot.target, std::move(value), slot.span);
      return;
    }
    if (write_.id != nullptr)
      Fail(ErrorCode::invalid_statement, "entity is listed twice", slot.span);
    write_.id = std::move(value);
  }

  // Each cell goes straight to its field's type, never through one common to its column.
  BoundQuery BindRows(const ast::Values& values, std::span<const Slot> slots, bool listed) {
    Scope scope(binding_, nullptr, {"VALUES"});
    Values node;
    node.rows.reserve(values.rows.size());
    for (const ast::Row& row : values.rows) {
      const std::size_t count = node.rows.emplace_back(BindCells(scope, row, slots)).size();
      CheckValueCount(count, slots, listed, row.span);
      if (count == node.rows[0].size()) continue;
      Fail(ErrorCode::invalid_statement,
           Concat("this row has ", CountOf(count, "value"), ", but the first has ",
                  node.rows[0].size()),
           row.span);
    }
    BoundQuery query;
    for (std::size_t i = 0; i < node.rows[0].size(); ++i) {
      const Field& field = FieldOf(slots[i]);
      const Span span = values.rows.size() == 1 ? node.rows[0][i]->span : slots[i].span;
      query.columns.push_back(
          {field.name, binding_.AddColumn(field.name, field.type, field.enumeration), span});
    }
    node.columns = IdsOf(query.columns);
    query.plan = binding_.NewPlan(std::move(node));
    if (scope.shared.empty()) return query;
    query.plan = binding_.NewPlan(Join{JoinKind::kInner, JoinMethod::kLateral},
                                  ProjectShared(binding_, MakeSingleRow(), TakeShared(scope)),
                                  std::move(query.plan));
    return query;
  }

  // Gives the fields that nothing feeds their values, and adds the checks.
  void Complete(PlanPtr source) {
    Scope scope(binding_, nullptr, {"a pattern"});
    AssignTermValues(scope, additions_, write_);
    write_.source = ProjectShared(binding_, std::move(source), TakeShared(scope));
    AssignStartingValues(binding_, additions_, write_);
    for (const Member& member : members()) {
      if (!member.optional && !write_.table) write_.add.push_back(member.component->id);
    }
    AddChecks(binding_, members(), write_);
  }

  void Submit() { binding_.plan().writes.push_back(std::move(write_)); }

 private:
  // One for each leaf. NULL or DEFAULT stands for a whole composite, unless each leaf has an item.
  // Those that have no slot are nullptr.
  std::vector<ExprPtr> BindCells(Scope& scope, const ast::Row& row, std::span<const Slot> slots) {
    std::vector<ExprPtr> cells;
    cells.reserve(row.items.size());
    for (const ast::Expr* item : row.items) {
      const std::span<const Slot> rest = slots.subspan(std::min(cells.size(), slots.size()));
      if (rest.empty()) {
        cells.emplace_back();
        continue;
      }
      const std::size_t whole =
          row.items.size() == slots.size() ? 1 : std::max<std::size_t>(rest[0].width, 1);
      if (rest[0].target && std::holds_alternative<ast::Default>(item->node)) {
        for (const Slot& slot : rest.first(whole))
          cells.push_back(BindDefault(binding_, *slot.target, additions_.values, item->span));
        continue;
      }
      const ExprPtr value = BindValue(scope, *item);
      const bool is_null = !IsRow(value) && value->type == Type::null;
      const std::size_t width = is_null ? whole : Leaves(value).size();
      RequireAligned(rest, width, value->span);
      for (std::size_t i = 0; i < width; ++i) {
        cells.push_back(i >= rest.size() ? nullptr
                                         : ConvertForStore(binding_, Leaves(value)[is_null ? 0 : i],
                                                           FieldOf(rest[i])));
      }
    }
    return cells;
  }

  Binding& binding_;
  Write write_;
  Additions additions_;
};

const ast::Values* PlainValues(const ast::Query& query) {
  const bool is_plain = query.with.tables.empty() && query.order_by.empty() &&
                        query.limit == nullptr && query.offset == nullptr;
  return is_plain ? std::get_if<ast::Values>(&query.body) : nullptr;
}

PlanPtr BindInsertSource(Binding& binding, const ast::Insert& insert, Insertion& insertion) {
  const std::vector<Slot> slots = insertion.Slots(insert.fields);
  if (insert.source == nullptr) return MakeSingleRow();
  const bool listed = !insert.fields.empty();
  BoundQuery rows;
  if (const ast::Values* values = PlainValues(*insert.source)) {
    rows = insertion.BindRows(*values, slots, listed);
  } else {
    rows = BindOperandQuery(binding, nullptr, *insert.source);
    for (std::size_t i = 0; i < std::min(rows.columns.size(), slots.size()); ++i)
      RequireAligned(std::span(slots).subspan(i), rows.columns[i].width, rows.columns[i].span);
    CheckValueCount(rows.columns.size(), slots, listed, insert.source->span);
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      if (IsInteger(FieldOf(slots[i]).type) && FieldOf(slots[i]).enumeration == nullptr)
        WidenForInteger(binding, *rows.plan, rows.columns[i].id);
    }
  }
  for (std::size_t i = 0; i < rows.columns.size(); ++i) insertion.Feed(slots[i], rows.columns[i]);
  return std::move(rows.plan);
}

// True where the file says that the entity has `component`, or else fills one of its cells.
ExprPtr PresenceIn(Binding& binding, const Component& component, std::span<const Slot> slots,
                   const BoundQuery& file, std::span<const std::size_t> feeds,
                   std::size_t own_target) {
  std::vector<ExprPtr> filled;
  ExprPtr stated;
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    if (feeds[i] == own_target) stated = binding.Read(file.columns[i].id);
    if (feeds[i] >= slots.size()) continue;
    const std::optional<FieldRef>& target = slots[feeds[i]].target;
    if (!target || target->component != &component) continue;
    filled.push_back(Apply(binding, "is not null", {}, binding.Read(file.columns[i].id)));
  }
  ExprPtr any_filled = filled.empty() ? MakeBool(false) : MakeOr(std::move(filled));
  if (stated == nullptr) return any_filled;
  stated = Expect(binding, std::move(stated), Type::boolean, component.name);
  return MakeExpr(ExprKind::kCoalesce, Type::boolean, {std::move(stated), std::move(any_filled)});
}

}  // namespace

BoundQuery BindInsert(Binding& binding, const ast::Insert& insert, Span span) {
  Insertion insertion(binding, insert.target, false, span);
  insertion.Complete(BindInsertSource(binding, insert, insertion));
  Write& write = insertion.write();

  Scope scope(binding, nullptr);
  if (insert.on_conflict != nullptr || !insert.returning.empty()) {
    Source& target = scope.AddSource();
    target.name = insert.alias.text;
    target.has_alias = !insert.alias.empty();
    target.has_entity = !write.table;
  }
  if (insert.on_conflict != nullptr) {
    BindOnConflict(scope, *insert.on_conflict, insertion.members(), write);
  }
  BoundQuery returning;
  if (!insert.returning.empty()) {
    returning = BindReturning(scope, insert.returning, insertion.members(), write,
                              [](const Expr& column) { return column.column; });
  }
  insertion.Submit();
  return returning;
}

std::vector<CopyTarget> ListCopyTargets(Binding& binding, const ast::CopyFrom& copy) {
  const Insertion insertion(binding, copy.target, true, copy.target.span);
  std::vector<CopyTarget> targets;
  for (const Slot& slot : insertion.Slots(copy.fields)) {
    const Field& field = FieldOf(slot);
    const bool is_spelled = field.enumeration != nullptr || field.type == Type::blob;
    targets.push_back({slot.target ? slot.target->component->name : "", field.name,
                       is_spelled ? Type::text : field.type});
  }
  for (const Member& member : insertion.members()) {
    if (member.optional) targets.push_back({member.component->name, "", Type::boolean});
  }
  return targets;
}

void BindCopy(Binding& binding, const ast::CopyFrom& copy,
              std::shared_ptr<const ExternalTable> table, std::span<const std::size_t> feeds) {
  Insertion insertion(binding, copy.target, true, copy.target.span);
  const std::vector<Slot> slots = insertion.Slots(copy.fields);
  BoundQuery file = ScanExternalTable(binding, std::move(table), copy.path->span);
  for (std::size_t i = 0; i < feeds.size(); ++i) {
    file.columns[i].is_literal = true;  // a file has no other way to write an entity or bytes
    if (feeds[i] < slots.size()) insertion.Feed(slots[feeds[i]], file.columns[i]);
  }
  std::size_t own_target = slots.size();
  for (const Member& member : insertion.members()) {
    if (!member.optional) continue;
    insertion.write().add_if.push_back(
        {member.component->id,
         PresenceIn(binding, *member.component, slots, file, feeds, own_target++)});
  }
  insertion.Complete(std::move(file.plan));
  insertion.Submit();
}

void BindInsertOfTable(Binding& binding, const Component& component,
                       std::shared_ptr<const ExternalTable> table, Span span) {
  Insertion insertion(binding, component, span);
  const std::vector<Slot> slots = insertion.Slots({});
  BoundQuery rows = ScanExternalTable(binding, std::move(table), span);
  CheckValueCount(rows.columns.size(), slots, false, span);
  for (std::size_t i = 0; i < rows.columns.size(); ++i) insertion.Feed(slots[i], rows.columns[i]);
  insertion.Complete(std::move(rows.plan));
  insertion.Submit();
}

}  // namespace entable::internal::binder
