#include "engine/exec/scan/term_filter.h"

#include <algorithm>

#include "engine/functions/simd.h"

namespace entable::internal {

TermFilter::TermFilter(const Scan& scan, const Scope& scope)
    : execution_(scope.execution()),
      matches_(scope.execution().matches.Of(scan)),
      changes_(scan.pattern.changes) {
  const State& state = *execution_.state;
  const auto is_sparse = [&](ComponentId component) { return state.HasSideTable(component); };
  std::ranges::copy_if(scan.pattern.all, std::back_inserter(required_), is_sparse);
  std::ranges::copy_if(scan.pattern.none, std::back_inserter(excluded_), is_sparse);
  for (const std::vector<ComponentId>& any : scan.pattern.any) {
    if (std::ranges::any_of(any, is_sparse)) alternatives_.emplace_back(any);
  }
  tests_rows_ =
      !required_.empty() || !excluded_.empty() || !alternatives_.empty() || !changes_.empty();
  for (const LinkTerm& term : scan.pattern.links) {
    const bool in_archetype =
        state.catalog().component(term.relation).storage == StorageKind::kArchetype;
    Link& link = links_.emplace_back(Link{&term, in_archetype});
    if (term.target != nullptr) link.value.emplace(*term.target, scope);
    tests_rows_ = tests_rows_ || !in_archetype;
  }
}

void TermFilter::Start() {
  matches_.Refresh(*execution_.state);
  for (Link& link : links_) {
    if (!link.value) continue;
    const Vector target = link.value->Evaluate();
    link.target = target.is_null(0) ? Entity() : target.cells<Entity>()[0];
  }
}

std::optional<ComponentId> TermFilter::SmallerSparseSet() const {
  if (required_.empty()) return std::nullopt;
  const State& state = *execution_.state;
  const auto size_of = [&](ComponentId component) {
    return RowsToTest({.sparse_set = component}, {&state.table(component)});
  };
  const ComponentId smallest = std::ranges::min(required_, {}, size_of);
  if (matches_.contains_all()) return smallest;
  const std::size_t rows = size_of(smallest);
  std::size_t matched = 0;
  for (const MatchedTable& table : archetypes()) {
    matched += RowsToTest({.matching_archetype = true}, table);
    if (matched > rows) return smallest;
  }
  return std::nullopt;
}

std::size_t TermFilter::RowsToTest(IdOrigin origin, const MatchedTable& table) const {
  if (changes_.empty()) return table.table->size();
  std::size_t rows = 0;
  for (ScanPage page{table, 0}; page.page < table.table->page_count(); ++page.page) {
    origin.page = &page;
    if (IsRecent(origin)) rows += page.rows();
  }
  return rows;
}

std::uint32_t TermFilter::StampPosition(const ChangeTerm& change) const {
  return execution_.state->catalog()
      .component(change.component)
      .StampPosition(change.added ? ChangeKind::kAdded : ChangeKind::kChanged);
}

const PagedArray* TermFilter::StampsIn(IdOrigin origin, const ChangeTerm& change) const {
  if (origin.page == nullptr) return nullptr;
  const std::uint32_t first = origin.matching_archetype
                                  ? origin.page->archetype->FirstColumn(change.component)
                              : origin.sparse_set == change.component ? kFirstFieldColumn
                                                                      : kNoColumn;
  return first == kNoColumn ? nullptr : &origin.page->table->column(first + StampPosition(change));
}

bool TermFilter::IsRecent(IdOrigin origin) const {
  return std::ranges::all_of(changes_, [&](const ChangeTerm& change) {
    const PagedArray* stamps = StampsIn(origin, change);
    return stamps == nullptr || stamps->pages()[origin.page->page].time > execution_.changes_since;
  });
}

void TermFilter::TestChange(std::span<const Entity> ids, IdOrigin origin, const ChangeTerm& change,
                            Scratch& scratch) const {
  Vector stamps;
  if (const PagedArray* column = StampsIn(origin, change)) {
    stamps = column->PageVector(origin.page->page);
  } else {
    // Those that lack the component are turned away by another term.
    execution_.state->Locate(ids, change.component, scratch.locations);
    stamps = scratch.locations.Gather(StampPosition(change), scratch.stamps);
  }
  const auto* __restrict times = stamps.cells<std::uint64_t>();
  Bool* __restrict flags = scratch.flags.data();
  // No time reaches the top bit, and a subtraction is vector code where a comparison is not.
  const std::uint64_t since = execution_.changes_since;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    flags[i] = static_cast<Bool>((since - times[i]) >> 63);
  }
}

