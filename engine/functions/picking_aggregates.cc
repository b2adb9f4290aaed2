// The aggregates that keep one row of each group: arg_min and arg_max, min and max of text, first,
// last, any_value, and the planner's own $first and $only. Merging
// offers the kept rows again, as if they were input.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "common/failure.h"
#include "common/memory.h"
#include "common/object.h"
#include "engine/functions/aggregate.h"
#include "engine/functions/builtins.h"
#include "engine/functions/simd.h"
#include "engine/functions/sliding.h"

namespace entable::internal {
namespace {

// One cell for each group, NULL until it is set. A long text overwrites the group's previous one,
// so memory follows the number of groups and not of rows.
class KeptCells {
 public:
  explicit KeptCells(Type type) : type_(type), cell_bytes_(CellBytes(type)) {}

  void Resize(std::size_t groups) {
    cells_.resize(groups * cell_bytes_, std::byte{0});
    nulls_.resize(groups, 1);
  }

  void Set(std::size_t group, const Vector& source, std::size_t row) {
    nulls_[group] = Bool{source.is_null(row)};
    if (source.is_null(row)) return;
    if (cell_bytes_ == 4) return Copy<4>(group, source, row);
    if (cell_bytes_ == 8) return Copy<8>(group, source, row);
    if (cell_bytes_ == 1) return Copy<1>(group, source, row);
    reinterpret_cast<Text*>(cells_.data())[group] = Own(group, source.cells<Text>()[row]);
  }

  Vector view() const { return {cells_.data(), nulls_.data(), type_}; }

  std::size_t bytes() const {
    return cells_.bytes() + nulls_.bytes() + texts_.capacity() * sizeof(Array<char>) + text_bytes_;
  }

 private:
  template <std::size_t kBytes>
  void Copy(std::size_t group, const Vector& source, std::size_t row) {
    std::memcpy(&cells_[group * kBytes], source.cells<std::byte>() + row * kBytes, kBytes);
  }

  Text Own(std::size_t group, const Text& text) {
    if (text.is_inline()) return text;
    if (text.is_object()) {
      if (group >= objects_.size()) objects_.resize(group + 1);
      objects_[group] = ObjectOfCell(text);
      return text;
    }
    if (group >= texts_.size()) texts_.resize(group + 1);
    Array<char>& bytes = texts_[group];
    const std::size_t before = bytes.bytes();
    bytes.resize(text.size());
    text_bytes_ += bytes.bytes() - before;
    std::ranges::copy(text.view(), bytes.data());
    return Text({bytes.data(), bytes.size()});
  }

  Type type_;
  std::size_t cell_bytes_;
  Array<std::byte> cells_;
  Array<Bool> nulls_;
  std::vector<Array<char>> texts_;
  std::vector<Value> objects_;
  std::size_t text_bytes_ = 0;
};

// Keeps every argument of the chosen row. The first one is the result.
class PickingAccumulator : public Accumulator {
 public:
  explicit PickingAccumulator(std::span<const Type> types)
      : columns_(types.begin(), types.end()), views_(types.size()) {}

  void Resize(std::size_t groups) final {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].Resize(groups);
      views_[i] = columns_[i].view();
    }
    empty_.resize(groups, 1);
    leading_kept_ = std::min(leading_kept_, groups);
  }

  void Update(const Batch& args, const std::uint32_t* groups) final {
    Offer(args, nullptr, groups);
  }

  void Merge(const Accumulator& later, std::span<const std::uint32_t> groups) final {
    const auto& other = static_cast<const PickingAccumulator&>(later);
    Offer({groups.size(), other.views_}, other.empty_.data(), groups.data());
  }

  void Finish(ColumnBuffer& out) final {
    Vector results = views_[0];
    if (CountTrue(results.nulls, empty_.size()) == 0) results.nulls = nullptr;
    out.Append(results, empty_.size());
  }

  void Slide(const Batch& args, std::span<const RowFrame> frames, ColumnBuffer& out) final {
    struct Pick {
      std::uint32_t row = kNoRow;
    };
    SlidingFold fold([&](std::uint32_t row) { return Pick{Counts(args, row) ? row : kNoRow}; },
                     [&](Pick& pick, Pick later) {
                       if (later.row == kNoRow) return;
                       if (pick.row == kNoRow || Replaces(args, later.row, pick.row)) pick = later;
                     });
    Array<std::uint32_t> rows(frames.size());
    for (std::size_t i = 0; i < frames.size(); ++i) rows[i] = fold.Over(frames[i]).row;
    if (args.size == 0) return out.AppendNulls(rows.size());
    out.Append(ColumnBuffer(out.type()).GatherOrNull(args.columns[0], rows), rows.size());
  }

