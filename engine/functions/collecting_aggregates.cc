// The aggregates that hold all their input: median and string_agg. Each keeps one log for all its
// groups, so a group costs no allocation, and sorts it out when it finishes.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/memory.h"
#include "engine/functions/aggregate.h"
#include "engine/functions/builtins.h"
#include "engine/functions/text_builder.h"

namespace entable::internal {
namespace {

// Reorders `values`.
std::optional<double> MedianOf(std::span<double> values) {
  if (values.empty()) return std::nullopt;
  const auto less = [](double a, double b) { return CellLess(a, b); };
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end(), less);
  if (values.size() % 2 == 1) return *middle;
  return std::midpoint(*std::max_element(values.begin(), middle, less), *middle);
}

class MedianAccumulator final : public Accumulator {
 public:
  void Resize(std::size_t groups) override {
    group_count_ = groups;
    if (groups != 0) return;
    values_.clear();
    groups_.clear();
  }

  void Update(const Batch& args, const std::uint32_t* groups) override {
    const Vector& values = args.columns[0];
    ForEachPresentRow(values.nulls, args.size, [&](std::size_t row) {
      values_.push_back(values.cells<double>()[row]);
      groups_.push_back(GroupOfRow(groups, row));
    });
  }

  void Merge(const Accumulator& later, std::span<const std::uint32_t> groups) override {
    const auto& other = static_cast<const MedianAccumulator&>(later);
    values_.append(other.values_);
    for (const std::uint32_t group : other.groups_) groups_.push_back(groups[group]);
  }

  void Finish(ColumnBuffer& out) override {
    // A counting sort by group, after which group g is from bounds[g] up to bounds[g + 1].
    std::vector<std::size_t> bounds(group_count_ + 2);
    for (const std::size_t group : groups_) ++bounds[group + 2];
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    Array<double> sorted(values_.size());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (i % kBatchRows == 0) CheckInterrupt();
      sorted[bounds[std::size_t{groups_[i]} + 1]++] = values_[i];
    }
    AppendGroupResults(out, group_count_, [&](std::size_t group) {
      if (bounds[group] / kBatchRows != bounds[group + 1] / kBatchRows) CheckInterrupt();
      return MedianOf({sorted.data() + bounds[group], sorted.data() + bounds[group + 1]});
    });
  }

  std::size_t bytes() const override { return values_.bytes() + groups_.bytes(); }

 private:
  std::size_t group_count_ = 0;
  Array<double> values_;
  Array<std::uint32_t> groups_;
};

// Each value but a group's first comes after the separator of its own row.
class StringAccumulator final : public Accumulator {
 public:
  void Resize(std::size_t groups) override {
    sizes_.resize(groups, kNoValues);
    if (groups != 0) return;
    pieces_.clear();
    text_.clear();
  }

  void Update(const Batch& args, const std::uint32_t* groups) override {
    const Vector& values = args.columns[0];
    const Vector& separators = args.columns[1];
    ForEachPresentRow(values.nulls, args.size, [&](std::size_t row) {
      Add(GroupOfRow(groups, row),
          separators.is_null(row) ? "" : separators.cells<Text>()[row].view(),
          values.cells<Text>()[row].view());
    });
  }

  void Merge(const Accumulator& later, std::span<const std::uint32_t> groups) override {
    static_cast<const StringAccumulator&>(later).Replay(
        [&](std::uint32_t group, std::string_view separator, std::string_view value) {
          Add(groups[group], separator, value);
        });
  }

  void Finish(ColumnBuffer& out) override {
    std::vector<char*> ends(sizes_.size());
    Replay([&](std::uint32_t group, std::string_view separator, std::string_view value) {
      char*& end = ends[group];
      end = end == nullptr ? out.arena().Allocate(sizes_[group])
                           : std::ranges::copy(separator, end).out;
      end = std::ranges::copy(value, end).out;
    });
    AppendGroupResults(out, sizes_.size(), [&](std::size_t group) -> std::optional<Text> {
      if (sizes_[group] == kNoValues) return std::nullopt;
      return Text({ends[group] - sizes_[group], sizes_[group]});
    });
  }

  std::size_t bytes() const override { return sizes_.bytes() + pieces_.bytes() + text_.bytes(); }

 private:
  static constexpr std::size_t kNoValues = ~std::size_t{0};

  struct Piece {
    std::uint32_t group;
    std::uint32_t separator_bytes;
    std::uint32_t value_bytes;
  };

  void Add(std::uint32_t group, std::string_view separator, std::string_view value) {
    std::size_t& size = sizes_[group];
    size = value.size() + (size == kNoValues ? 0 : size + separator.size());
    CheckTextSize(size);
    text_.append(separator);
    text_.append(value);
    pieces_.push_back({group, static_cast<std::uint32_t>(separator.size()),
                       static_cast<std::uint32_t>(value.size())});
  }

  template <typename Visit>
  void Replay(Visit visit) const {
    const char* at = text_.data();
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      if (i % kBatchRows == 0) CheckInterrupt();
      const Piece& piece = pieces_[i];
      const char* value = at + piece.separator_bytes;
      visit(piece.group, {at, piece.separator_bytes}, {value, piece.value_bytes});
      at = value + piece.value_bytes;
    }
  }

  Array<std::size_t> sizes_;  // of each group's result
  Array<Piece> pieces_;
  Array<char> text_;  // the separator and the value of each piece in turn
};

}  // namespace

void AddCollectingAggregates(FunctionRegistry& registry) {
  registry.Add(AggregateOf<MedianAccumulator>("median", {Type::float64}, Type::float64),
               "The middle value, or the mean of the two middle ones.");
  AggregateFunction join =
      AggregateOf<StringAccumulator>("string_agg", {Type::text, Type::text}, Type::text);
  join.can_fail = true;
  registry.Add(std::move(join), "string_agg(text, separator) joins the texts in row order.");
}

}  // namespace entable::internal
