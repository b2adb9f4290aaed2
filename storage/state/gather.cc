// Following a batch of ids. Each pass is a short loop that fetches ahead, so cache misses overlap.
#include <algorithm>

#include "storage/state/state.h"

namespace entable::internal {
namespace {

constexpr std::size_t kFetchAhead = Directory::kFetchAhead;
// In a column no larger, fetching ahead costs more than it saves.
constexpr std::size_t kBytesNearby = std::size_t{1} << 20;

// Calls visit(i) for each of `ids`, once `where` has had time to fetch it.
template <typename Where, typename Visit>
void VisitFetchingAhead(std::span<const Entity> ids, const Where& where, const Visit& visit) {
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i + kFetchAhead < ids.size()) where.Prefetch(ids[i + kFetchAhead]);
    visit(i);
  }
}

const PagedArray* FirstColumnIn(const Archetype& archetype, ComponentId component) {
  const std::uint32_t first = archetype.FirstColumn(component);
  return first == kNoColumn ? nullptr : &archetype.table().ids() + first;
}

template <typename T>
void GatherFromColumn(const PagedArray& column, std::span<const std::uint32_t> rows,
                      T* __restrict out) {
  const auto cells = column.cells<T>();
  // Row 0 stands in where there is none.
  const auto cell_at = [&](std::size_t i) { return &cells[rows[i] == kNoRow ? 0 : rows[i]]; };
  std::size_t i = 0;
  for (const bool far = column.size() * sizeof(T) > kBytesNearby;
       far && i + kFetchAhead < rows.size(); ++i) {
    Fetch(cell_at(i + kFetchAhead));
    out[i] = *cell_at(i);
  }
  for (; i < rows.size(); ++i) out[i] = *cell_at(i);
}

// Returns whether any of the columns may hold a NULL.
template <typename T>
bool GatherFromColumns(const PagedArray* const* columns, std::uint32_t position,
                       std::span<const std::uint32_t> rows, T* __restrict out) {
  static constexpr T kAbsent{};
  const auto cell_at = [&](std::size_t i) {
    return rows[i] == kNoRow ? &kAbsent : &columns[i][position].cells<T>()[rows[i]];
  };
  bool nulls = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i + kFetchAhead < rows.size()) Fetch(cell_at(i + kFetchAhead));
    out[i] = *cell_at(i);
    nulls |= rows[i] != kNoRow && columns[i][position].may_have_nulls();
  }
  return nulls;
}

}  // namespace

Vector Locations::Gather(std::uint32_t position, ColumnBuffer& out) const {
  out.Reset(size());
  if (size() == 0) return out.view();
  const bool stored_nulls = VisitCell(out.type(), [&]<typename T>(T) {
    if (shared_columns_ == nullptr) {
      return GatherFromColumns(columns_.data(), position, rows_, out.cells<T>());
    }
    GatherFromColumn(shared_columns_[position], rows_, out.cells<T>());
    return shared_columns_[position].may_have_nulls();
  });
  if (stored_nulls) {
    Bool* nulls = out.nulls();
    for (std::size_t i = 0; i < size(); ++i) {
      const PagedArray* columns = shared_columns_ != nullptr ? shared_columns_ : columns_[i];
      nulls[i] = static_cast<Bool>(!found(i) || columns[position].is_null(rows_[i]));
    }
  } else if (!all_found_) {
    std::ranges::transform(rows_, out.nulls(), [](std::uint32_t row) { return row == kNoRow; });
  }
  return out.view();
}

void State::Alive(std::span<const Entity> ids, Bool* out) const {
  VisitFetchingAhead(ids, directory_,
                     [&](std::size_t i) { out[i] = static_cast<Bool>(Alive(ids[i])); });
}

void State::Has(std::span<const Entity> ids, ComponentId component, Bool* out) const {
  if (HasSideTable(component)) {
    const SideTable& side = side_table(component);
    VisitFetchingAhead(ids, side, [&](std::size_t i) {
      out[i] = static_cast<Bool>(side.RowOf(ids[i]) != kNoRow);
    });
    return;
  }
  ArchetypeId last = kNoArchetype;
  bool has = false;
  VisitFetchingAhead(ids, directory_, [&](std::size_t i) {
    const Location location = Locate(ids[i]);
    if (location.archetype != last) {
      last = location.archetype;
      has = location.alive() && archetype(last).Has(component);
    }
    out[i] = static_cast<Bool>(has);
  });
}

void State::Locate(std::span<const Entity> ids, ComponentId component, Locations& out,
                   const Bool* id_nulls) const {
  out.rows_.resize(ids.size());
  out.shared_columns_ = nullptr;
  std::uint32_t* rows = out.rows_.data();
  if (HasSideTable(component)) {
    const SideTable& side = side_table(component);
    VisitFetchingAhead(ids, side, [&](std::size_t i) { rows[i] = side.RowOf(ids[i]); });
    if (side.table().size() != 0) out.shared_columns_ = &side.table().ids() + kFirstFieldColumn;
  } else {
    LocateInArchetypes(ids, component, out);
  }
  for (std::size_t i = 0; id_nulls != nullptr && i < ids.size(); ++i) {
    rows[i] = id_nulls[i] != 0 ? kNoRow : rows[i];
  }
  out.all_found_ = std::count(rows, rows + ids.size(), kNoRow) == 0;
}

void State::LocateInArchetypes(std::span<const Entity> ids, ComponentId component,
                               Locations& out) const {
  out.archetypes_.resize(ids.size());
  ArchetypeId* found = out.archetypes_.data();
  std::uint32_t* rows = out.rows_.data();
  // They meet if all the living are in one archetype: kNoArchetype is the largest id, and 1 more
  // than it is the smallest.
  std::uint32_t lowest = ToIndex(kNoArchetype);
  std::uint32_t above_highest = 0;
  VisitFetchingAhead(ids, directory_, [&](std::size_t i) {
    const Location location = Locate(ids[i]);
    found[i] = location.archetype;
    rows[i] = location.alive() ? location.row : kNoRow;
    lowest = std::min(lowest, ToIndex(location.archetype));
    above_highest = std::max(above_highest, ToIndex(location.archetype) + 1);
  });
  if (above_highest == 0) return;
  if (lowest + 1 == above_highest) {
    out.shared_columns_ = FirstColumnIn(archetype(ArchetypeId{lowest}), component);
    if (out.shared_columns_ == nullptr) out.rows_.assign(ids.size(), kNoRow);
    return;
  }
  // Search each archetype once, unless they far outnumber the ids.
  const bool tabulate = above_highest - lowest <= ids.size();
  out.by_archetype_.resize(tabulate ? above_highest - lowest : 0);
  for (std::uint32_t i = 0; i < out.by_archetype_.size(); ++i) {
    out.by_archetype_[i] = FirstColumnIn(archetype(ArchetypeId{lowest + i}), component);
  }
  out.columns_.resize(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (rows[i] == kNoRow) continue;
    out.columns_[i] = tabulate ? out.by_archetype_[ToIndex(found[i]) - lowest]
                               : FirstColumnIn(archetype(found[i]), component);
    rows[i] = out.columns_[i] == nullptr ? kNoRow : rows[i];
  }
}

}  // namespace entable::internal
