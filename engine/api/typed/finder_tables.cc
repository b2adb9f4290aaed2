#include "engine/api/typed/finder_tables.h"

#include <algorithm>
#include <array>

#include "engine/session/session.h"
#include "entable/detail/cell.h"
#include "entable/detail/finder.h"

namespace entable::internal {

using detail::Finder;

static_assert(Finder::kPageShift == kMaxPageShift);
static_assert(Finder::kPageBytes == sizeof(PagedArray::Page) &&
              offsetof(PagedArray::Page, cells) == 0 &&
              offsetof(PagedArray::Page, nulls) == sizeof(void*));
static_assert(sizeof(Finder::Slot) == sizeof(Directory::Slot) &&
              offsetof(Finder::Slot, archetype) == offsetof(Directory::Slot, location.archetype) &&
              offsetof(Finder::Slot, row) == offsetof(Directory::Slot, location.row));
static_assert(sizeof(detail::TextCell) == sizeof(Text) &&
              detail::TextCell::kInlineBytes == Text::kInlineBytes);
static_assert(std::ranges::all_of(
    std::array{Type::boolean, Type::int32, Type::int64, Type::float32, Type::float64, Type::text,
               Type::entity, Type::object, Type::blob},
    [](Type type) { return detail::CellBytesOf(type) == CellBytes(type); }));

void FinderTables::Add(const Session& session, ArchetypeId archetype, const PagedArray* columns,
                       std::span<const FieldId> fields, std::span<const detail::FieldType> members,
                       Finder& finder) {
  const State& state = session.state();
  if (fields.empty() || state.page_shift() != Finder::kPageShift) return;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!members[i].optional && columns[fields[i].position].may_have_nulls()) return;
  }
  if (!state.layout().Is(epoch_)) {
    for (const std::size_t first : known_) pages_[first] = nullptr;
    known_.clear();
    pages_.resize(state.archetypes().size() * fields.size());
    epoch_ = state.layout().current();
  }
  const std::size_t first = ToIndex(archetype) * fields.size();
  if (pages_[first] == nullptr) {
    known_.push_back(first);
    for (std::size_t i = 0; i < fields.size(); ++i) {
      pages_[first + i] = columns[fields[i].position].pages();
    }
  }
  const PagedArray& slots = state.directory().slots();
  finder = {.session = &session,
            .epoch = &state.layout().Publish(),
            .epoch_number = epoch_,
            .slots = slots.pages(),
            .slot_count = static_cast<std::uint32_t>(slots.size()),
            .archetype_count = static_cast<std::uint32_t>(state.archetypes().size()),
            .columns = pages_.data()};
}

}  // namespace entable::internal
