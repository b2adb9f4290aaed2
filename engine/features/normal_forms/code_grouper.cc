#include "engine/features/normal_forms/code_grouper.h"

#include <algorithm>
#include <utility>

namespace entable::internal {

CodeGrouper::CodeGrouper(const CodedRows& data, std::size_t stride) : data_(data), splits_(1) {
  Groups& all = splits_[0];
  for (std::size_t row = 0; row < data.size; row += stride) all.rows.push_back(row);
  all.ends.push_back(all.rows.size());
  std::size_t codes = 0;
  for (const CodedField& field : data.fields) codes = std::max(codes, field.distinct());
  tallies_.assign(codes, {});
}

const CodeGrouper::Groups& CodeGrouper::GroupsOf(std::span<const std::uint32_t> fields) {
  for (std::size_t depth = 1; depth <= fields.size(); ++depth) {
    if (depth < splits_.size() && splits_[depth].field == fields[depth - 1]) continue;
    splits_.resize(depth);
    const Groups& coarse = splits_.back();
    Groups fine{.field = fields[depth - 1]};
    std::uint32_t begin = 0;
    for (const std::uint32_t end : coarse.ends) {
      CheckInterrupt();
      Split({coarse.rows.data() + begin, end - begin}, fine);
      begin = end;
    }
    splits_.push_back(std::move(fine));
  }
  return splits_[fields.size()];
}

void CodeGrouper::Split(std::span<const std::uint32_t> group, Groups& out) {
  const std::uint32_t* codes = data_.fields[out.field].codes.data();
  work_ += 2 * group.size();
  ++group_serial_;
  for (const std::uint32_t row : group) {
    Tally& tally = tallies_[codes[row]];
    if (tally.group != group_serial_) tally = {group_serial_};
    ++tally.value;
  }
  for (const std::uint32_t row : group) {
    Tally& tally = tallies_[codes[row]];
    if (tally.value == 1) continue;
    if (tally.next_place == kNoRow) {
      tally.next_place = out.rows.size();
      out.rows.resize(out.rows.size() + tally.value);
      out.ends.push_back(out.rows.size());
    }
    out.rows[tally.next_place++] = row;
  }
}

}  // namespace entable::internal
