#include "engine/session/save/field_conversion.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"
#include "storage/schema/user_types.h"

namespace entable::internal {

bool Converts(const Field& from, const Field& to) {
  if (from.enumeration == nullptr && to.enumeration == nullptr)
    return from.type == to.type || (IsNumeric(from.type) && IsNumeric(to.type));
  const auto has_labels = [](Type type) { return type == Type::text || IsInteger(type); };
  return has_labels(from.type) && has_labels(to.type);
}

FieldConversion::FieldConversion(const FunctionSignatures& functions, std::string name,
                                 const Field& from, const Field& to)
    : name_(std::move(name)) {
  Type type = from.type;
  const auto add = [&](const Signature* function, UserTypePtr labels) {
    type = function->result;
    steps_.push_back(
        {static_cast<const ScalarFunction*>(function), std::move(labels), ColumnBuffer(type)});
  };
  const auto add_named = [&](std::string_view function, const UserTypePtr& labels) {
    add(*std::ranges::find(functions.Overloads(function), type,
                           [](const Signature* each) { return each->parameters[0]; }),
        labels);
  };
  if (from.enumeration != nullptr && to.enumeration != nullptr &&
      IsPrefixOf(*from.enumeration, *to.enumeration)) {
    return;
  }
  if (from.enumeration != nullptr && (to.enumeration != nullptr || to.type == Type::text))
    add_named("$label", from.enumeration);
  if (to.enumeration != nullptr && type == Type::int32)
    add(functions.Cast(type, Type::int64), nullptr);
  if (to.enumeration != nullptr) add_named("$code", to.enumeration);
  if (type != to.type) add(functions.Cast(type, to.type), nullptr);
}

Vector FieldConversion::Apply(const Vector& values, std::size_t rows) {
  Vector converted = values;
  try {
    for (Step& step : steps_) converted = Run(step, converted, rows);
  } catch (Failure& failure) {
    failure.message = Concat(name_, " cannot be converted: ", failure.message);
    throw;
  }
  return converted;
}

Vector FieldConversion::Run(Step& step, const Vector& values, std::size_t rows) {
  step.out.Reset(rows);
  Array<Text> labels;
  if (step.labels != nullptr)
    labels.assign(std::min(kBatchRows, rows), Text(std::string_view(step.labels->packed_labels)));
  Array<Bool> wanted;
  for (std::size_t first = 0; first < rows; first += kBatchRows) {
    const std::array args = {values.From(first), Vector{labels.data(), nullptr, Type::blob}};
    wanted.resize(std::min(kBatchRows, rows - first));
    for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i] = args[0].is_null(i) ? 0 : 1;
    step.function->kernel({.args = std::span(args).first(step.labels != nullptr ? 2 : 1),
                           .count = wanted.size(),
                           .wanted = wanted.data(),
                           .out = step.out.cells<std::byte>() + first * CellBytes(step.out.type()),
                           .arena = &step.out.arena(),
                           .state = step.function->state});
  }
  return {step.out.data(), values.nulls, step.out.type()};
}

}  // namespace entable::internal
