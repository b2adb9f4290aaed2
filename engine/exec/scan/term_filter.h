// Tests entities against the terms of a pattern that an archetype does not settle: those on sparse
// components, on links and on changes.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_TERM_FILTER_H_
#define ENTABLE_ENGINE_EXEC_SCAN_TERM_FILTER_H_

#include <optional>
#include <span>
#include <vector>

#include "engine/exec/cache/matches.h"
#include "engine/exec/expr/evaluator.h"
#include "planner/plan.h"
#include "storage/state/state.h"

namespace entable::internal {

// How a scan came by its ids, which says what is known of them already.
struct IdOrigin {
  // They are the rows of an archetype that matches, and that has the links which make archetypes.
  bool matching_archetype = false;
  // They are the rows of this sparse component.
  std::optional<ComponentId> sparse_set;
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
  };

  TermFilter(const Scan& scan, const Scope& scope);

  // Brings the matches up to date, and evaluates the targets of links.
  void Start();

  const Matches& matches() const { return matches_; }
  // Sides to drive a scan from instead of the archetypes, if there are any.
  const Link* LinkToOneTarget() const;
  std::optional<ComponentId> SmallerSparseSet() const;
  // Whether the matching archetypes hold more rows than this.
  bool MatchesMoreThan(std::size_t rows) const;
  // Whether the matches are exactly the rows of one sparse set.
  bool IsJustSparseSet() const;
  // Whether the rows of a matching archetype still have to be tested.
  bool tests_rows() const { return tests_rows_; }

  bool HasWantedLinks(const Archetype& archetype) const {
    return links_.empty() || ArchetypeHasWantedLinks(archetype);
  }
  // A mask of the ids that match, or nullptr if all are known to.
  const Bool* Test(std::span<const Entity> ids, IdOrigin origin, Scratch& scratch) const;

 private:
  bool ArchetypeHasWantedLinks(const Archetype& archetype) const;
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
