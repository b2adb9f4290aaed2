// string_agg. It keeps one log for all its groups, so a group costs no allocation.
#include <algorithm>
#include <cstddef>
#include <cstdint>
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

  void Slide(const Batch& args, std::span<const RowFrame> frames, ColumnBuffer& out) override {
    // The text of a frame is a part of that of all the rows, from its first value on.
    const Vector& values = args.columns[0];
    const Vector& separators = args.columns[1];
    std::vector<std::size_t> ends(args.size + 1);
    std::vector<std::size_t> starts(args.size);
    for (std::size_t row = 0; row < args.size; ++row) {
      if (!values.is_null(row)) {
        if (!separators.is_null(row)) text_.append(separators.cells<Text>()[row].view());
        starts[row] = text_.size();
        text_.append(values.cells<Text>()[row].view());
      }
      ends[row + 1] = text_.size();
    }
    std::vector<std::size_t> next(args.size + 1, args.size);  // the first value at or after a row
    for (std::size_t row = args.size; row-- > 0;)
      next[row] = values.is_null(row) ? next[row + 1] : row;
    Text latest;
    AppendGroupResults(out, frames.size(), [&](std::size_t i) -> std::optional<Text> {
      const auto [begin, end] = frames[i];
      if (next[begin] >= end) return std::nullopt;
      if (i > 0 && frames[i - 1].begin == begin && frames[i - 1].end == end) return latest;
      CheckInterrupt();
      const std::size_t start = starts[next[begin]];
      CheckTextSize(ends[end] - start);
      return latest = out.arena().Copy(std::string_view(text_.data() + start, ends[end] - start));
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

void AddStringAggregate(FunctionRegistry& registry) {
  AggregateFunction join =
      AggregateOf<StringAccumulator>("string_agg", {Type::text, Type::text}, Type::text);
  join.can_fail = true;
  registry.Add(std::move(join), "string_agg(text, separator) joins the texts in row order.");
}

}  // namespace entable::internal
