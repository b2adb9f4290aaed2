// What a query reads of storage, to tell whether its result still holds.
//
// Listing the versions costs a few nanoseconds for each column of each matching archetype, whatever
// the number of rows.
#ifndef ENTABLE_ENGINE_EXEC_CACHE_READ_SET_H_
#define ENTABLE_ENGINE_EXEC_CACHE_READ_SET_H_

#include <cstdint>
#include <set>
#include <vector>

#include "engine/exec/cache/matches.h"
#include "planner/statement_plan.h"
#include "storage/state/state.h"
#include "storage/write/change_plan.h"

namespace entable::internal {

class ReadSet {
 public:
  // `plan` is a query, and like `matches` outlives this.
  ReadSet(const StatementPlan& plan, const State& state, MatchCache& matches);

  // False if the result can differ although storage and the parameters are the same.
  bool determines_result() const { return determines_result_; }
  // Whether every scan names the few rows that it wants.
  bool is_point_read() const { return is_point_read_; }
  // A write that touches none of these leaves the result as it is, but for the order of its rows.
  const Touched& interest() const { return interest_; }
  // Replaces `versions`. Two equal lists mean that nothing which the query reads differs.
  void ListVersions(const State& state, std::vector<std::uint64_t>& versions) const;

 private:
  struct Scanned {
    const Scan* scan;
    Matches* matches;
  };

  void Add(const Scan& scan, const State& state, MatchCache& matches);
  void Add(const Expr& expr, const State& state);
  void FindInterest(bool order_matters);
  void AddMembership(ComponentId component, const State& state);

  std::vector<Scanned> scans_;
  // Read for any entity or link, not only for those of a pattern.
  std::set<ComponentId> memberships_;
  std::set<FieldId> fields_;
  Touched interest_;
  bool reads_changes_ = false;  // as seen from outside any system
  bool reads_directory_ = false;
  bool reads_tick_ = false;
  bool determines_result_ = true;
  bool is_point_read_ = true;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_CACHE_READ_SET_H_