  std::size_t bytes() const final {
    std::size_t total = empty_.bytes();
    for (const KeptCells& column : columns_) total += column.bytes();
    return total;
  }

 protected:
  // Considers the rows whose flag in `absent`, if there is one, is 0.
  virtual void Offer(const Batch& rows, const Bool* absent, const std::uint32_t* groups) = 0;
  // The same choice for a window: whether a row may be kept at all, and instead of an earlier one.
  virtual bool Counts(const Batch& /*rows*/, std::size_t /*row*/) const { return true; }
  virtual bool Replaces(const Batch& /*rows*/, std::size_t /*row*/, std::size_t /*earlier*/) const {
    return false;
  }

  std::size_t size() const { return empty_.size(); }
  // How many groups come before the first empty one.
  std::size_t CountLeadingKept() {
    while (leading_kept_ < size() && !is_empty(leading_kept_)) ++leading_kept_;
    return leading_kept_;
  }
  bool is_empty(std::size_t group) const { return empty_[group] != 0; }
  std::span<const Vector> kept() const { return views_; }
  void Keep(std::size_t group, const Batch& rows, std::size_t row) {
    for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].Set(group, rows.columns[i], row);
    empty_[group] = 0;
  }

 private:
  std::vector<KeptCells> columns_;
  std::vector<Vector> views_;
  Array<Bool> empty_;
  std::size_t leading_kept_ = 0;
};

class FirstRowAccumulator final : public PickingAccumulator {
 public:
  using PickingAccumulator::PickingAccumulator;

 private:
  // Most rows are not the first of their group, so they are passed over without a branch.
  void Offer(const Batch& rows, const Bool* absent, const std::uint32_t* groups) override {
    const auto filled = static_cast<std::uint32_t>(CountLeadingKept());
    if (filled == size()) return;
    // The first entry stands for all the groups before `filled`.
    first_rows_.assign(size() - filled + 1, kNoRow);
    std::uint32_t* first_rows = first_rows_.data();
    const auto note = [=](std::uint32_t group, std::size_t row) {
      first_rows[std::max(group + 1, filled) - filled] = static_cast<std::uint32_t>(row);
    };
    if (absent == nullptr && groups != nullptr) {
#pragma GCC unroll 4
      for (std::size_t row = rows.size; row > 0; --row) note(groups[row - 1], row - 1);
    } else {
      for (std::size_t row = rows.size; row-- > 0;) {
        if (absent == nullptr || absent[row] == 0) note(GroupOfRow(groups, row), row);
      }
    }
    for (std::size_t group = filled; group < size(); ++group) {
      const std::uint32_t row = first_rows[group + 1 - filled];
      if (row != kNoRow && is_empty(group)) Keep(group, rows, row);
    }
  }

  Array<std::uint32_t> first_rows_;
};

class LastRowAccumulator final : public PickingAccumulator {
 public:
  using PickingAccumulator::PickingAccumulator;

 private:
  void Offer(const Batch& rows, const Bool* absent, const std::uint32_t* groups) override {
    ForEachPresentRow(absent, rows.size,
                      [&](std::size_t row) { Keep(GroupOfRow(groups, row), rows, row); });
  }
  bool Replaces(const Batch& /*rows*/, std::size_t /*row*/,
                std::size_t /*earlier*/) const override {
    return true;
  }
};

class FirstValueAccumulator final : public PickingAccumulator {
 public:
  using PickingAccumulator::PickingAccumulator;

 private:
  // An empty group's value is NULL, so `absent` adds nothing.
  void Offer(const Batch& rows, const Bool* /*absent*/, const std::uint32_t* groups) override {
    ForEachPresentRow(rows.columns[0].nulls, rows.size, [&](std::size_t row) {
      if (is_empty(GroupOfRow(groups, row))) Keep(GroupOfRow(groups, row), rows, row);
    });
  }
  bool Counts(const Batch& rows, std::size_t row) const override {
    return !rows.columns[0].is_null(row);
  }
};

class OnlyRowAccumulator final : public PickingAccumulator {
 public:
  using PickingAccumulator::PickingAccumulator;

