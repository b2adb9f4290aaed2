// A query whose result is kept up at the cost of what changed: one scan, under filters, projections
// and at most one grouping with count, sum and avg, in which each row's terms follow from that row.
//
// A Mirror finds the rows that changed, and the query's own operators compute those alone. It holds
// for one version of the catalogue, and takes memory for the fields that it reads and for its rows.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_INCREMENTAL_QUERY_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_INCREMENTAL_QUERY_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/turns/members.h"
#include "engine/session/changes/kept_result.h"
#include "engine/session/changes/mirror.h"

namespace entable::internal {

class IncrementalQuery {
 public:
  // nullptr for a query of another kind. Its result starts empty.
  static std::unique_ptr<IncrementalQuery> Make(Session& session, StatementPlan bound);

  // `scan` and `aggregate` are nodes of the plan.
  IncrementalQuery(Session& session, StatementPlan plan, Plan& scan, Plan* aggregate);
  ~IncrementalQuery();

  // Works out the rows that go and those that come, of which some may be alike. Nothing changes
  // until Commit. False if there is nothing to commit.
  bool Prepare(Session& session, std::span<const Value> parameters);
  const Rows& before() { return last_stage().before(); }
  const Rows& after() { return last_stage().after(); }
  // Whether so much has changed that running the query would have been quicker.
  bool is_bulk() const { return is_bulk_; }
  void Commit() noexcept;

  Rows All() { return last_stage().All(); }
  // Whether most of its groups have emptied, which only making it again frees.
  bool is_worn() const;

 private:
  class Groups;

  KeptResult& last_stage();
  void NoteReads(const Plan& plan);
  void ListGlobals(const State& state);
  void ListSlots(std::span<Mirror::TableCopy* const> changed, bool takes_all);
  void GatherInput(const State& state);

  Scan scan_;
  Members members_;
  Mirror mirror_;
  std::optional<KeptResult> rows_;
  std::unique_ptr<Groups> groups_;

  // What every row depends on: singletons and the tick.
  std::vector<FieldId> singletons_;
  bool reads_tick_ = false;
  std::optional<std::vector<std::uint64_t>> last_globals_;
  std::vector<std::uint64_t> globals_;

  Array<std::uint32_t> slots_;
  std::vector<bool> is_listed_;  // by slot
  Locations locations_;
  bool is_bulk_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_INCREMENTAL_QUERY_H_
