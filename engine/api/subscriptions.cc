// World::subscribe and observe, and Subscription.
#include <memory>
#include <utility>

#include "engine/api/guard.h"
#include "engine/session/changes/observer.h"
#include "engine/session/changes/query_subscriber.h"
#include "engine/session/session.h"
#include "entable/world.h"

namespace entable {

Result<Subscription> World::subscribe(std::string_view sql, OnChange on_change,
                                      std::span<const Value> values) {
  internal::Session* const session = session_.get();  // on_change may destroy this World
  return internal::Guard(session, sql, [&] {
    session->BeginCall();
    auto subscriber =
        std::make_shared<internal::QuerySubscriber>(*session, sql, std::move(on_change), values);
    session->subscriptions().Add(subscriber);
    session->subscriptions().Notify();
    return Subscription(std::move(subscriber));
  });
}

Result<Subscription> World::observe(std::string_view component, OnChange on_change) {
  return internal::Guard(session_.get(), {}, [&] {
    session_->BeginCall();
    return Subscription(internal::ObserveByName(*session_, component, std::move(on_change)));
  });
}

Result<void> Subscription::status() const {
  return subscriber_ != nullptr ? subscriber_->status() : Result<void>();
}

bool Subscription::is_incremental() const {
  return subscriber_ != nullptr && subscriber_->is_incremental();
}

}  // namespace entable
