#include "engine/features/normal_forms/coded_rows.h"

#include <algorithm>

#include "common/interrupt.h"
#include "common/limits.h"
#include "engine/exec/group_table.h"

namespace entable::internal {
namespace {

std::uint32_t StoredBytes(const Vector& values, std::size_t row) {
  const bool is_long_text =
      HoldsBytes(values.type) && !values.is_null(row) && !values.cells<Text>()[row].is_inline();
  return CellBytes(values.type) + (is_long_text ? values.cells<Text>()[row].size() : 0);
}

}  // namespace

CodedField EncodeField(const State& state, std::span<const Entity> ids, FieldId field) {
  const Type type = state.catalog().field(field).type;
  CodedField coded{.id = field};
  coded.codes.reserve(ids.size());
  GroupTable dictionary({&type, 1});
  GroupTable::Lookup lookup;
  Locations locations;
  ColumnBuffer buffer(type);
  for (std::size_t first = 0; first < ids.size(); first += kBatchRows) {
    CheckInterrupt();
    const std::size_t count = std::min(kBatchRows, ids.size() - first);
    state.Locate(ids.subspan(first, count), field.component, locations);
    const Vector values = locations.Gather(field.position, buffer);
    coded.codes.append(dictionary.FindOrAdd({count, {&values, 1}}, lookup));
    for (std::size_t i = 0; !locations.all_found() && i < count; ++i) {
      if (!locations.found(i)) ++coded.absent_count;
    }
  }
  coded.counts.assign(dictionary.size(), 0);
  for (const std::uint32_t code : coded.codes) ++coded.counts[code];
  const Vector values = dictionary.keys().columns[0].view();
  for (std::uint32_t code = 0; code < dictionary.size(); ++code) {
    coded.bytes.push_back(StoredBytes(values, code));
    if (values.is_null(code)) coded.null_code = code;
  }
  return coded;
}

}  // namespace entable::internal
