#include "engine/exec/turns/search_keys.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/functions/wrapping.h"

namespace entable::internal {
namespace {

// Covers the rounding of some hundreds of operators on FLOATs, as a share of their operands.
constexpr double kMargin = 0x1p-14;
constexpr double kTinyLength = 1e-18;
// The square of a FLOAT overflows a little above this.
constexpr double kFarAway = 1e18;
// Beyond this, a DOUBLE does not hold every half.
constexpr double kMostExact = 0x1p50;

// The same in every process, since it shows in the order of rows.
[[gnu::noinline]] std::uint64_t StableBits(Type type, Scalar value) {
  return VisitCell(type, [&]<typename T>(T) -> std::uint64_t {
    if constexpr (std::same_as<T, Text>) {
      std::uint64_t hash = 0;
      for (const char byte : value.as<Text>().view())
        hash = (hash + static_cast<unsigned char>(byte) + 1) * 0x100'0000'01B3;
      return hash;
    } else {
      return OrderedBits(value.as<T>());
    }
  });
}

}  // namespace

inline std::optional<double> SearchKeys::Number::operator()() const {
  if (!operand) return 0;
  const Scalar value = operand();
  return value.is_null ? std::nullopt : std::optional(AsDouble(type, value));
}

SearchKeys::SearchKeys(RowCompiler& compiler, const Scan& scan) : search_(*scan.search) {
  const auto fixed = [&](const ExprPtr& expr) {
    return expr == nullptr ? Number() : Number{compiler.Compile(expr), expr->type};
  };
  const auto own = [&](const ExprPtr& expr) {
    if (expr != nullptr) NoteReads(*expr, scan);
    return expr == nullptr ? Number() : Number{compiler.CompileAlone(expr), expr->type};
  };
  for (const Search::Key& key : search_.keys)
    keys_.push_back(
        {own(key.own).operand, compiler.Compile(key.fixed), key.own->type, key.is_narrow});
  for (const Search::Axis& axis : search_.axes) {
    axes_.push_back({own(axis.own), fixed(axis.low.value), fixed(axis.low.reach),
                     fixed(axis.high.value), fixed(axis.high.reach), own(axis.size)});
  }
  own_reach_ = own(search_.own_reach);
}

void SearchKeys::NoteReads(const Expr& expr, const Scan& scan) {
  using enum ExprKind;
  for (const ExprPtr& arg : expr.args) NoteReads(*arg, scan);
  if (expr.kind == kSingleton) fields_.push_back(expr.field);
  if (expr.kind == kSingleton || expr.kind == kParameter || expr.kind == kCurrentTick ||
      (expr.kind == kCall && expr.function->is_host)) {
    reads_only_rows_ = false;
  }
  const auto column = std::ranges::find(scan.columns, expr.column, &ScanColumn::id);
  if (expr.kind != kColumn || column == scan.columns.end()) return;
  columns_.push_back(column->id);
  if (column->kind == ScanColumn::Kind::kField) fields_.push_back(column->field);
}

bool SearchKeys::Reads(ColumnId column) const { return std::ranges::count(columns_, column) != 0; }

[[gnu::always_inline]] inline std::optional<std::uint64_t> SearchKeys::Pack(
    Operand Key::* side) const {
  std::uint64_t packed = 0;
  for (const Key& key : keys_) {
    const Scalar value = (key.*side)();
    if (value.is_null) return std::nullopt;
    if (!search_.keys_are_exact) {
      packed = MixBits(packed + StableBits(key.type, value));
    } else if (key.is_narrow) {
      if (!std::in_range<std::int32_t>(value.as<std::int64_t>())) return std::nullopt;
      packed = packed << 32 | value.as<std::uint32_t>();
    } else {
      packed = value.bits;
    }
  }
  return packed;
}

void SearchKeys::Evaluate(Probe& probe) const {
  const std::optional<std::uint64_t> key = Pack(&Key::fixed);
  probe.kind = key ? Probe::Kind::kIndexed : Probe::Kind::kNoRow;
  probe.key = key.value_or(0);
  probe.shape.axes = axes_.size();
  for (std::size_t axis = 0; axis < axes_.size() && probe.kind == Probe::Kind::kIndexed; ++axis)
    probe.kind = EvaluateAxis(axis, probe);
}

SearchKeys::Probe::Kind SearchKeys::EvaluateAxis(std::size_t axis, Probe& probe) const {
  const Search::Axis& plan = search_.axes[axis];
  const Axis& ends = axes_[axis];
  const bool has_centre = plan.low.value == plan.high.value && plan.low.reach == plan.high.reach;
  const std::optional<double> from = ends.low();
  const std::optional<double> below = ends.low_reach();
  const std::optional<double> to = has_centre ? from : ends.high();
  const std::optional<double> above = has_centre ? below : ends.high_reach();
  if (!from || !below || !to || !above)
    return search_.order == Search::Order::kNearest ? Probe::Kind::kEveryRow : Probe::Kind::kNoRow;
  double magnitude = std::abs(*from) + std::abs(*to) + std::abs(*below) + std::abs(*above);
  if (!(magnitude < (plan.is_exact ? kMostExact : kFarAway))) return Probe::Kind::kEveryRow;
  const double low = *from - *below + (plan.is_exact && plan.low.is_strict ? 1 : 0);
  const double high = *to + *above - (plan.is_exact && plan.high.is_strict ? 1 : 0);
  if (low > high) return Probe::Kind::kNoRow;
  double& centre = probe.region.centre[axis] = (low + high) / 2;
  probe.region.half[axis] = (high - low) / 2;
  probe.shape.widths[axis] = high - low;
  if (ends.size.operand) {
    const double size = probe.shape.sizes[axis] = ends.size().value_or(0);
    if (!(size > kTinyLength && size < kFarAway)) return Probe::Kind::kEveryRow;
    centre = Wrap(*from, 0.0, size).value_or(0);
    magnitude += size * kMargin;
  }
  if (!plan.is_exact) probe.region.half[axis] += magnitude * kMargin + kTinyLength;
  return Probe::Kind::kIndexed;
}

void SearchKeys::AddOwnReach(LiveIndex::Region& region) const {
  if (own_reach_.operand) {
    for (std::size_t axis = 0; axis < axes_.size(); ++axis)
      region.half[axis] += longest_own_reach_ * (1 + 2 * kMargin);
  }
  if (!search_.is_ball) return;
  const double radius = std::ranges::max(region.half);
  region.outer = radius * radius;
}

std::optional<LiveIndex::Entry> SearchKeys::EntryOf(Entity id, const LiveIndex::Point& sizes) {
  const std::optional<std::uint64_t> key = Pack(&Key::own);
  if (!key) return std::nullopt;
  LiveIndex::Entry entry = {{}, *key, id};
  const double reach = own_reach_().value_or(0);
  if (!(reach <= longest_own_reach_))
    longest_own_reach_ = reach < kFarAway ? reach : LiveIndex::kEndless;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::optional<double> at = axes_[axis].own();
    const bool is_circle = sizes[axis] != LiveIndex::kEndless;
    if (!at || !(std::abs(*at) < (is_circle ? LiveIndex::kEndless : 4 * kFarAway))) {
      has_strays_ = true;
      return std::nullopt;
    }
    entry.at[axis] = is_circle ? Wrap(*at, 0.0, sizes[axis]).value_or(0) : *at;
  }
  return entry;
}

}  // namespace entable::internal
