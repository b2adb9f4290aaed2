#include "engine/api/typed/chunks.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "common/strings.h"
#include "engine/api/typed/typed_state.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

bool CanBeLent(const Store& store, const MappedTerm& term) {
  if (!term.exists()) return true;
  if (store.state().HasSideTable(term.component())) return false;
  if (!term.writes) return true;
  return !term.mapping->has_checks &&
         std::ranges::none_of(term.mapping->members, &detail::FieldType::optional) &&
         std::ranges::all_of(term.fields(),
                             [&](FieldId field) { return store.AllowsDirectWrite(field); });
}

void RequireDistinctTerms(const Catalog& catalog, std::span<const MappedTerm> terms) {
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (const MappedTerm& earlier : terms.first(i)) {
      if (terms[i].exists() && earlier.exists() && earlier.component() == terms[i].component()) {
        Fail(ErrorCode::invalid_argument,
             Concat("component ", catalog.component(earlier.component()).name, " is given twice"));
      }
    }
  }
}

}  // namespace

Chunks::Chunks(Session& session, std::vector<MappedTerm> terms, std::size_t columns)
    : session(session),
      terms(std::move(terms)),
      columns(columns),
      nulls(columns),
      present(this->terms.size()),
      chunk{.columns = this->columns.data(), .nulls = nulls.data(), .present = present.data()} {}

std::vector<ArchetypeId> Chunks::MatchingArchetypes() const {
  const State& state = session.state();
  const auto decides = [&](const MappedTerm& term) {
    return term.exists() && term.match != MappedTerm::Match::kOptional &&
           !state.HasSideTable(term.component());
  };
  std::optional<std::span<const ArchetypeId>> fewest;
  for (const MappedTerm& term : terms) {
    if (!decides(term) || term.match != MappedTerm::Match::kRequired) continue;
    const std::span<const ArchetypeId> with = state.archetypes().With(term.component());
    if (!fewest || with.size() < fewest->size()) fewest = with;
  }
  std::vector<ArchetypeId> matching;
  for (const ArchetypeId id : *fewest) {
    const Archetype& archetype = state.archetype(id);
    const auto fits = [&](const MappedTerm& term) {
      return !decides(term) ||
             archetype.Has(term.component()) == (term.match == MappedTerm::Match::kRequired);
    };
    if (archetype.table().size() != 0 && std::ranges::all_of(terms, fits)) matching.push_back(id);
  }
  return matching;
}

std::unique_ptr<Chunks> OpenChunks(Session& session, std::span<const detail::LoopTerm> terms) {
  std::vector<MappedTerm> mapped;
  mapped.reserve(terms.size());
  std::size_t columns = 0;
  bool possible = true;
  for (const detail::LoopTerm& term : terms) {
    const Mapping& mapping = MappingOf(session, *term.list);
    mapped.push_back({&mapping, term.match, term.writes && mapping.complete, columns});
    if (term.match != MappedTerm::Match::kExcluded) columns += term.list->types[0]->fields.size();
    if (term.match == MappedTerm::Match::kRequired && !mapping.complete) possible = false;
  }
  RequireDistinctTerms(session.catalog(), mapped);
  if (!possible) return nullptr;
  const bool lent = std::ranges::all_of(
      mapped, [&](const MappedTerm& term) { return CanBeLent(session.store(), term); });
  return (lent ? MakeLentChunks : MakeCopiedChunks)(session, std::move(mapped), columns);
}

}  // namespace entable::internal
