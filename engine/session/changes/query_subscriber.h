// A subscription to a query.
//
// It keeps the result up incrementally if it can, and while that pays. Otherwise it keeps the last
// result and the versions of what that read, and runs the query again when those differ.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_QUERY_SUBSCRIBER_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_QUERY_SUBSCRIBER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/exec/cache/read_set.h"
#include "engine/session/changes/incremental_query.h"
#include "engine/session/compiled.h"
#include "engine/session/subscriptions.h"
#include "parser/parser.h"

namespace entable::internal {

class QuerySubscriber final : public Subscriber {
 public:
  // Fails unless `sql` is one query, which takes `values`.
  QuerySubscriber(Session& session, std::string_view sql, OnChange on_change,
                  std::span<const Value> values);

  Touched interest() const override { return is_current_ ? reads_->interest() : Touched::All(); }
  bool is_incremental() const override { return can_be_incremental_; }

 private:
  void Refresh(Session& session, const Touched& touched) override;
  StatementPlan Bind(Session& session) const;
  void Plan(Session& session);
  void StopBeingIncremental();
  void KeepUp(Session& session);
  void RunIfChanged(Session& session);
  // Commits between working out the difference and telling of it.
  void Tell(const Rows& before, const Rows& after, absl::FunctionRef<void()> commit);

  std::optional<ParsedStatement> parsed_;
  std::vector<Value> parameters_;
  OnChange on_change_;

  std::optional<Compiled> compiled_;
  std::optional<ReadSet> reads_;
  PlanBasis basis_;
  std::vector<Column> columns_;

  // What the host was last told, unless `incremental_` has it.
  ResultPtr last_;
  bool is_current_ = false;
  std::vector<std::uint64_t> last_versions_;
  std::vector<std::uint64_t> versions_;

  bool can_be_incremental_ = false;
  std::unique_ptr<IncrementalQuery> incremental_;
  // Rises with each bulk change, and falls with each small one.
  std::int64_t bulk_debt_ = 0;
  std::int64_t runs_until_retry_ = 0;
  std::int64_t retry_interval_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_QUERY_SUBSCRIBER_H_
