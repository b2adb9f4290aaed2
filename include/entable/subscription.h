// Being told which rows enter and leave a query's result; see World::subscribe.
//
// A Subscription follows its world's thread rule, and may outlive it. Destroying it, which its own
// callback may do, ends the calls.
#ifndef ENTABLE_SUBSCRIPTION_H_
#define ENTABLE_SUBSCRIPTION_H_

#include <functional>
#include <memory>
#include <utility>

#include "entable/error.h"
#include "entable/query_result.h"

namespace entable {

namespace internal {
class Subscriber;
}  // namespace internal

// The rows count as multisets, and one that changes leaves and enters. They are never both empty.
//
// It may query the world, fork it, take a snapshot and subscribe. Whatever would change the world,
// or begin a transaction, fails with ErrorCode::not_allowed until it returns.
using OnChange = std::function<void(const QueryResult& entered, const QueryResult& left)>;

class [[nodiscard]] Subscription {
 public:
  Subscription() = default;  // to nothing
  Subscription(Subscription&&) noexcept = default;
  Subscription& operator=(Subscription&&) noexcept = default;

  // An error if the query failed, or the callback threw, the last time that the query ran. Neither
  // fails the statement that made the change, and neither ends the subscription. Also an error once
  // its world has been destroyed, or replaced by assignment.
  Result<void> status() const;
  // Whether it is kept up at the cost of what changed, and not by running its query again.
  bool is_incremental() const;

 private:
  friend class World;

  explicit Subscription(std::shared_ptr<internal::Subscriber> subscriber)
      : subscriber_(std::move(subscriber)) {}

  std::shared_ptr<internal::Subscriber> subscriber_;
};

}  // namespace entable

#endif  // ENTABLE_SUBSCRIPTION_H_
