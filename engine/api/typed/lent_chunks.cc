// A loop over the archetypes' own pages.
#include <cstring>
#include <utility>

#include "common/limits.h"
#include "engine/api/typed/chunks.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

static_assert(std::size_t{1} << kMaxPageShift <= kBatchRows, "BoolVector must cover a page");

class LentChunks : public Chunks {
 public:
  LentChunks(Session& session, std::vector<MappedTerm> terms, std::size_t columns)
      : Chunks(session, std::move(terms), columns), archetypes_(MatchingArchetypes()) {
    for (const ArchetypeId id : archetypes_) RequireValues(session.state().archetype(id));
  }

  const detail::Chunk* Next() override {
    if (next_archetype_ == archetypes_.size()) return nullptr;
    const ArchetypeId id = archetypes_[next_archetype_];
    for (std::size_t i = 0; i < terms.size(); ++i) Lend(id, i);
    const Table& table = session.state().archetype(id).table();
    chunk.size = table.RowsInPage(page_);
    chunk.entities = table.ids().PageVector(page_).cells<Entity>();
    if (++page_ == table.page_count()) {
      page_ = 0;
      ++next_archetype_;
    }
    return &chunk;
  }

  void Finish() override {}

 private:
  static std::uint32_t FirstColumnOf(const Archetype& archetype, const MappedTerm& term) {
    return term.exists() ? archetype.FirstColumn(term.component()) : kNoColumn;
  }

  void RequireValues(const Archetype& archetype) const {
    for (const MappedTerm& term : terms) {
      const std::uint32_t first = FirstColumnOf(archetype, term);
      for (std::size_t i = 0; first != kNoColumn && i < term.fields().size(); ++i) {
        const PagedArray& column = archetype.table().column(first + term.fields()[i].position);
        if (term.mapping->members[i].optional || !column.may_have_nulls()) continue;
        if (const std::size_t row = FirstNull(column); row != column.size()) {
          FailNullInMember(session.catalog(), term.fields()[i], archetype.table().IdAt(row));
        }
      }
    }
  }

  // The column's size if there is none.
  static std::size_t FirstNull(const PagedArray& column) {
    for (std::size_t page = 0; page < column.page_count(); ++page) {
      const Bool* flags = column.PageVector(page).nulls;
      if (flags == nullptr) continue;
      if (const void* found = std::memchr(flags, 1, column.RowsInPage(page))) {
        return page * column.page_rows() + (static_cast<const Bool*>(found) - flags);
      }
    }
    return column.size();
  }

  void Lend(ArchetypeId id, std::size_t position) {
    const MappedTerm& term = terms[position];
    const std::uint32_t first = FirstColumnOf(session.state().archetype(id), term);
    present[position] = BoolVector(first != kNoColumn).cells<Bool>();
    if (first == kNoColumn) return;
    std::size_t at = term.first_column;
    for (const FieldId field : term.fields()) {
      const std::uint32_t column = first + field.position;
      if (term.writes) {
        columns[at] = ColumnWriter(session.store().WritableTable(id).mutable_column(column))
                          .MutableCells(page_);
      } else {
        const Vector page = session.state().archetype(id).table().column(column).PageVector(page_);
        columns[at] = const_cast<void*>(page.data);
        nulls[at] = const_cast<Bool*>(page.nulls);
      }
      ++at;
    }
  }

  const std::vector<ArchetypeId> archetypes_;
  std::size_t next_archetype_ = 0;
  std::size_t page_ = 0;
};

}  // namespace

std::unique_ptr<Chunks> MakeLentChunks(Session& session, std::vector<MappedTerm> terms,
                                       std::size_t columns) {
  return std::make_unique<LentChunks>(session, std::move(terms), columns);
}

}  // namespace entable::internal
