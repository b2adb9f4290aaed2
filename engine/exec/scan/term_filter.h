// Tests entities against the terms of a pattern that an archetype does not settle: those on sparse
// components, on links and on changes.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_TERM_FILTER_H_
#define ENTABLE_ENGINE_EXEC_SCAN_TERM_FILTER_H_

#include <optional>
#include <span>
#include <vector>

#include "engine/exec/cache/matches.h"
#include "engine/exec/expr/evaluator.h"
#include "engine/exec/scan/scan_page.h"
#include "planner/plan.h"
#include "storage/state/state.h"

namespace entable::internal {

// How a scan came by its ids, which says what is known of them already.
struct IdOrigin {
  // They are the rows of an archetype that matches, and that has the links which make archetypes.
  bool matching_archetype = false;
  // They are the rows of this sparse component.
  std::optional<ComponentId> sparse_set;
  // They are a whole page of either.
  const ScanPage* page = nullptr;
};

// Threads may share one between calls of Start.
class TermFilter {
 public:
  struct Link {
    const LinkTerm* term;
    bool in_archetype;
    std::optional<FixedValue> value;
    Entity target;  // Entity{} for NULL, to which nothing links
  };
  struct Scratch {
    Array<Bool> kept;
    Array<Bool> flags;
    Array<Bool> any;
    Locations locations;
    ColumnBuffer stamps{Type::int64};
  };

  TermFilter(const Scan& scan, const Scope& scope);

  // Brings the matches up to date, and evaluates the targets of links.
  void Start();

  std::span<const MatchedTable> archetypes() const { return matches_.Occupied(*execution_.state); }
  std::span<const Link> links() const { return links_; }
  // One to drive a scan from instead of the archetypes.
  std::optional<ComponentId> SmallerSparseSet() const;
  // Whether the matches are exactly the rows of one sparse set.
  bool IsJustSparseSet() const;
  // Whether the rows of a matching archetype still have to be tested.
  bool tests_rows() const { return tests_rows_; }

  bool HasWantedLinks(const Archetype& archetype) const {
    return links_.empty() || ArchetypeHasWantedLinks(archetype);
  }
  // False if the page is too old to have the changes that are wanted.
  bool MayHaveChanges(IdOrigin origin) const { return changes_.empty() || IsRecent(origin); }
  // A mask of the ids that match, or nullptr if all are known to.
  const Bool* Test(std::span<const Entity> ids, IdOrigin origin, Scratch& scratch) const;

 private:
  bool ArchetypeHasWantedLinks(const Archetype& archetype) const;
  // Rows of the matching archetypes, or of a sparse set, on pages that may have the changes.
  std::size_t RowsToTest(IdOrigin origin, const MatchedTable& table) const;
  // nullptr if the page's table lacks them.
  const PagedArray* StampsIn(IdOrigin origin, const ChangeTerm& change) const;
  std::uint32_t StampPosition(const ChangeTerm& change) const;
  bool IsRecent(IdOrigin origin) const;
  void TestChange(std::span<const Entity> ids, IdOrigin origin, const ChangeTerm& change,
                  Scratch& scratch) const;
  void TestArchetypes(std::span<const Entity> ids, Bool* out) const;

  const Execution& execution_;
  Matches& matches_;
  std::vector<ComponentId> required_;
  std::vector<ComponentId> excluded_;
  std::vector<std::span<const ComponentId>> alternatives_;
  std::vector<Link> links_;
  std::span<const ChangeTerm> changes_;
  bool tests_rows_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_TERM_FILTER_H_
