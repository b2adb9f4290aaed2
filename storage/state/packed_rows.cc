#include "storage/state/packed_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <utility>

namespace entable::internal {
namespace {

// The records of so many rows stay in the nearest cache while each of their members is copied.
constexpr std::size_t kTileRows = 32;

// Calls visit(bytes), with that as a constant.
template <typename Visit>
void VisitWidth(std::size_t bytes, const Visit& visit) {
  switch (bytes) {
    case 1:
      return visit(std::integral_constant<std::size_t, 1>());
    case 4:
      return visit(std::integral_constant<std::size_t, 4>());
    case 8:
      return visit(std::integral_constant<std::size_t, 8>());
    default:
      ENTABLE_ASSERT(bytes == sizeof(Text));
      return visit(std::integral_constant<std::size_t, sizeof(Text)>());
  }
}

// Calls step(i) for each i below `count`. The loop over a whole tile is unrolled.
template <typename Step>
void ForEachInTile(std::size_t count, const Step& step) {
  if (count == kTileRows) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kTileRows; ++i) step(i);
  } else {
    for (std::size_t i = 0; i < count; ++i) step(i);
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

void PackedRows::Pack(std::size_t page) noexcept {
  const auto [table, first_column, number] = pages_[page];
  const auto* ids = table->ids().PageVector(number).cells<Entity>();
  const std::size_t rows = table->RowsInPage(number);
  std::array<std::byte*, kTileRows> records;
  for (std::size_t first = 0; first < rows; first += kTileRows) {
    const std::size_t count = std::min(kTileRows, rows - first);
    ForEachInTile(count, [&, all = records_.data(), each = record_bytes_,
                          at = generation_offset_](std::size_t i) {
      const std::uint32_t generation = ids[first + i].generation() + 1;
      records[i] = all + ids[first + i].slot() * each;
      std::memcpy(records[i] + at, &generation, sizeof generation);
    });
    for (const Member& member : members_) {
      const Vector column = table->column(first_column + member.position).PageVector(number);
      const void* source = !member.is_flag           ? column.data
                           : column.nulls != nullptr ? column.nulls
                                                     : BoolVector(false).data;
      VisitWidth(member.bytes, [&](auto width) {
        ForEachInTile(
            count, [&records, width, at = member.offset,
                    from = static_cast<const std::byte*>(source) + first * width](std::size_t i) {
              std::memcpy(records[i] + at, from + i * width, width);
            });
      });
    }
  }
}

bool PackedRows::Gather(std::span<const Entity> ids, std::span<const Output> fields,
                        Bool* missing) const {
  const auto record_of = [all = records_.data(), each = record_bytes_,
                          limit = slot_limit_](Entity id) {
    return all + (id.slot() < limit ? id.slot() : 0) * each;
  };
  std::array<const std::byte*, kTileRows> records;
  for (std::size_t first = 0; first < ids.size(); first += kTileRows) {
    const std::size_t count = std::min(kTileRows, ids.size() - first);
    const Entity* tile = &ids[first];
    const Entity* next = first + 2 * kTileRows <= ids.size() ? tile + kTileRows : tile;
    ForEachInTile(count, [&records, record_of, tile, next, flags = missing + first,
                          at = generation_offset_](std::size_t i) {
      Fetch(record_of(next[i]));
      const Entity id = tile[i];
      std::uint32_t generation = 0;
      std::memcpy(&generation, (records[i] = record_of(id)) + at, sizeof generation);
      flags[i] = static_cast<Bool>(generation != std::uint64_t{id.generation()} + 1);
    });
    for (const Member& member : members_) {
      const Output& out = fields[member.field];
      auto* target = static_cast<std::byte*>(member.is_flag ? out.nulls : out.cells);
      VisitWidth(member.bytes, [&](auto width) {
        ForEachInTile(count,
                      [&records, width, at = member.offset, to = target + first * width](
                          std::size_t i) { std::memcpy(to + i * width, records[i] + at, width); });
      });
    }
  }
  return std::memchr(missing, 1, ids.size()) != nullptr;
}

}  // namespace entable::internal
