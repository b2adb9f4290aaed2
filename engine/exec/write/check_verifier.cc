#include "engine/exec/write/check_verifier.h"

#include <cstring>
#include <string>

#include "common/cell_text.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/exec/batches.h"
#include "engine/functions/simd.h"
#include "storage/schema/user_types.h"
#include "storage/write/violations.h"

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
  if (ids.size() == 1) {
    const FoundRow found = state.FindRow(ids[0], check_.component);
    return found ? VerifyRun(state, ids, found.columns, found.row) : void();
  }
  for (std::size_t morsel = 0; morsel < MorselsFor(ids.size()); ++morsel) {
    CheckInterrupt();
    const std::span batch = ids.subspan(morsel * kBatchRows, RowsInMorsel(morsel, ids.size()));
    present_.resize(batch.size());
    state.Has(batch, check_.component, present_.data());
    try {
      VerifyBatch(state, batch, fetcher_.FetchAll(state, batch), present_.data());
    } catch (Failure& failure) {
      if (failure.row) *failure.row += morsel * kBatchRows;
      throw;
    }
  }
}

void CheckVerifier::VerifyRun(const State& state, std::span<const Entity> ids,
                              const PagedArray* columns, std::uint32_t first_row) {
  VerifyValues(
      state, ids, [&](FieldId field) { return columns[field.position].RowVector(first_row); },
      nullptr);
}

void CheckVerifier::VerifyBatch(const State& state, std::span<const Entity> ids,
                                const Batch& fields, const Bool* rows) {
  evaluator_.Load(fields);
  const Vector holds = evaluator_.Evaluate(0, rows);
  if (std::memchr(holds.data, 0, ids.size()) == nullptr) return;
  broken_.resize(ids.size());
  Bool* broken = broken_.data();
  AndNotMasks(rows != nullptr ? rows : BoolVector(true).cells<Bool>(), holds.cells<Bool>(), broken,
              ids.size());
  if (holds.nulls != nullptr) AndNotMasks(broken, holds.nulls, broken, ids.size());
  if (const void* first = std::memchr(broken, 1, ids.size())) {
    const std::size_t row = static_cast<const Bool*>(first) - broken;
    Report(state, ids[row], fields, row);
  }
}

void CheckVerifier::Report(const State& state, Entity id, const Batch& fields,
                           std::size_t row) const {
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
  for (std::size_t i = 0; i < check_.fields.size(); ++i) {
    values.push_back(Concat(QualifiedName(state.catalog(), check_.fields[i].field), " = ",
                            DescribeCell(state.catalog().field(check_.fields[i].field),
                                         fields.columns[i].ValueAt(row))));
  }
  if (!values.empty()) message += Concat(": ", JoinStrings(values, ", "));
  FailAtRow(ErrorCode::constraint, std::move(message), row);
}

}  // namespace entable::internal
