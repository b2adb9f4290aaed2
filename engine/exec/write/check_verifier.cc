#include "engine/exec/write/check_verifier.h"

#include <algorithm>
#include <string>

#include "common/cell_text.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/exec/batches.h"
#include "engine/functions/simd.h"

namespace entable::internal {

std::vector<ColumnId> ColumnsOf(std::span<const FetchedField> fields) {
  std::vector<ColumnId> columns;
  columns.reserve(fields.size());
  for (const FetchedField& field : fields) columns.push_back(field.id);
  return columns;
}

CheckVerifier::CheckVerifier(const Check& check, const Scope& scope)
    : check_(check),
      layout_(ColumnsOf(check.fields)),
      fetcher_(scope.execution().state->catalog(), check.fields),
      evaluator_(scope, layout_) {
  evaluator_.Add(*check.predicate);
}

void CheckVerifier::Verify(const State& state, std::span<const Entity> ids) {
  for (std::size_t morsel = 0; morsel < MorselsFor(ids.size()); ++morsel) {
    CheckInterrupt();
    const std::span batch = ids.subspan(morsel * kBatchRows, RowsInMorsel(morsel, ids.size()));
    present_.resize(batch.size());
    state.Has(batch, check_.component, present_.data());
    VerifyBatch(state, batch, fetcher_.FetchAll(state, batch), present_.data());
  }
}

void CheckVerifier::VerifyPage(const State& state, const Archetype& archetype, std::size_t page,
                               const Bool* rows) {
  if (!archetype.Has(check_.component)) return;
  const Table& table = archetype.table();
  lent_.clear();
  for (const FetchedField& fetched : check_.fields) {
    lent_.push_back(table.column(archetype.ColumnOf(fetched.field)).PageVector(page));
  }
  const std::span ids(table.ids().PageVector(page).cells<Entity>(), table.RowsInPage(page));
  VerifyBatch(state, ids, {ids.size(), lent_},
              rows != nullptr ? rows : BoolVector(true).cells<Bool>());
}

void CheckVerifier::VerifyBatch(const State& state, std::span<const Entity> ids,
                                const Batch& fields, const Bool* rows) {
  evaluator_.Load(fields);
  const Vector holds = evaluator_.Evaluate(0, rows);
  broken_.resize(ids.size());
  Bool* broken = broken_.data();
  AndNotMasks(rows, holds.cells<Bool>(), broken, ids.size());
  if (holds.nulls != nullptr) AndNotMasks(broken, holds.nulls, broken, ids.size());
  if (CountTrue(broken, ids.size()) > 0) Report(state, ids, std::ranges::find(broken_, 1) - broken);
}

void CheckVerifier::Report(const State& state, std::span<const Entity> ids, std::size_t row) const {
  const Entity id = ids[row];
  const Component& component = state.catalog().component(check_.component);
  const auto describe = [&](FieldId field) { return DescribeValue(state.ValueOf(id, field)); };
  std::string message =
      Concat("CHECK (", Abbreviate(check_.sql, 200), ") of ", component.name, " fails");
  if (component.kind == ComponentKind::kComponent) {
    message += Concat(" for entity ", to_string(id));
  } else if (component.kind == ComponentKind::kRelation) {
    message += Concat(" for the link from ", describe({component.id, kSourceField}), " to ",
                      describe({component.id, kTargetField}));
  }
  std::vector<std::string> values;
  for (const FetchedField& fetched : check_.fields) {
    values.push_back(Concat(component.name, '.', state.catalog().field(fetched.field).name, " = ",
                            describe(fetched.field)));
  }
  if (!values.empty()) message += Concat(": ", JoinStrings(values, ", "));
  FailAtRow(ErrorCode::constraint, std::move(message), row);
}

}  // namespace entable::internal
