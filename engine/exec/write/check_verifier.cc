#include "engine/exec/write/check_verifier.h"

#include <string>

#include "common/cell_text.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/exec/batches.h"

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
  for (std::size_t part = 0; part < PartsFor(ids.size()); ++part) {
    CheckInterrupt();
    const std::span batch = ids.subspan(part * kBatchRows, RowsInPart(part, ids.size()));
    present_.resize(batch.size());
    state.Has(batch, check_.component, present_.data());
    evaluator_.Load(fetcher_.FetchAll(state, batch));
    const Vector holds = evaluator_.Evaluate(0, present_.data());
    for (std::size_t row = 0; row < batch.size(); ++row) {
      if (holds.cells<Bool>()[row] == 0 && present_[row] != 0 && !holds.is_null(row)) {
        Report(state, batch[row]);
      }
    }
  }
}

void CheckVerifier::Report(const State& state, Entity id) const {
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
  Fail(ErrorCode::constraint, std::move(message));
}

}  // namespace entable::internal
