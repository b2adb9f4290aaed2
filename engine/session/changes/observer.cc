#include "engine/session/changes/observer.h"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"

namespace entable::internal {
namespace {

template <typename Visit>
void ForEachReplacedRow(const Mirror::TableCopy& table, std::size_t size, const Visit& visit) {
  ForListedAndLater(table.columns[0].differing, table.common(), size, [&](Selection rows) {
    for (std::size_t i = 0; i < rows.count; ++i) visit(rows[i]);
  });
}

}  // namespace

Observer::Observer(Session& session, FindSubject find, Tell tell, bool spells_labels)
    : Subscriber(session),
      find_(std::move(find)),
      tell_(std::move(tell)),
      spells_labels_(spells_labels),
      catalog_version_(session.catalog().version()),
      watch_(NewWatch(session)) {
  if (!watch_) return;
  watch_->mirror->Compare(session.state());
  watch_->mirror->Commit();
}

Touched Observer::interest() const {
  return watch_ && status() ? Touched{Touched::BitOf(watch_->component)} : Touched::All();
}

std::optional<Observer::Watch> Observer::NewWatch(Session& session) const {
  const std::optional<Subject> subject = find_(session);
  if (!subject) return std::nullopt;
  Watch watch{subject->component};
  Scan scan{.pattern = {.all = {subject->component}}};
  for (const FieldId field : subject->fields) {
    scan.columns.push_back({.kind = ScanColumn::Kind::kField, .field = field});
    watch.fields.push_back(session.catalog().field(field));
  }
  watch.mirror = std::make_unique<Mirror>(session.state(), scan);
  return watch;
}

std::shared_ptr<ResultData> Observer::EmptyResult(const std::optional<Watch>& watch) const {
  std::vector<Column> columns = {{"entity", Type::entity}};
  for (const Field& field : watch ? watch->fields : std::span<const Field>())
    columns.push_back(
        {field.name, spells_labels_ && field.enumeration != nullptr ? Type::text : field.type});
  return std::make_shared<ResultData>(std::move(columns));
}

void Observer::AppendRow(const Watch& watch, Entity id, absl::FunctionRef<Vector(std::size_t)> cell,
                         ResultData& result) const {
  result.rows.columns[0].AppendOne({&id, nullptr, Type::entity});
  for (std::size_t i = 0; i < watch.fields.size(); ++i) {
    ColumnBuffer& column = result.rows.columns[i + 1];
    const Vector value = cell(i);
    if (value.is_null(0)) {
      column.AppendNulls(1);
    } else if (column.type() == value.type) {
      column.AppendOne(value);
    } else {
      column.Append(Value(watch.fields[i].enumeration->labels[value.cells<std::int32_t>()[0]]));
    }
  }
  if (++result.rows.size % kBatchRows == 0) CheckInterrupt();
}

void Observer::Refresh(Session& session, const Touched& /*touched*/) {
  const State& state = session.state();
  const bool is_new_schema = catalog_version_ != state.catalog().version();
  std::optional<Watch> renewed = is_new_schema ? NewWatch(session) : std::nullopt;
  const std::optional<Watch>& watch = is_new_schema ? renewed : watch_;
  const auto changed =
      watch ? watch->mirror->Compare(state) : std::span<Mirror::TableCopy* const>();

  std::shared_ptr<ResultData> removed;
  Array<Entity> holders;  // that have left their rows
  const auto leave = [&](const Mirror::TableCopy& table, std::size_t row) {
    const Entity id = table.columns[0].cells.cells<Entity>()[row];
    if (watch && state.Has(id, watch->component)) return holders.push_back(id);
    if (removed == nullptr) removed = EmptyResult(watch_);
    AppendRow(
        *watch_, id, [&](std::size_t i) { return table.columns[i + 1].cells.RowVector(row); },
        *removed);
  };
  if (!is_new_schema) {
    for (const Mirror::TableCopy* table : changed)
      ForEachReplacedRow(*table, table->old_size(), [&](std::size_t row) { leave(*table, row); });
  } else if (watch_) {
    for (const Mirror::TableCopy& table : watch_->mirror->tables()) {
      for (std::size_t row = 0; row < table.old_size(); ++row) leave(table, row);
    }
  }
  std::ranges::sort(holders);
  std::shared_ptr<ResultData> added;
  for (const Mirror::TableCopy* table : changed) {
    ForEachReplacedRow(*table, table->size(), [&](std::size_t row) {
      const Entity id = table->table->IdAt(row);
      if (std::ranges::binary_search(holders, id)) return;
      if (added == nullptr) added = EmptyResult(watch);
      const auto cell = [&](std::size_t i) {
        return table->table->column(table->columns[i + 1].position).RowVector(row);
      };
      AppendRow(*watch, id, cell, *added);
    });
  }
  const bool has_news = added != nullptr || removed != nullptr;
  if (has_news && added == nullptr) added = EmptyResult(watch);
  if (has_news && removed == nullptr) removed = EmptyResult(watch_);

  if (watch) watch->mirror->Commit();
  if (is_new_schema) watch_ = std::move(renewed);
  catalog_version_ = state.catalog().version();
  NoteSuccess();
  if (has_news) BlameHost("the callback", [&] { tell_(added, removed); });
}

std::shared_ptr<Subscriber> Observe(Session& session, Observer::FindSubject find,
                                    Observer::Tell tell, bool spells_labels) {
  // A loop's pages change without taking new versions.
  session.RequireNoCallback();
  auto observer =
      std::make_shared<Observer>(session, std::move(find), std::move(tell), spells_labels);
  session.subscriptions().Add(observer);
  return observer;
}

std::shared_ptr<Subscriber> ObserveByName(Session& session, std::string_view name,
                                          OnChange on_change) {
  if (!on_change) Fail(ErrorCode::misuse, "an observer needs a callback");
  const auto find = [name =
                         std::string(name)](Session& observed) -> std::optional<Observer::Subject> {
    const Component* component = observed.catalog().FindComponent(name);
    if (component == nullptr || component->kind != ComponentKind::kComponent) return std::nullopt;
    Observer::Subject subject{component->id};
    for (std::uint32_t i = 0; i < component->fields.size(); ++i)
      subject.fields.push_back({component->id, i});
    return subject;
  };
  if (!find(session)) {
    if (session.catalog().HasName(name))
      Fail(ErrorCode::invalid_argument, Concat(name, " is not a component"), {},
           "subscribe to a query of it");
    FailUnknown(session.catalog(), ast::ObjectKind::kComponent,
                {Abbreviate(name.substr(0, FindInvalidUtf8(name)))});
  }
  const auto tell = [on_change = std::move(on_change)](const ResultPtr& added,
                                                       const ResultPtr& removed) {
    on_change(ResultAccess::Wrap(added), ResultAccess::Wrap(removed));
  };
  return Observe(session, find, tell, /*spells_labels=*/true);
}

}  // namespace entable::internal