 private:
  void Offer(const Batch& rows, const Bool* absent, const std::uint32_t* groups) override {
    ForEachPresentRow(absent, rows.size, [&](std::size_t row) {
      const std::uint32_t group = GroupOfRow(groups, row);
      if (is_empty(group)) return Keep(group, rows, row);
      Failure failure(ErrorCode::cardinality,
                      "several rows match, so a FROM column has no single value", {},
                      "choose among them with an aggregate, such as min or arg_min");
      failure.row = group;
      throw failure;
    });
  }
};

// The key is the arguments after the first, or the first if it is alone.
template <bool kGreatest>
class BestKeyAccumulator final : public PickingAccumulator {
 public:
  using PickingAccumulator::PickingAccumulator;

 private:
  template <typename T>
  static bool IsBetter(const T& a, const T& b) {
    return kGreatest ? CellLess(b, a) : CellLess(a, b);
  }

  static bool Beats(std::span<const Vector> keys, std::size_t row,
                    std::span<const Vector> best_keys, std::size_t group) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const int lead = VisitCell(keys[i].type, [&]<typename T>(T) {
        const T& key = keys[i].cells<T>()[row];
        const T& best = best_keys[i].cells<T>()[group];
        return int{IsBetter(key, best)} - int{IsBetter(best, key)};
      });
      if (lead != 0) return lead > 0;
    }
    return false;
  }

  static std::span<const Vector> KeysAmong(std::span<const Vector> args) {
    return args.subspan(args.size() == 1 ? 0 : 1);
  }

  bool Counts(const Batch& rows, std::size_t row) const override {
    return std::ranges::none_of(KeysAmong(rows.columns),
                                [&](const Vector& key) { return key.is_null(row); });
  }
  bool Replaces(const Batch& rows, std::size_t row, std::size_t earlier) const override {
    return Beats(KeysAmong(rows.columns), row, KeysAmong(rows.columns), earlier);
  }

  // An empty group's key is NULL, so `absent` adds nothing.
  void Offer(const Batch& rows, const Bool* /*absent*/, const std::uint32_t* groups) override {
    const std::span<const Vector> keys = KeysAmong(rows.columns);
    const std::span<const Vector> best_keys = KeysAmong(kept());
    VisitCell(keys[0].type, [&]<typename T>(T) {
      const T* leading = keys[0].cells<T>();
      const T* best_leading = best_keys[0].cells<T>();
      ForEachPresentRow(keys[0].nulls, rows.size, [&](std::size_t row) {
        const std::uint32_t group = GroupOfRow(groups, row);
        if (!is_empty(group) && IsBetter(best_leading[group], leading[row])) return;
        if (!Counts(rows, row)) return;
        if (is_empty(group) || Beats(keys, row, best_keys, group)) Keep(group, rows, row);
      });
    });
  }
};

template <bool kGreatest>
AggregateFunction ArgExtreme(std::string_view name, Type type) {
  AggregateFunction function = AggregateOf<BestKeyAccumulator<kGreatest>>(name, {type}, type);
  function.variadic = true;
  return function;
}

}  // namespace

void AddPickingAggregates(FunctionRegistry& registry) {
  registry.Add(AggregateOf<BestKeyAccumulator<false>>("min", {Type::text}, Type::text), kMinHelp);
  registry.Add(AggregateOf<BestKeyAccumulator<true>>("max", {Type::text}, Type::text), kMaxHelp);
  for (const Type type : kCarriedTypes) {
    registry.Add(ArgExtreme<false>("arg_min", type),
                 "arg_min(value, key) is the value of the first row with the least key.");
    registry.Add(ArgExtreme<true>("arg_max", type),
                 "arg_max(value, key) is the value of the first row with the greatest key.");
    for (const std::string_view name : {"first", "$first"}) {
      registry.Add(AggregateOf<FirstRowAccumulator>(name, {type}, type),
                   "The value of the first row, even if it is NULL.");
    }
    registry.Add(AggregateOf<LastRowAccumulator>("last", {type}, type),
                 "The value of the last row, even if it is NULL.");
    registry.Add(AggregateOf<FirstValueAccumulator>("any_value", {type}, type),
                 "The first value that is not NULL.");
    AggregateFunction only = AggregateOf<OnlyRowAccumulator>("$only", {type}, type);
    only.can_fail = true;
    registry.Add(std::move(only), "The value of the only row.");
  }
}

}  // namespace entable::internal
