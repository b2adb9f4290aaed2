#include "engine/session/subscriptions.h"

#include "common/current_error.h"
#include "engine/session/session.h"

namespace entable::internal {

Subscriber::Subscriber(Session& session, std::string_view sql)
    : session_(session.weak_from_this()), sql_(sql) {}

Result<void> Subscriber::status() const {
  if (!session_.expired()) return status_;
  return Error{ErrorCode::misuse, "the world of this subscription has been destroyed or replaced",
               "a world that is assigned to is another world: subscribe again"};
}

void Subscriber::Update(Session& session, const Touched& touched) noexcept {
  const Interrupt::Aside own_time(session.interrupt(), session.settings().timeout_ms);
  try {
    Refresh(session, touched);
  } catch (...) {
    status_ = CurrentError(sql_);
  }
}

void Subscriptions::Add(const std::shared_ptr<Subscriber>& subscriber) {
  subscribers_.push_back(subscriber);
  session_.store().Watch(Touched::All());
}

void Subscriptions::NotifyAll() noexcept {
  if (session_.is_in_callback() || session_.transactions().active()) return;
  notifying_ = true;
  const Session::ReadOnlyScope read_only(session_, "a subscription's callback is running");
  const Touched touched = session_.store().TakeTouched();
  Touched interest;
  // A callback may add to the list.
  for (std::size_t i = 0; i < subscribers_.size(); ++i) {
    const std::shared_ptr<Subscriber> subscriber = subscribers_[i].lock();
    if (subscriber == nullptr) continue;
    subscriber->Update(session_, touched);
    interest |= subscriber->interest();
  }
  std::erase_if(subscribers_, [](const std::weak_ptr<Subscriber>& each) { return each.expired(); });
  session_.store().Watch(subscribers_.empty() ? Touched() : interest);
  notifying_ = false;
}

}  // namespace entable::internal
