// The queries that the host has subscribed to. Each keeps its last result and the versions of what
// it read, and runs again only when those differ. A write that touches none of the components
// that any of them reads costs one test.
#ifndef ENTABLE_ENGINE_SESSION_SUBSCRIPTIONS_H_
#define ENTABLE_ENGINE_SESSION_SUBSCRIPTIONS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/exec/cache/read_set.h"
#include "engine/session/compiled.h"
#include "entable/subscription.h"
#include "parser/parser.h"

namespace entable::internal {

class Session;

class Subscriber {
 public:
  // Fails unless `sql` is one query, which takes `values`.
  Subscriber(Session& session, std::string_view sql, OnChange on_change,
             std::span<const Value> values);

  // `touched` covers the writes since the last call.
  void Update(Session& session, const Touched& touched) noexcept;
  Touched interest() const { return last_versions_ ? reads_->interest() : Touched::All(); }
  Result<void> status() const;

 private:
  void Plan(Session& session);
  // nullptr if the result is known to be the same.
  ResultPtr RunIfChanged(Session& session, const Touched& touched);

  std::weak_ptr<const Session> session_;
  std::string sql_;
  std::optional<ParsedStatement> parsed_;
  std::vector<Value> parameters_;
  OnChange on_change_;
  Result<void> status_;

  std::optional<Compiled> compiled_;
  std::optional<ReadSet> reads_;
  PlanBasis basis_;

  ResultPtr last_;
  // Those for which last_ holds, if it does; and scratch.
  std::optional<std::vector<std::uint64_t>> last_versions_;
  std::vector<std::uint64_t> versions_;
};

class Subscriptions {
 public:
  explicit Subscriptions(Session& session) : session_(session) {}

  void Add(const std::shared_ptr<Subscriber>& subscriber) {
    subscribers_.push_back(subscriber);
    interest_ = Touched::All();
  }
  // Does nothing inside a transaction or a callback.
  void Notify() noexcept {
    if (!subscribers_.empty()) NotifyAll();
  }
  // Whether such writes may concern any.
  bool AreConcerned(const Touched& touched) const {
    return !subscribers_.empty() && touched.Meets(interest_);
  }
  bool notifying() const { return notifying_; }

 private:
  void NotifyAll() noexcept;

  Session& session_;
  std::vector<std::weak_ptr<Subscriber>> subscribers_;
  Touched interest_;
  bool notifying_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SUBSCRIPTIONS_H_
