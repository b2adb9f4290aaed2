#include "storage/state/packed_rows.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace entable::internal {
namespace {

template <typename T, std::size_t N>
struct PackedRecord {
  T generation_plus_one;  // 0 if the slot lacks the component
  std::array<T, N> cells;
};

// Calls visit(T(), the indexes of the fields), with a T of that width.
template <typename Visit>
auto VisitRecord(std::size_t cell_bytes, std::size_t fields, const Visit& visit) {
  const auto of_width = [&](auto cell) {
    return fields == 1   ? visit(cell, std::make_index_sequence<1>())
           : fields == 2 ? visit(cell, std::make_index_sequence<2>())
                         : visit(cell, std::make_index_sequence<3>());
  };
  return cell_bytes == sizeof(std::uint32_t) ? of_width(std::uint32_t())
                                             : of_width(std::uint64_t());
}

// Calls visit(table, the component's first column in it).
template <typename Visit>
void ForEachTableWith(const State& state, ComponentId component, const Visit& visit) {
  if (state.HasSideTable(component)) return visit(state.table(component), kFirstFieldColumn);
  for (const ArchetypeId id : state.archetypes().With(component)) {
    visit(state.archetype(id).table(), state.archetype(id).FirstColumn(component));
  }
}

// The cells may be floats.
template <typename T>
void CopyBits(void* to, std::size_t to_index, const void* from, std::size_t from_index) {
  std::memcpy(static_cast<T*>(to) + to_index, static_cast<const T*>(from) + from_index, sizeof(T));
}

}  // namespace

std::size_t PackedRows::BytesFor(const State& state, ComponentId component,
                                 std::span<const std::uint32_t> positions) {
  if (positions.size() > kMostFields) return 0;
  const auto width_of = [&](std::uint32_t position) {
    return CellBytes(state.catalog().field({component, position}).type);
  };
  const std::size_t width = width_of(positions[0]);
  bool suits = (width == sizeof(std::uint32_t) || width == sizeof(std::uint64_t)) &&
               std::ranges::count(positions, width, width_of) == std::ssize(positions);
  ForEachTableWith(state, component, [&](const Table& table, std::uint32_t first) {
    for (const std::uint32_t position : positions) {
      suits = suits && !table.column(first + position).may_have_nulls();
    }
  });
  return suits ? state.directory().slot_limit() * width * (positions.size() + 1) : 0;
}

PackedRows::PackedRows(const State& state, ComponentId component,
                       std::span<const std::uint32_t> positions)
    : cell_bytes_(CellBytes(state.catalog().field({component, positions[0]}).type)),
      field_count_(positions.size()),
      slot_limit_(state.directory().slot_limit()),
      records_(slot_limit_ * cell_bytes_ * (field_count_ + 1)) {
  std::size_t rows = 0;
  ForEachTableWith(state, component, [&](const Table& table, std::uint32_t first) {
    rows += table.size();
    for (std::size_t page = 0; page < table.page_count(); ++page) {
      SourcePage source{table.ids().PageVector(page).cells<Entity>(), table.RowsInPage(page)};
      for (std::size_t i = 0; i < field_count_; ++i) {
        source.cells[i] = table.column(first + positions[i]).PageVector(page).data;
      }
      pages_.push_back(source);
    }
  });
  // Slot 0 is never in use.
  const bool fills_all = rows + 1 == slot_limit_;
  std::memset(records_.data(), 0, fills_all ? records_.size() / slot_limit_ : records_.size());
}

void PackedRows::Pack(std::size_t page) noexcept {
  VisitRecord(cell_bytes_, field_count_,
              [&]<typename T, std::size_t... Fields>(T, std::index_sequence<Fields...>) {
                const SourcePage source = pages_[page];
                auto* records =
                    reinterpret_cast<PackedRecord<T, sizeof...(Fields)>*>(records_.data());
                for (std::size_t row = 0; row < source.rows; ++row) {
                  const Entity id = source.ids[row];
                  auto& record = records[id.slot()];
                  record.generation_plus_one = id.generation() + 1;
                  (CopyBits<T>(record.cells.data(), Fields, source.cells[Fields], row), ...);
                }
              });
}

bool PackedRows::Gather(std::span<const Entity> ids, const Cells& cells, Bool* missing) const {
  constexpr std::size_t kAhead = 32;
  VisitRecord(cell_bytes_, field_count_,
              [&]<typename T, std::size_t... Fields>(T, std::index_sequence<Fields...>) {
                const auto* records =
                    reinterpret_cast<const PackedRecord<T, sizeof...(Fields)>*>(records_.data());
                const auto record_of = [records, limit = slot_limit_](Entity id) {
                  return &records[id.slot() < limit ? id.slot() : 0];
                };
                const auto gather = [=, out = cells](std::size_t i) {
                  const auto& record = *record_of(ids[i]);
                  missing[i] = record.generation_plus_one != std::uint64_t{ids[i].generation()} + 1;
                  (CopyBits<T>(out[Fields], i, record.cells.data(), Fields), ...);
                };
                const Entity* const first = ids.data();
                std::size_t i = 0;
                for (const std::size_t count = ids.size(); i + kAhead < count; ++i) {
                  Fetch(record_of(first[i + kAhead]));
                  gather(i);
                }
                for (; i < ids.size(); ++i) gather(i);
              });
  return std::memchr(missing, 1, ids.size()) != nullptr;
}

}  // namespace entable::internal