bool TermFilter::IsJustSparseSet() const {
  return required_.size() == 1 && excluded_.empty() && alternatives_.empty() && links_.empty() &&
         changes_.empty() && matches_.contains_all();
}

bool TermFilter::ArchetypeHasWantedLinks(const Archetype& archetype) const {
  return std::ranges::all_of(links_, [&](const Link& link) {
    const auto is_wanted = [&](const LinkKey& key) {
      return key.relation == link.term->relation && (!link.value || key.target == link.target);
    };
    return !link.in_archetype ||
           std::ranges::any_of(archetype.links(), is_wanted) != link.term->negated;
  });
}

const Bool* TermFilter::Test(std::span<const Entity> ids, IdOrigin origin, Scratch& scratch) const {
  if (origin.matching_archetype && !tests_rows_) return nullptr;
  const State& state = *execution_.state;
  const std::size_t count = ids.size();
  const Bool* kept = nullptr;
  scratch.kept.resize(count);
  const auto narrow = [&](const Bool* flags, bool negated) {
    (negated ? AndNotMasks : AndMasks)(kept != nullptr ? kept : BoolVector(true).cells<Bool>(),
                                       flags, scratch.kept.data(), count);
    kept = scratch.kept.data();
  };
  if (!origin.matching_archetype && !(origin.sparse_set && matches_.contains_all())) {
    TestArchetypes(ids, scratch.kept.data());
    kept = scratch.kept.data();
  }
  if (!tests_rows_ && links_.empty()) return kept;

  scratch.flags.resize(count);
  Bool* flags = scratch.flags.data();
  const auto has = [&](ComponentId component) {
    const bool all_live = origin.matching_archetype || origin.sparse_set;
    if (all_live && state.HasSideTable(component)) {
      state.side_table(component).HoldsLiving(ids, flags);
    } else {
      state.Has(ids, component, flags);
    }
    return flags;
  };
  for (const ComponentId component : required_) {
    if (component != origin.sparse_set) narrow(has(component), false);
  }
  for (const ComponentId component : excluded_) narrow(has(component), true);
  for (const ChangeTerm& change : changes_) {
    TestChange(ids, origin, change, scratch);
    narrow(flags, false);
  }
  for (const std::span<const ComponentId> any : alternatives_) {
    scratch.any.assign(count, 0);
    for (const ComponentId component : any)
      OrMasks(scratch.any.data(), has(component), scratch.any.data(), count);
    narrow(scratch.any.data(), false);
  }
  for (const Link& link : links_) {
    if (link.in_archetype && origin.matching_archetype) continue;
    if (link.value) {
      state.HasLink(link.term->relation, ids, link.target, flags);
    } else {
      state.HasLink(link.term->relation, ids, flags);
    }
    narrow(flags, link.term->negated);
  }
  return kept;
}

void TermFilter::TestArchetypes(std::span<const Entity> ids, Bool* out) const {
  constexpr std::size_t kLookAhead = 16;
  const Directory& directory = execution_.state->directory();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i + kLookAhead < ids.size()) directory.Prefetch(ids[i + kLookAhead]);
    out[i] = matches_.Contains(directory.Locate(ids[i]).archetype) ? 1 : 0;
  }
}

}  // namespace entable::internal
