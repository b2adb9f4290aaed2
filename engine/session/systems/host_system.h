// A system whose body is a function of the host, in the place of SQL.
#ifndef ENTABLE_ENGINE_SESSION_SYSTEMS_HOST_SYSTEM_H_
#define ENTABLE_ENGINE_SESSION_SYSTEMS_HOST_SYSTEM_H_

#include "common/failure.h"

namespace entable::internal {

class Session;

class HostSystem {
 public:
  virtual ~HostSystem() = default;
  // Writes through the session's Store, and may throw a Failure. It must not run systems, nor
  // change the schema but by creating components. Forks and snapshots share it.
  virtual void Run(Session& session) const = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SYSTEMS_HOST_SYSTEM_H_
