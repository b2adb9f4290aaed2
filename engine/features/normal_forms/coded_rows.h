// Rows with each value replaced by a small number, so that comparing them is cheap whatever their
// types. Two values have the same code if GROUP BY would put them together: NULL is a value here.
// It takes 4 bytes a cell.
#ifndef ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_CODED_ROWS_H_
#define ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_CODED_ROWS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/memory.h"
#include "common/vector.h"
#include "storage/state/state.h"

namespace entable::internal {

// Codes count from 0, in order of first appearance.
struct CodedField {
  std::size_t distinct() const { return counts.size(); }
  std::size_t null_count() const { return null_code == kNoRow ? 0 : counts[null_code]; }

  FieldId id;
  Array<std::uint32_t> codes;   // by row
  Array<std::uint32_t> counts;  // by code
  Array<std::uint32_t> bytes;   // by code: what one such value takes in storage
  std::uint32_t null_code = kNoRow;
  // The rows that are NULL because they lack an optional component.
  std::size_t absent_count = 0;
};

struct CodedRows {
  std::size_t size = 0;
  std::vector<CodedField> fields;
};

CodedField EncodeField(const State& state, std::span<const Entity> ids, FieldId field);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_CODED_ROWS_H_
