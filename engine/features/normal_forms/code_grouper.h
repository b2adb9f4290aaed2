// Finds the rows that agree on a few fields, without hashing.
//
// Rows are split by one field after another, and a row that is left alone is dropped. The splits by
// all but the last field are kept, so sets of fields are cheapest in lexicographic order. The last
// is never built, and a visit that stops early costs only what it saw.
#ifndef ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_CODE_GROUPER_H_
#define ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_CODE_GROUPER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/interrupt.h"
#include "common/limits.h"
#include "engine/features/normal_forms/coded_rows.h"

namespace entable::internal {

// Positions in CodedRows::fields, ascending.
using FieldSet = std::vector<std::uint32_t>;

class CodeGrouper {
 public:
  // Looks at every `stride`th row.
  CodeGrouper(const CodedRows& data, std::size_t stride);

  // Calls visit(first, row) for each row that agrees on `fields` with an earlier one, the first
  // such, until that returns false.
  template <typename Visit>
  void ForEachRepeat(const FieldSet& fields, Visit visit) {
    const Groups& groups = GroupsOf(std::span(fields).first(fields.size() - 1));
    const std::uint32_t* codes = data_.fields[fields.back()].codes.data();
    std::size_t at = 0;
    for (const std::uint32_t end : groups.ends) {
      for (++group_serial_; at < end; ++at) {
        if (++work_ % kBatchRows == 0) CheckInterrupt();
        const std::uint32_t row = groups.rows[at];
        Tally& tally = tallies_[codes[row]];
        if (tally.group != group_serial_) {
          tally = {group_serial_, row};
        } else if (!visit(tally.value, row)) {
          return;
        }
      }
    }
  }

  // How many rows it has looked at in all.
  std::uint64_t work() const { return work_; }

 private:
  struct Groups {
    std::uint32_t field = 0;    // the last that they were split by
    Array<std::uint32_t> rows;  // group after group
    Array<std::uint32_t> ends;
  };
  // What is known of one code within one group. The serial number spares clearing them.
  struct Tally {
    std::uint64_t group = 0;
    std::uint32_t value = 0;
    std::uint32_t next_place = kNoRow;
  };

  const Groups& GroupsOf(std::span<const std::uint32_t> fields);
  void Split(std::span<const std::uint32_t> group, Groups& out);

  const CodedRows& data_;
  std::vector<Groups> splits_;  // by no field, by one, by two
  Array<Tally> tallies_;        // by code
  std::uint64_t group_serial_ = 0;
  std::uint64_t work_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_NORMAL_FORMS_CODE_GROUPER_H_
