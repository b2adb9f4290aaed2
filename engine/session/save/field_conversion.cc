#include "engine/session/save/field_conversion.h"

#include <algorithm>
#include <utility>

#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {

bool Converts(const Field& from, const Field& to) {
  return from.type == to.type || (IsNumeric(from.type) && IsNumeric(to.type));
}

FieldConversion::FieldConversion(const FunctionSignatures& functions, std::string name,
                                 const Field& from, const Field& to)
    : name_(std::move(name)), converted_(to.type) {
  if (from.type != to.type)
    cast_ = static_cast<const ScalarFunction*>(functions.Cast(from.type, to.type));
}

Vector FieldConversion::Apply(const Vector& values, std::size_t rows) {
  if (cast_ == nullptr) return values;
  converted_.Reset(rows);
  try {
    Cast(values, rows);
  } catch (Failure& failure) {
    failure.message = Concat(name_, " cannot be converted: ", failure.message);
    throw;
  }
  return {converted_.data(), values.nulls, converted_.type()};
}

void FieldConversion::Cast(const Vector& values, std::size_t rows) {
  Array<Bool> wanted;
  for (std::size_t first = 0; first < rows; first += kBatchRows) {
    const Vector batch = values.From(first);
    wanted.resize(std::min(kBatchRows, rows - first));
    for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i] = batch.is_null(i) ? 0 : 1;
    cast_->kernel({.args = {&batch, 1},
                   .count = wanted.size(),
                   .wanted = wanted.data(),
                   .out = converted_.cells<std::byte>() + first * CellBytes(converted_.type()),
                   .state = cast_->state});
  }
}

}  // namespace entable::internal
