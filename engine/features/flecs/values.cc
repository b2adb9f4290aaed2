#include "engine/features/flecs/values.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "common/cell_text.h"
#include "common/interrupt.h"

namespace entable::internal {
namespace {

using Json = simdjson::dom::element;

constexpr std::string_view kNoFlecsEntity = "#0";

template <typename T>
std::optional<T> ReadNumber(Json json) {
  T number{};
  if (json.is_string()) {
    return ParseCell(std::string_view(json), number) ? std::optional(number) : std::nullopt;
  }
  if constexpr (std::integral<T>) {
    if (json.is_int64() && std::in_range<T>(json.get_int64().value()))
      return json.get_int64().value();
  } else if (json.is_number() &&
             std::abs(json.get_double().value()) <= std::numeric_limits<T>::max()) {
    return static_cast<T>(json.get_double().value());
  }
  return std::nullopt;
}

// NULL if it does not fit. A reference stays text.
Value ReadValue(Json json, Type type) {
  switch (type) {
    case Type::boolean:
      return json.is_bool() ? Value(json.get_bool().value()) : Value();
    case Type::int32:
      return ReadNumber<std::int32_t>(json);
    case Type::int64:
      return ReadNumber<std::int64_t>(json);
    case Type::float32:
      return ReadNumber<float>(json);
    case Type::float64:
      return ReadNumber<double>(json);
    case Type::text:
      return json.is_string() ? Value(std::string_view(json)) : Value(simdjson::minify(json));
    default:
      return json.is_string() ? Value(std::string_view(json)) : Value();
  }
}

template <typename Predicate>
bool AllValues(const FlecsField& field, Predicate predicate) {
  CheckInterrupt();
  return std::ranges::all_of(field.cells, predicate, &FlecsField::Cell::value);
}

bool AllFit(const FlecsField& field, Type type) {
  return AllValues(field, [&](Json json) { return !ReadValue(json, type).is_null(); });
}

// Flecs quotes only the numbers that a JSON reader might get wrong, so "12" and "007" are text.
bool LooksLikeNumber(Json json) {
  if (!json.is_string()) return json.is_number();
  std::string_view text(json);
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text == "NaN" || text == "Inf") return true;
  double size = 0;
  // It writes -60000 as "-.6e5".
  if (text.find_first_of(".123456789") != 0 || !ParseCell(text, size)) return false;
  return size > std::numeric_limits<std::int32_t>::max() ||
         text.find('e') != std::string_view::npos;
}

bool IsIntegerBeyondDouble(Json json) {
  const bool is_integer =
      json.is_string()
          ? std::string_view(json).find_first_not_of("-0123456789") == std::string::npos
          : json.is_int64() || json.is_uint64();
  return is_integer && std::abs(ReadNumber<double>(json).value_or(0)) >= 0x1p53;
}

// Plain words may be the names of entities by chance, so some value must be an id or a path.
bool LookLikeReferences(const FlecsDump& dump, const FlecsField& field) {
  const auto is_reference = [&](Json json) {
    return json.is_string() &&
           (IsFlecsId(std::string_view(json)) || dump.FindEntity(std::string_view(json)));
  };
  const auto is_word = [](Json json) {
    return std::string_view(json).find_first_of("#.") == std::string::npos;
  };
  return AllValues(field, is_reference) && !AllValues(field, is_word);
}

Type InferType(const FlecsDump& dump, const FlecsField& field) {
  if (field.cells.empty()) return Type::text;
  if (AllFit(field, Type::boolean)) return Type::boolean;
  if (!AllValues(field, LooksLikeNumber)) {
    return LookLikeReferences(dump, field) ? Type::entity : Type::text;
  }
  if (AllFit(field, Type::int64)) return Type::int64;
  const bool is_exact = AllValues(field, [](Json json) { return !IsIntegerBeyondDouble(json); });
  return is_exact ? Type::float64 : Type::text;
}

}  // namespace

Type ChooseFlecsType(const FlecsDump& dump, const FlecsField& field) {
  const bool as_declared = field.declared != Type::null && AllFit(field, field.declared);
  return as_declared ? field.declared : InferType(dump, field);
}

bool SuitsFlecsField(const FlecsDump& dump, const FlecsField& field, Type type) {
  const Type own = ChooseFlecsType(dump, field);
  if (own == type || field.cells.empty()) return true;
  if (IsNumeric(type)) return IsNumeric(own) && AllFit(field, type);
  if (own == field.declared) return own == Type::entity && type == Type::text;
  // The world knows better than a guess.
  return type != Type::boolean && AllValues(field, [](Json json) { return json.is_string(); });
}

FlecsColumn ConvertFlecsField(const FlecsDump& dump, const FlecsField& field, Type type,
                              std::size_t rows, std::span<const Entity> ids) {
  CheckInterrupt();
  FlecsColumn column{ColumnBuffer(type)};
  for (const FlecsField::Cell& cell : field.cells) {
    if (cell.row > column.values.size()) column.values.AppendNulls(cell.row - column.values.size());
    if (type != Type::entity) {
      column.values.Append(ReadValue(cell.value, type));
      continue;
    }
    const std::string_view reference(cell.value);
    const std::optional<std::uint32_t> target = dump.FindEntity(reference);
    if (!target && reference != kNoFlecsEntity) column.unresolved.push_back(reference);
    column.values.Append(target ? Value(ids[*target]) : Value());
  }
  if (rows > column.values.size()) column.values.AppendNulls(rows - column.values.size());
  return column;
}

}  // namespace entable::internal
