// Those who are told of each committed change: subscriptions, observers and the recorder. A write
// that touches none of the components that any of them reads costs one test.
#ifndef ENTABLE_ENGINE_SESSION_SUBSCRIPTIONS_H_
#define ENTABLE_ENGINE_SESSION_SUBSCRIPTIONS_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/exec/cache/result_data.h"
#include "entable/subscription.h"
#include "storage/write/change_plan.h"

namespace entable::internal {

class Session;

class Subscriber {
 public:
  // Errors are placed in `sql`.
  explicit Subscriber(Session& session, std::string_view sql = {});
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;
  virtual ~Subscriber() = default;

  // `touched` covers the writes since the last call. A failure is kept as the status.
  void Update(Session& session, const Touched& touched) noexcept;
  virtual Touched interest() const = 0;
  virtual bool is_incremental() const { return true; }
  Result<void> status() const;

 protected:
  const std::string& sql() const { return sql_; }
  void NoteSuccess() { status_ = {}; }

 private:
  virtual void Refresh(Session& session, const Touched& touched) = 0;

  std::weak_ptr<const Session> session_;
  std::string sql_;
  Result<void> status_;
};

class Subscriptions {
 public:
  explicit Subscriptions(Session& session) : session_(session) {}

  void Add(const std::shared_ptr<Subscriber>& subscriber);
  // Does nothing inside a transaction or a callback.
  void Notify() noexcept {
    if (!subscribers_.empty()) NotifyAll();
  }
  bool notifying() const { return notifying_; }

 private:
  void NotifyAll() noexcept;

  Session& session_;
  std::vector<std::weak_ptr<Subscriber>> subscribers_;
  bool notifying_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SUBSCRIPTIONS_H_
