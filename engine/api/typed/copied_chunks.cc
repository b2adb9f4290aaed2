// A loop over copies of the rows. It holds the ids, and all that it writes, until the end.
#include <algorithm>
#include <optional>
#include <utility>

#include "common/limits.h"
#include "engine/api/typed/chunks.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

class CopiedChunks : public Chunks {
 public:
  CopiedChunks(Session& session, std::vector<MappedTerm> mapped, std::size_t columns)
      : Chunks(session, std::move(mapped), columns),
        ids_(Candidates()),
        flags_(terms.size()),
        copies_(columns),
        written_(columns) {
    for (const MappedTerm& term : terms) {
      if (term.exists() && term.match != MappedTerm::Match::kOptional) KeepMatching(term);
      for (std::size_t i = 0; i < term.fields().size(); ++i) {
        copies_[term.first_column + i] = ColumnBuffer(term.mapping->members[i].type);
        written_[term.first_column + i] = ColumnBuffer(term.mapping->members[i].type);
      }
    }
    chunk.texts = &texts_;
  }

  const detail::Chunk* Next() override {
    KeepWritten();
    if (visited_ == ids_.size()) return nullptr;
    const std::span<const Entity> ids(ids_.data() + visited_,
                                      std::min(kBatchRows, ids_.size() - visited_));
    for (std::size_t i = 0; i < terms.size(); ++i) Copy(ids, i);
    chunk.entities = ids.data();
    chunk.size = ids.size();
    visited_ += ids.size();
    return &chunk;
  }

  void Finish() override {
    KeepWritten();
    const std::span<const Entity> ids(ids_.data(), visited_);
    const std::vector<FieldWrite> writes = Writes();
    if (writes.empty()) return;
    const auto is_checked = [](const MappedTerm& term) {
      return term.writes && term.mapping->has_checks;
    };
    if (std::ranges::none_of(terms, is_checked)) return session.store().Change(ids, {}, {}, writes);
    Atomically(session.store(), [&] {
      session.store().Change(ids, {}, {}, writes);
      for (const MappedTerm& term : terms) {
        if (is_checked(term)) VerifyChecks(session, *term.mapping, ids);
      }
    });
  }

 private:
  // Those of the matching archetypes or of a required sparse component, whichever are fewest.
  Array<Entity> Candidates() const {
    const State& state = session.state();
    std::optional<ComponentId> sparse;
    bool in_archetypes = false;
    for (const MappedTerm& term : terms) {
      if (term.match != MappedTerm::Match::kRequired) continue;
      if (!state.HasSideTable(term.component())) {
        in_archetypes = true;
      } else if (!sparse || state.RowCount(term.component()) < state.RowCount(*sparse)) {
        sparse = term.component();
      }
    }
    if (!in_archetypes) return state.IdsWith(*sparse);
    const std::vector<ArchetypeId> archetypes = MatchingArchetypes();
    std::size_t rows = 0;
    for (const ArchetypeId id : archetypes) rows += state.archetype(id).table().size();
    if (sparse && state.RowCount(*sparse) < rows) return state.IdsWith(*sparse);
    Array<Entity> ids;
    ids.reserve(rows);
    for (const ArchetypeId id : archetypes) {
      const PagedArray& column = state.archetype(id).table().ids();
      for (std::size_t page = 0; page < column.page_count(); ++page) {
        ids.append({column.PageVector(page).cells<Entity>(), column.RowsInPage(page)});
      }
    }
    return ids;
  }

  void KeepMatching(const MappedTerm& term) {
    Array<Bool> has;
    has.resize(ids_.size());
    session.state().Has(ids_, term.component(), has.data());
    const bool wanted = term.match == MappedTerm::Match::kRequired;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < ids_.size(); ++i) {
      ids_[kept] = ids_[i];
      kept += static_cast<std::size_t>((has[i] != 0) == wanted);
    }
    ids_.resize(kept);
  }

  void Copy(std::span<const Entity> ids, std::size_t position) {
    const MappedTerm& term = terms[position];
    if (!term.exists()) {
      present[position] = BoolVector(false).cells<Bool>();
      return;
    }
    if (term.match == MappedTerm::Match::kOptional) {
      flags_[position].resize(ids.size());
      session.state().Has(ids, term.component(), flags_[position].data());
      present[position] = flags_[position].data();
    }
    if (term.fields().empty()) return;
    session.state().Locate(ids, term.component(), locations_);
    for (std::size_t i = 0; i < term.fields().size(); ++i) {
      const std::size_t at = term.first_column + i;
      const Vector values = locations_.Gather(term.fields()[i].position, copies_[at]);
      columns[at] = copies_[at].data();
      if (term.mapping->members[i].optional) {
        nulls[at] = copies_[at].nulls();
        continue;
      }
      for (std::size_t row = 0; values.nulls != nullptr && row < ids.size(); ++row) {
        if (values.is_null(row) && locations_.found(row)) {
          FailNullInMember(session.catalog(), term.fields()[i], ids[row]);
        }
      }
    }
  }

  void KeepWritten() {
    const std::size_t rows = std::exchange(chunk.size, 0);
    for (const MappedTerm& term : terms) {
      for (std::size_t i = 0; rows != 0 && term.writes && i < term.fields().size(); ++i) {
        written_[term.first_column + i].Append(copies_[term.first_column + i].view(), rows);
      }
    }
    texts_.Clear();
  }

  std::vector<FieldWrite> Writes() const {
    std::vector<FieldWrite> writes;
    for (const MappedTerm& term : terms) {
      for (std::size_t i = 0; term.writes && i < term.fields().size(); ++i) {
        const FieldId field = term.fields()[i];
        const Vector values = written_[term.first_column + i].view();
        for (std::size_t row = 0; values.type == Type::text && row < visited_; ++row) {
          if (values.is_null(row)) continue;
          RequireStorableText(session.catalog(), field, values.cells<Text>()[row].view());
        }
        writes.push_back({field, values});
      }
    }
    return writes;
  }

  Array<Entity> ids_;
  std::size_t visited_ = 0;
  Locations locations_;
  std::vector<Array<Bool>> flags_;  // by term
  // By column: the chunk's rows, and all those before them.
  std::vector<ColumnBuffer> copies_;
  std::vector<ColumnBuffer> written_;
  TextArena texts_;
};

}  // namespace

std::unique_ptr<Chunks> MakeCopiedChunks(Session& session, std::vector<MappedTerm> terms,
                                         std::size_t columns) {
  return std::make_unique<CopiedChunks>(session, std::move(terms), columns);
}

}  // namespace entable::internal
