// SNAPSHOT and RESTORE.

#include "common/cell_text.h"
#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/dependents.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {

ResultPtr Execute(const Request& request, const ast::Snapshot& snapshot) {
  Session& session = request.session;
  const Timeline::Moment replaced = session.timeline().FindSnapshot(snapshot.name.text);
  if (replaced == nullptr || replaced->catalog().version() == session.catalog().version()) {
    session.timeline().TakeSnapshot(snapshot.name.text, session.state());
  } else {
    ChangeTimeline(session,
                   [&] { session.timeline().TakeSnapshot(snapshot.name.text, session.state()); });
  }
  return nullptr;
}

ResultPtr Execute(const Request& request, const ast::Restore& restore) {
  Session& session = request.session;
  if (restore.tick == nullptr) {
    At(restore.snapshot.span, [&] {
      session.store().Restore(*session.timeline().ReturnToSnapshot(restore.snapshot.text));
    });
    return nullptr;
  }
  const Value tick = request.Evaluate(*restore.tick);
  At(restore.tick->span, [&] {
    if (!IsInteger(tick.type())) {
      Fail(ErrorCode::invalid_argument,
           Concat("RESTORE TICK takes a whole number, not ", DescribeValue(tick)));
    }
    session.store().Restore(*session.timeline().ReturnToTick(tick.as<std::int64_t>()));
  });
  return nullptr;
}

}  // namespace entable::internal
