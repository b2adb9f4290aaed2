#include "storage/write/pending_writes.h"

#include <algorithm>
#include <cstring>

#include "common/failure.h"
#include "common/strings.h"
#include "storage/write/violations.h"

namespace entable::internal {

PendingWrites::PendingWrites(const Catalog& catalog, std::span<const Entity> ids,
                             std::span<const FieldWrite> writes)
    : catalog_(&catalog), ids_(ids), writes_(writes.begin(), writes.end()) {
  for (FieldWrite& write : writes_) Prepare(write);
}

void PendingWrites::Prepare(FieldWrite& write) {
  Vector& values = write.values;
  const Type type = catalog_->field(write.field).type;
  if (values.type == Type::null) values = NullVector(type);
  if (values.type != type) {
    Fail(ErrorCode::type_mismatch, Concat(QualifiedName(*catalog_, write.field), " is ",
                                          to_string(type), ", not ", to_string(values.type)));
  }
  const std::size_t count = values.constant ? 1 : ids_.size();
  if (values.nulls != nullptr && std::memchr(values.nulls, 1, count) == nullptr) {
    values.nulls = nullptr;
  }
  if (HasTextCells(type)) StoreTexts(values, count);
}

void PendingWrites::StoreTexts(Vector& values, std::size_t count) {
  const std::span<const Text> cells(values.cells<Text>(), count);
  if (std::ranges::all_of(cells, &Text::is_inline)) return;
  StoredTexts& stored = texts_.emplace_back();
  for (std::size_t i = 0; i < count; ++i) stored.AppendCopy(values.is_null(i) ? Text() : cells[i]);
  values.data = stored.data();
}

void PendingWrites::Plan(ComponentId component, bool added, const Target& target) {
  if (target.rows.count == 0) return;
  std::size_t written = 0;
  for (const FieldWrite& write : writes_) {
    if (write.field.component != component || (write.only_if_added && !added)) continue;
    PlanField(write.field, write.values, target);
    ++written;
  }
  if (added && written != catalog_->component(component).fields.size()) {
    PlanUnwritten(catalog_->component(component), target);
  }
}

void PendingWrites::PlanUnwritten(const Component& component, const Target& target) {
  absl::InlinedVector<bool, 64> written(component.fields.size());
  for (const FieldWrite& write : writes_) {
    if (write.field.component == component.id) written[write.field.position] = true;
  }
  for (std::uint32_t i = 0; i < written.size(); ++i) {
    if (!written[i]) PlanField({component.id, i}, NullVector(component.fields[i].type), target);
  }
}

void PendingWrites::PlanField(FieldId field, const Vector& values, const Target& target) {
  bool nulls = false;
  for (std::size_t i = 0; values.nulls != nullptr && !nulls && i < target.positions.count; ++i) {
    const std::uint32_t position = target.positions[i];
    nulls = values.constant || values.is_null(position);
    if (nulls && catalog_->field(field).not_null) {
      FailNotNull(*catalog_, field, ids_[position], position);
    }
  }
  PagedArray& column = target.table->mutable_column(target.first_column + field.position);
  column.Reserve(target.rows, nulls);
  steps_.push_back({&column, values, target.rows, target.positions});
}

void PendingWrites::Write() noexcept {
  for (const Step& step : steps_) step.column->Write(step.rows, step.values, step.positions);
}

void PendingWrites::TrimNulls() noexcept {
  for (const Step& step : steps_) step.column->TrimNulls(step.rows);
}

}  // namespace entable::internal
