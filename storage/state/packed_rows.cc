#include "storage/state/packed_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <utility>

namespace entable::internal {
namespace {

// The records of so many rows stay in the nearest cache while each of their groups is copied.
constexpr std::size_t kTileRows = 256;
constexpr std::size_t kRowsAhead = 32;
constexpr std::size_t kBytesAhead = 1024;
constexpr std::size_t kMostOfGroup = 3;

// Calls visit(value), with that as a constant.
template <std::size_t... kValues, typename Visit>
void VisitConstant(std::size_t value, const Visit& visit) {
  ENTABLE_ASSERT(((value == kValues) || ...));
  ((value == kValues ? visit(std::integral_constant<std::size_t, kValues>()) : void()), ...);
}

// It is passed by value, so that no store can be taken to change it.
struct Records {
  std::byte* Of(Entity id) const { return all + (id.slot() < limit ? id.slot() : 0) * bytes; }

  std::byte* all;
  std::size_t bytes;
  std::size_t limit;
  std::size_t generation_offset;
};

// The first group finds the records and sees to the generations. It lists them for any later ones.
constexpr std::size_t kOnly = 0;
constexpr std::size_t kFirst = 1;
constexpr std::size_t kLater = 2;
using Tile = std::array<std::byte*, kTileRows>;

template <std::size_t kRole, std::size_t kWidth, std::size_t... kMember>
[[gnu::noinline]] void PackGroup(Records records, std::span<const Entity> ids, Tile& tile,
                                 std::size_t offset,
                                 std::array<const std::byte*, sizeof...(kMember)> columns,
                                 std::index_sequence<kMember...> /*members*/) {
  const auto from = columns;
  const std::size_t count = ids.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    std::byte* record = kRole == kLater ? tile[i] : records.all + ids[i].slot() * records.bytes;
    if constexpr (kRole == kFirst) tile[i] = record;
    if constexpr (kRole != kLater) {
      const std::uint32_t generation = ids[i].generation() + 1;
      FetchPast(record, kBytesAhead);
      std::memcpy(record + records.generation_offset, &generation, sizeof generation);
    }
    (std::memcpy(record + offset + kMember * kWidth, from[kMember] + i * kWidth, kWidth), ...);
  }
}

// The first group also fetches ahead[i] and sets missing[i].
template <std::size_t kRole, std::size_t kWidth, std::size_t... kMember>
[[gnu::noinline]] void GatherGroup(Records records, std::span<const Entity> ids, Tile& tile,
                                   std::size_t offset, const Entity* ahead, Bool* missing,
                                   std::array<std::byte*, sizeof...(kMember)> columns,
                                   std::index_sequence<kMember...> /*members*/) {
  const auto to = columns;
  const std::size_t count = ids.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    std::byte* record = kRole == kLater ? tile[i] : records.Of(ids[i]);
    if constexpr (kRole == kFirst) tile[i] = record;
    if constexpr (kRole != kLater) {
      FetchPast(records.all, ahead[i].slot() * records.bytes);
      std::uint32_t generation = 0;
      std::memcpy(&generation, record + records.generation_offset, sizeof generation);
      missing[i] = static_cast<Bool>(generation != std::uint64_t{ids[i].generation()} + 1);
    }
    (std::memcpy(to[kMember] + i * kWidth, record + offset + kMember * kWidth, kWidth), ...);
  }
}

}  // namespace

PackedRows::PackedRows(const State& state, ComponentId component,
                       std::span<const std::uint32_t> positions)
    : nullable_(positions.size()), slot_limit_(state.directory().slot_limit()) {
  state.ForEachTableWith(component, [&](const Table& table, std::uint32_t first) {
    rows_ += table.size();
    for (std::uint32_t page = 0; page < table.page_count(); ++page)
      pages_.push_back({&table, first, page});
    for (std::size_t i = 0; i < positions.size(); ++i) {
      nullable_[i] = nullable_[i] || table.column(first + positions[i]).may_have_nulls();
    }
  });
  for (std::uint32_t i = 0; i < positions.size(); ++i) {
    const std::size_t bytes = CellBytes(state.catalog().field({component, positions[i]}).type);
    members_.push_back({i, positions[i], static_cast<std::uint32_t>(bytes), 0, false});
    if (nullable_[i]) members_.push_back({i, positions[i], sizeof(Bool), 0, true});
    if (bytes > sizeof(std::uint32_t)) generation_offset_ += bytes;
  }
  std::ranges::sort(members_, std::greater(), &Member::bytes);
  std::size_t used = 0;
  for (Member& member : members_) {
    member.offset = used + (used < generation_offset_ ? 0 : sizeof(std::uint32_t));
    used += member.bytes;
    if (groups_.empty() || groups_.back().count == kMostOfGroup ||
        members_[groups_.back().first].bytes != member.bytes) {
      groups_.push_back({static_cast<std::uint32_t>(&member - members_.data()), 0});
    }
    ++groups_.back().count;
  }
  // No record lies across more cache lines than it must.
  used += sizeof(std::uint32_t);
  record_bytes_ = used <= kBlockAlignment
                      ? std::bit_ceil(used)
                      : (used + kBlockAlignment - 1) / kBlockAlignment * kBlockAlignment;
}

void PackedRows::Allocate() {
  records_.resize(bytes());
  // Slot 0 is never in use.
  std::memset(records_.data(), 0, rows_ + 1 == slot_limit_ ? record_bytes_ : bytes());
}

template <typename Visit>
void PackedRows::ForEachGroup(const Visit& visit) const {
  for (const Group& group : groups_) {
    const Member* members = &members_[group.first];
    const std::size_t place = groups_.size() == 1 ? kOnly : group.first == 0 ? kFirst : kLater;
    VisitConstant<kOnly, kFirst, kLater>(place, [&](auto role) {
      VisitConstant<1, 4, 8, sizeof(Text)>(members->bytes, [&](auto width) {
        VisitConstant<1, 2, kMostOfGroup>(group.count,
                                          [&](auto count) { visit(role, width, count, members); });
      });
    });
  }
}

void PackedRows::Pack(std::size_t page) noexcept {
  const SourcePage source = pages_[page];
  const Table& table = *source.table;
  const std::span ids(table.ids().PageVector(source.page).cells<Entity>(),
                      table.RowsInPage(source.page));
  const auto cells_of = [&](const Member& member) {
    const Vector column =
        table.column(source.first_column + member.position).PageVector(source.page);
    if (!member.is_flag) return column.data;
    return column.nulls != nullptr ? column.nulls : BoolVector(false).data;
  };
  const Records records{records_.data(), record_bytes_, slot_limit_, generation_offset_};
  Tile found;
  const std::size_t most = groups_.size() == 1 ? ids.size() : kTileRows;
  for (std::size_t first = 0; first < ids.size(); first += most) {
    const std::span tile = ids.subspan(first, std::min(most, ids.size() - first));
    ForEachGroup([&](auto role, auto width, auto count, const Member* members) {
      std::array<const std::byte*, count> columns;
      for (std::size_t i = 0; i < count; ++i)
        columns[i] = static_cast<const std::byte*>(cells_of(members[i])) + first * width;
      PackGroup<role, width>(records, tile, found, members->offset, columns,
                             std::make_index_sequence<count>());
    });
  }
}

bool PackedRows::Gather(std::span<const Entity> ids, std::span<const Output> fields,
                        Bool* missing) const {
  const Records records{const_cast<std::byte*>(records_.data()), record_bytes_, slot_limit_,
                        generation_offset_};
  Tile found;
  const std::size_t most = groups_.size() == 1 ? ids.size() : kTileRows;
  for (std::size_t first = 0, size = 0; first < ids.size(); first += size) {
    // The last few have nothing ahead of them.
    const std::size_t left = ids.size() - first;
    size = left > kRowsAhead ? std::min(most, left - kRowsAhead) : left;
    const std::span tile = ids.subspan(first, size);
    const Entity* ahead = tile.data() + (left > kRowsAhead ? kRowsAhead : 0);
    ForEachGroup([&](auto role, auto width, auto count, const Member* members) {
      std::array<std::byte*, count> columns;
      for (std::size_t i = 0; i < count; ++i) {
        const Output& out = fields[members[i].field];
        columns[i] =
            static_cast<std::byte*>(members[i].is_flag ? out.nulls : out.cells) + first * width;
      }
      GatherGroup<role, width>(records, tile, found, members->offset, ahead, missing + first,
                               columns, std::make_index_sequence<count>());
    });
  }
  return std::memchr(missing, 1, ids.size()) != nullptr;
}

}  // namespace entable::internal
